package hierarchy

import (
	"context"

	"github.com/concord/concord/internal/core/parallel"
	"github.com/concord/concord/internal/num/distance"
)

// mirror takes each item's distances to the later ones, and returns those to the earlier ones.
func mirror(ctx context.Context, after [][]float64) ([][]float64, error) {
	const band, line = 512, 8 // rows of the result that stay in the cache; cells in a cache line
	before, cells := make([][]float64, len(after)), distance.NewMatrix[float64](len(after)).Cells
	for i := range before {
		before[i] = cells[distance.Pairs(i):][:i]
	}
	return before, parallel.Spans(ctx, len(after), band, func(lo, hi int) {
		for j := 0; j < lo; j += line {
			part := func(a int) []float64 { return after[j+a][lo-j-a-1:][:hi-lo] }
			a, b, c, d, e, f, g, h := part(0), part(1), part(2), part(3), part(4), part(5), part(6), part(7)
			for i, row := range before[lo:hi] {
				to := (*[line]float64)(row[j:])
				to[0], to[1], to[2], to[3], to[4], to[5], to[6], to[7] = a[i], b[i], c[i], d[i], e[i], f[i], g[i], h[i]
			}
		}
		for j := lo; j < hi; j++ {
			for i, d := range after[j][:hi-j-1] {
				before[j+1+i][j] = d
			}
		}
	})
}
