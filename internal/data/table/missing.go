package table

import (
	"math"
	"slices"

	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/data/dataset"
)

// blankMissing applies the user's missing values to a table of any format. Those
// that are numbers compare as numbers, so that -999 also stands for -999.0.
func (t *Table) blankMissing(spellings []string) {
	own, plain := spelling{point: t.point}, spelling{point: '.'}
	var values []float64
	for _, cell := range spellings {
		value, kind := own.read(cell)
		if kind != numberCell {
			value, kind = plain.read(cell)
		}
		if kind == numberCell {
			values = append(values, value)
		}
	}
	isMissing := func(cell string) bool {
		value, end := scanNumber(cell, 0, t.point)
		return slices.Contains(spellings, cell) || end == len(cell) && slices.Contains(values, value)
	}
	next := t.next
	t.next = func() (*dataset.Chunk, error) {
		c, err := next()
		if err != nil {
			return nil, err
		}
		blankValues(c.Float32, values)
		blankValues(c.Float64, values)
		if c.Sparse != nil {
			if slices.Contains(values, 0) {
				return nil, fault.Invalidf("--na 0 does not apply to a sparse matrix, which does not list its zeros")
			}
			blankValues(c.Sparse.Values, values)
		}
		for _, cells := range c.Texts {
			for i, cell := range cells {
				if cell != "" && isMissing(cell) {
					cells[i] = ""
				}
			}
		}
		return c, nil
	}
}

func blankValues[T float32 | float64](cells []T, values []float64) {
	for _, value := range values {
		for i, cell := range cells {
			if cell == T(value) {
				cells[i] = T(math.NaN())
			}
		}
	}
}
