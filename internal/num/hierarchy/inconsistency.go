package hierarchy

import (
	"context"
	"math"

	"github.com/concord/concord/internal/core/parallel"
	"github.com/concord/concord/internal/num/matrix"
)

// The columns of the inconsistency matrix.
const (
	MeanColumn        = iota // of the heights of a merge and those near under it
	DeviationColumn          // their sample standard deviation
	CountColumn              // their number
	CoefficientColumn        // (the merge's height − mean) / deviation, or 0
	inconsistencyColumns
)

// Inconsistency compares each merge with those in depth levels from it down, itself being the first.
func (t Tree) Inconsistency(ctx context.Context, depth int) (matrix.Dense[float64], error) {
	n, rows := t.Leaves(), matrix.New[float64](len(t), inconsistencyColumns)
	return rows, parallel.Spans(ctx, len(t), 256, func(lo, hi int) {
		var near []Merge
		for i := lo; i < hi; i++ {
			near = append(near[:0], t[i])
			for level, done := 1, 0; level < depth && done < len(near); level++ {
				for end := len(near); done < end; done++ {
					for _, child := range [2]int{near[done].Left, near[done].Right} {
						if child >= n {
							near = append(near, t[child-n])
						}
					}
				}
			}
			describe(rows.Row(i), near)
		}
	})
}

func describe(row []float64, near []Merge) {
	top, count := near[0].Height, float64(len(near))
	var drop, squares float64
	for _, merge := range near {
		drop += top - merge.Height
	}
	drop /= count
	for _, merge := range near {
		squares += (top - merge.Height - drop) * (top - merge.Height - drop)
	}
	row[MeanColumn], row[CountColumn] = top-drop, count
	if squares > 0 {
		row[DeviationColumn] = math.Sqrt(squares / (count - 1))
		row[CoefficientColumn] = drop / row[DeviationColumn]
	}
}
