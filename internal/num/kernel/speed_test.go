package kernel

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/concord/concord/internal/num/matrix"
)

// measure reports billions of terms a second on one core, where a call of run adds up so many terms.
func measure(b *testing.B, name string, terms int, run func()) {
	b.Run(name, func(b *testing.B) {
		for b.Loop() {
			run()
		}
		b.ReportMetric(float64(terms)*float64(b.N)/float64(b.Elapsed().Nanoseconds()), "Gterms/s")
	})
}

// BenchmarkKernels times the main kernels on data that stays in cache.
func BenchmarkKernels(b *testing.B) {
	const rows, items = 64, 4 * Lanes
	r := rand.New(rand.NewPCG(7, 7))
	for _, features := range []int{2, 16, 128} {
		centroids, tiles := randomMatrix(r, rows, features, false), NewTiles(randomMatrix(r, items, features, false))
		terms, dst := rows*items*features, matrix.New[float32](rows, items)
		measure(b, fmt.Sprint("Multiply/", features), terms, func() { Multiply(dst, centroids, tiles) })
		measure(b, fmt.Sprint("SquaredDistances/", features), terms, func() { SquaredDistances(dst, centroids, tiles) })

		var best [Lanes]float32
		var labels [Lanes]int32
		candidates := matrix.Count(rows)
		measure(b, fmt.Sprint("Nearest/", features), terms, func() {
			for i := range tiles.Len() {
				tiles.Nearest(i, centroids, candidates, &best, &labels, dst.Data)
			}
		})

		queries, panel := awkwardFloats(r, rows*features, false), awkwardFloats(r, items*features, false)
		sums := make([]float64, rows*items)
		measure(b, fmt.Sprint("Fold/", features), terms, func() { Fold(SquaredDifference, sums, items, queries, features, panel) })
	}
	const runs = 100
	var counts [LabelLanes]uint16
	tile, labels := make([]uint16, runs*LabelLanes), make([]uint16, runs)
	measure(b, "Matches", len(tile), func() { Matches(&counts, tile, labels) })
}
