package reshape

import (
	"github.com/concord/concord/internal/data/dataset"
	"github.com/concord/concord/internal/data/table/scan"
)

// NumbersToText turns the numeric columns of a typed format into labels.
func NumbersToText(t *scan.Table) {
	old := t.Schema
	width, _ := old.Widths()
	if width == 0 {
		return
	}
	t.Schema = &dataset.Schema{IDName: old.IDName, IDPosition: old.IDPosition, TextIDs: old.TextIDs}
	for _, column := range old.Columns {
		column.Text = true
		t.Schema.Columns = append(t.Schema.Columns, column)
	}
	t.MapChunks(func(c *dataset.Chunk) (*dataset.Chunk, error) {
		labels, row := make([][]string, width), make([]float64, width)
		for i := range c.Rows {
			c.Numbers(row, i)
			for j, value := range row {
				labels[j] = append(labels[j], scan.NumberText(value))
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
	})
}
