package dataset

import "slices"

// Project returns a table with only some of another's columns, which must ascend.
// They keep the numbers that they had in the file.
func Project(table Reader, columns []int) Reader {
	from := table.Schema()
	if len(columns) == len(from.Columns) {
		return table
	}
	p := &projection{table: table, schema: *from}
	p.width, _ = from.Widths()
	p.schema.Columns = nil
	slots := from.Slots()
	for _, i := range columns {
		column := from.Columns[i]
		column.Number = from.Number(i)
		p.schema.Columns = append(p.schema.Columns, column)
		if column.Text {
			p.texts = append(p.texts, slots[i])
		} else {
			p.numbers = append(p.numbers, slots[i])
		}
	}
	return p
}

type projection struct {
	table          Reader
	schema         Schema
	width          int   // of the other table's numbers
	numbers, texts []int // the slots that are kept
}

func (p *projection) Schema() *Schema { return &p.schema }

func (p *projection) Next() (*Chunk, error) {
	from, err := p.table.Next()
	if err != nil {
		return nil, err
	}
	to := &Chunk{Rows: from.Rows, IDs: from.IDs, Float32: keepSlots(from.Float32, p.width, p.numbers), Float64: keepSlots(from.Float64, p.width, p.numbers)}
	if from.Sparse != nil && len(p.numbers) > 0 {
		to.Sparse = from.Sparse.keepSlots(p.numbers)
	}
	for _, slot := range p.texts {
		to.Texts = append(to.Texts, from.Texts[slot])
	}
	return to, nil
}

func keepSlots[T float32 | float64](cells []T, width int, slots []int) []T {
	if len(cells) == 0 || len(slots) == 0 {
		return nil
	}
	if len(slots) == width {
		return cells
	}
	kept := make([]T, 0, len(cells)/width*len(slots))
	for row := range slices.Chunk(cells, width) {
		for _, slot := range slots {
			kept = append(kept, row[slot])
		}
	}
	return kept
}

func (s *Sparse) keepSlots(slots []int) *Sparse {
	kept := &Sparse{Starts: []uint32{0}}
	for row := range len(s.Starts) - 1 {
		for e := s.Starts[row]; e < s.Starts[row+1]; e++ {
			if place, found := slices.BinarySearch(slots, int(s.Columns[e])); found {
				kept.Columns = append(kept.Columns, uint32(place))
				kept.Values = append(kept.Values, s.Values[e])
			}
		}
		kept.Starts = append(kept.Starts, uint32(len(kept.Values)))
	}
	return kept
}
