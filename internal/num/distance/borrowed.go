package distance

import (
	"context"
	"errors"
	"slices"

	"github.com/concord/concord/internal/core/parallel"
	"github.com/concord/concord/internal/num/matrix"
)

// MayBorrow reports whether Given.Source may keep the parts of a table of this shape.
// Whoever then needs a Matrix holds the distances twice, so the size is bounded.
func MayBorrow(rows, cols int) bool { return cols == 1 && rows <= 1<<28 }

// Source is Matrix for a caller that may only read. Condensed distances that need no mending stay where they lie.
func (g Given) Source(ctx context.Context) (Source, error) {
	n, err := ItemsOfShape(g.Rows, g.Cols)
	if err != nil || g.Similarities || !MayBorrow(g.Rows, g.Cols) {
		return g.Matrix(ctx)
	}
	parts := make([][]float64, len(g.Starts)-1)
	err = parallel.Try(ctx, len(parts), func(i int) error {
		part, err := g.Part(i)
		parts[i] = part.Data
		if err == nil && !allInRange(part.Data) {
			return errUnsound
		}
		return err
	})
	if errors.Is(err, errUnsound) {
		return g.Matrix(ctx)
	}
	if err != nil {
		return nil, err
	}
	rows := make(borrowed, n)
	for i := range rows {
		rows[i], parts = take(parts, n-i-1)
	}
	return rows, nil
}

var errUnsound = errors.New("a distance must be mended or refused")

// take splits the first values off parts, and copies them only if they span several.
func take(parts [][]float64, count int) (values []float64, rest [][]float64) {
	var pieces [][]float64
	for ; count > len(parts[0]); parts = parts[1:] {
		pieces, count = append(pieces, parts[0]), count-len(parts[0])
	}
	values, parts[0] = parts[0][:count], parts[0][count:]
	if pieces != nil {
		values = slices.Concat(append(pieces, values)...)
	}
	return values, parts
}

// borrowed is a condensed matrix whose rows lie anywhere.
type borrowed [][]float64

func (b borrowed) Len() int              { return len(b) }
func (b borrowed) After(i int) []float64 { return b[i] }
func (b borrowed) rows() [][]float64     { return b }

func (b borrowed) fill(tile matrix.Dense[float64], row, col int) { fillStored(b, tile, row, col) }
func (b borrowed) selected(items []int32) Source                 { return selectStored(b, items) }
