package delimited

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/data/dataset"
	"github.com/concord/concord/internal/data/table/scan"
)

// pandas and databases write an embedding into one cell, as "[0.1, 0.2, 0.3]".
// Such a column is parsed as text, and then spread over numeric columns.

// minVectorLength leaves intervals, such as [0, 10], as text.
const minVectorLength = 3

// maxSpreadValues bounds a chunk. Only empty cells, which each stand for a whole vector, can reach it.
const maxSpreadValues = 1 << 25

// appendVector appends the finite numbers between a cell's brackets.
func appendVector(values []float64, cell string) (_ []float64, ok bool) {
	if !strings.HasPrefix(cell, "[") || !strings.HasSuffix(cell, "]") {
		return values, false
	}
	for field := range strings.FieldsFuncSeq(cell[1:len(cell)-1], func(r rune) bool { return r == ',' || r <= ' ' }) {
		value, err := strconv.ParseFloat(field, 64)
		if err != nil || math.IsInf(value, 0) {
			return values, false
		}
		values = append(values, value)
	}
	return values, true
}

// findVectors finds the text columns whose cells are all lists of numbers, of one
// length. They count as numbers until the ids are chosen.
func (s *sample) findVectors() {
	s.vectors = map[int]int{}
	for j, role := range s.Roles {
		if role != scan.TextRole || s.options.Labels {
			continue
		}
		if length := s.vectorLength(column(s.rows, j)); length > 0 {
			s.vectors[j], s.Roles[j] = length, scan.NumberRole
		}
	}
}

// vectorLength returns how many numbers each of the cells lists, or 0 if they are no vectors.
func (s *sample) vectorLength(cells []string) (length int) {
	var values []float64
	for _, cell := range cells {
		if s.IsMissingText(cell) {
			continue
		}
		var ok bool
		if values, ok = appendVector(values[:0], cell); !ok || len(values) < minVectorLength || length > 0 && len(values) != length {
			return 0
		}
		length = len(values)
	}
	return length
}

// settleVectors keeps the vectors that the options have not made text or ids.
func (s *sample) settleVectors() {
	for j := range s.vectors {
		if s.Roles[j] == scan.NumberRole {
			s.Roles[j] = scan.TextRole
		} else {
			delete(s.vectors, j)
		}
	}
}

// spreadVectors gives each element of the sample's vectors a column.
func spreadVectors(t *scan.Table, s *sample) error {
	if len(s.vectors) == 0 {
		return nil
	}
	t.Schema.Columns = nil
	for j, role := range s.Roles {
		if role == scan.IdRole {
			t.Schema.IDPosition = len(t.Schema.Columns) + 1
		} else if role != scan.UnusedRole {
			for _, name := range scan.ElementNames(s.Names[j], s.vectors[j]) {
				t.Schema.Columns = append(t.Schema.Columns, dataset.Column{Name: name, Text: role == scan.TextRole && s.vectors[j] == 0})
			}
		}
	}
	items := 0
	t.MapChunks(func(c *dataset.Chunk) (*dataset.Chunk, error) {
		if c.Rows*len(t.Schema.Columns) > maxSpreadValues {
			return nil, fault.TooLargef("from item %d on, nearly all vectors are missing, and filling them in would take too much memory; leave out those rows, or the column with --drop", items+1)
		}
		items += c.Rows
		return c, s.spread(c, items-c.Rows)
	})
	return scan.CheckColumns(len(t.Schema.Columns))
}

// spread moves the vectors of a chunk, which follows so many items, from its texts to its numbers.
func (s *sample) spread(c *dataset.Chunk, items int) error {
	var values []float64
	var texts [][]string
	for i, plain := 0, c.Float64; i < c.Rows; i++ {
		columns := c.Texts
		for j, role := range s.Roles {
			if role == scan.NumberRole {
				values, plain = append(values, plain[0]), plain[1:]
			}
			if role != scan.TextRole {
				continue
			}
			switch cell, length, had := columns[0][i], s.vectors[j], len(values); {
			case length == 0 && i == 0:
				texts = append(texts, columns[0])
			case cell == "" || length == 0:
				values = append(values, slices.Repeat([]float64{math.NaN()}, length)...)
			default:
				var ok bool
				if values, ok = appendVector(values, cell); !ok || len(values) != had+length {
					return fault.Invalidf("item %d, %s: %s is not a list of %d finite numbers, as the cells above are",
						items+i+1, scan.ColumnName(j, s.Names[j]), scan.Quoted(cell), length)
				}
			}
			columns = columns[1:]
		}
	}
	c.Float64, c.Texts = values, texts
	return nil
}
