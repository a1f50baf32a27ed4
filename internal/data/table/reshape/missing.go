package reshape

import (
	"math"
	"slices"

	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/data/dataset"
	"github.com/concord/concord/internal/data/table/scan"
)

// BlankMissing applies the user's missing values to a table of any format. Those
// that are numbers compare as numbers, so that -999 also stands for -999.0.
func BlankMissing(t *scan.Table, spellings []string) {
	own, plain := scan.Notation{Point: t.Point}, scan.Notation{Point: '.'}
	var values []float64
	for _, cell := range spellings {
		value, kind := own.Read(cell)
		if kind != scan.NumberCell {
			value, kind = plain.Read(cell)
		}
		if kind == scan.NumberCell {
			values = append(values, value)
		}
	}
	isMissing := func(cell string) bool {
		value, end := scan.ScanNumber(cell, 0, t.Point)
		return slices.Contains(spellings, cell) || end == len(cell) && slices.Contains(values, value)
	}
	t.MapChunks(func(c *dataset.Chunk) (*dataset.Chunk, error) {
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
	})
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
