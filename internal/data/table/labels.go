package table

import (
	"math"
	"strconv"

	"github.com/concord/concord/internal/data/dataset"
)

// numbersToText turns the numeric columns of a typed format into labels.
func (t *Table) numbersToText() {
	old, next := t.schema, t.next
	width, _ := old.Widths()
	if width == 0 {
		return
	}
	t.schema = &dataset.Schema{IDName: old.IDName, IDPosition: old.IDPosition}
	for _, column := range old.Columns {
		column.Text = true
		t.schema.Columns = append(t.schema.Columns, column)
	}
	t.next = func() (*dataset.Chunk, error) {
		c, err := next()
		if err != nil {
			return nil, err
		}
		labels, row := make([][]string, width), make([]float64, width)
		for i := range c.Rows {
			c.Numbers(row, i)
			for j, value := range row {
				labels[j] = append(labels[j], numberText(value))
			}
		}
		converted, texts := &dataset.Chunk{Rows: c.Rows, IDs: c.IDs}, c.Texts
		for _, column := range old.Columns {
			from := &labels
			if column.Text {
				from = &texts
			}
			converted.Texts, *from = append(converted.Texts, (*from)[0]), (*from)[1:]
		}
		return converted, nil
	}
}

func numberText(value float64) string {
	if math.IsNaN(value) {
		return ""
	}
	return strconv.FormatFloat(value, 'f', -1, 64)
}
