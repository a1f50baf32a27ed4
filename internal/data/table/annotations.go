package table

import (
	"errors"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/data/dataset"
	"github.com/concord/concord/internal/data/table/scan"
)

// annotate appends the columns of another file, as text. Rows are matched by
// id, or by place if no column of that file holds any of the table's ids.
func annotate(t *scan.Table, options Options) error {
	sheet, err := Open([]string{options.Annotations}, Options{Labels: true, ID: "none", Stdin: options.Stdin, S3: options.S3, Missing: options.Missing})
	if err != nil {
		return err
	}
	all, err := ReadAll(sheet)
	if err = errors.Join(err, sheet.Close()); err != nil {
		return err
	}
	first, err := t.Next()
	if err != nil {
		return scan.ReplaceEOF(err, scan.ErrNoRows)
	}
	columns := sheet.raw.Schema.Columns
	if len(all.IDs) > 0 { // a format with ids of its own
		columns, all.Texts = append([]dataset.Column{{Name: "id"}}, columns...), append([][]string{all.IDs}, all.Texts...)
	}
	j := &join{name: sheet.raw.Name, rows: all.Rows, cells: all.Texts}
	key, err := j.chooseKey(first, columns)
	if err != nil {
		return err
	}
	if key >= 0 {
		t.Notef("joined %s by its %s", sheet.raw.Name, scan.ColumnName(key, columns[key].Name))
		columns, j.cells = slices.Delete(columns, key, key+1), slices.Delete(j.cells, key, key+1)
	} else {
		t.Notef("joined %s row by row", sheet.raw.Name)
	}
	schema := *t.Schema
	schema.Columns = slices.Clone(schema.Columns)
	for i, column := range columns {
		if column.Name == "" {
			column.Name = "annotation " + strconv.Itoa(i+1)
		}
		schema.Columns = append(schema.Columns, dataset.Column{Name: column.Name, Text: true, Annotation: true})
	}
	next := t.Next
	t.Schema, t.Next = &schema, func() (c *dataset.Chunk, err error) {
		c, first = first, nil
		if c == nil {
			c, err = next()
		}
		if err != nil {
			return nil, scan.ReplaceEOF(err, endJoin(t, j, err))
		}
		j.extend(c)
		return c, nil
	}
	return nil
}

// join is a sheet of annotations, and how far it has been applied.
type join struct {
	name      string
	rows      int
	cells     [][]string     // by column, then by row
	rowOf     map[string]int // by id; nil to match by place
	items     int
	unmatched int
}

// itemID returns the id of row i of the next chunk.
func (j *join) itemID(c *dataset.Chunk, i int) string {
	if len(c.IDs) > 0 {
		return c.IDs[i]
	}
	return strconv.Itoa(j.items + i + 1)
}

// chooseKey returns the sheet's column that holds the most ids of the first chunk, or -1.
func (j *join) chooseKey(first *dataset.Chunk, columns []dataset.Column) (int, error) {
	key, best := -1, 0
	for k, cells := range j.cells {
		// Items that only count from 1 would match any small integers.
		if len(columns) == 1 || len(first.IDs) == 0 && !(scan.IsIDName(columns[k].Name) && scan.AllDistinct(cells)) {
			continue
		}
		counts, found := scan.Tally(cells), 0
		for i := range first.Rows {
			found += min(1, counts[j.itemID(first, i)])
		}
		if found > best {
			key, best = k, found
		}
	}
	if key < 0 {
		return -1, j.checkNoIDs(first.IDs, columns)
	}
	j.rowOf = make(map[string]int, j.rows)
	for row, id := range j.cells[key] {
		earlier, seen := j.rowOf[id]
		if seen && id != "" && slices.ContainsFunc(j.cells, func(cells []string) bool { return cells[earlier] != cells[row] }) {
			return -1, fault.Invalidf("%s: the id %s has two rows that differ", j.name, scan.Quoted(id))
		}
		j.rowOf[id] = row
	}
	return key, nil
}

// checkNoIDs refuses to match by place a sheet that has ids of its own, as its rows may be in any order. Such a column has
// distinct cells, and is the first, is named as ids are, or has the first item's id in another spelling.
func (j *join) checkNoIDs(ids []string, columns []dataset.Column) error {
	if len(ids) == 0 || len(columns) == 1 {
		return nil
	}
	wanted := bareID(ids[0])
	respelt := func(cell string) bool { return bareID(cell) == wanted }
	for k, cells := range j.cells {
		if (k == 0 || scan.IsIDName(columns[k].Name) || slices.ContainsFunc(cells, respelt)) && scan.AllDistinct(cells) {
			return fault.Invalidf("%s: no column holds the items' ids, such as %s; its %s starts with %s",
				j.name, scan.Quoted(ids[0]), scan.ColumnName(k, columns[k].Name), scan.Quoted(cells[0]))
		}
	}
	return nil
}

// bareID drops what R and spreadsheets change in an id: case, punctuation, and a leading X or zeros.
func bareID(id string) string {
	words := strings.FieldsFunc(strings.ToLower(id), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	return strings.TrimLeft(strings.Join(words, ""), "x0")
}

// extend appends the annotations of the next chunk's items.
func (j *join) extend(c *dataset.Chunk) {
	added := make([][]string, len(j.cells))
	for k := range added {
		added[k] = make([]string, c.Rows)
	}
	for i := range c.Rows {
		row, found := j.items+i, j.items+i < j.rows
		if j.rowOf != nil {
			row, found = j.rowOf[j.itemID(c, i)]
		}
		if !found {
			j.unmatched++
			continue
		}
		for k := range added {
			added[k][i] = j.cells[k][row]
		}
	}
	j.items += c.Rows
	c.Texts = append(c.Texts, added...)
}

// endJoin returns end if the sheet fitted the table.
func endJoin(t *scan.Table, j *join, end error) error {
	if j.rowOf == nil && j.items != j.rows {
		return fault.Invalidf("%s shares no ids with the table, and has %s for its %s", j.name, fault.Counted(j.rows, "row"), fault.Counted(j.items, "item"))
	}
	if j.unmatched > 0 {
		t.Notef("%s has no row for %d of the %d items", j.name, j.unmatched, j.items)
		j.unmatched = 0
	}
	return end
}
