// Package kmeans fits centroids that minimise the weighted sum of squared
// distances from each point to its nearest centroid.
package kmeans

import (
	"context"
	"math"
	"slices"

	"github.com/concord/concord/internal/core/memory"
	"github.com/concord/concord/internal/core/parallel"
	"github.com/concord/concord/internal/num/kernel"
	"github.com/concord/concord/internal/num/matrix"
)

const lanes = kernel.Lanes

// Solver holds one fit at a time and reuses its memory for the next. Call Load,
// then Seed or Start, then Step or Refine. After each, every point has its
// nearest centroid, the lowest on a tie.
//
// It is fastest when points that are close in space are close in order: see Arrange.
type Solver struct {
	// Parallel spreads one fit over the cores. The result is the same.
	Parallel bool

	points  matrix.Dense[float32]
	rows    []int32
	weights []float64
	tiles   kernel.Tiles

	centroids matrix.Dense[float32]
	labels    []int32   // by point, padded to whole tiles
	errors    []float32 // squared distance to the point's centroid, padded likewise
	costs     []float64 // see accumulateCosts
	bounds    bounds
	means     means
}

// Load sets the points to the given rows of a matrix, each with a weight above 0.
// Nil rows are all rows; nil weights are all 1.
func (s *Solver) Load(points matrix.Dense[float32], rows []int32, weights []float64) {
	if rows == nil {
		rows = matrix.Count(points.Rows)
	}
	if weights == nil {
		weights = slices.Repeat([]float64{1}, len(rows))
	}
	s.points, s.rows, s.weights = points, rows, weights
	s.tiles.Resize(len(rows), points.Cols)
	s.eachSpan(func(lo, hi int) { s.tiles.Fill(lo, hi, points, rows) })
	s.labels = memory.Resize(s.labels, s.tiles.Len()*lanes)
	s.errors = memory.Resize(s.errors, s.tiles.Len()*lanes)
}

// Start begins from a copy of the given centroids.
func (s *Solver) Start(centroids matrix.Dense[float32]) {
	s.reset(centroids.Rows)
	s.centroids = matrix.Dense[float32]{Rows: centroids.Rows, Cols: centroids.Cols, Data: slices.Clone(centroids.Data)}
	s.offer(0)
}

// Centroids returns the current centroids. A later Seed or Start leaves them alone.
func (s *Solver) Centroids() matrix.Dense[float32] { return s.centroids }

// Labels returns each point's centroid. The next call changes them.
func (s *Solver) Labels() []int32 { return s.labels[:len(s.rows)] }

// Errors returns each point's squared distance to its centroid. The next call changes them.
func (s *Solver) Errors() []float32 { return s.errors[:len(s.rows)] }

// reset prepares for at most k centroids, of which there is none yet.
func (s *Solver) reset(k int) {
	s.centroids = matrix.Dense[float32]{Cols: s.points.Cols, Data: memory.Table[float32](k, s.points.Cols)[:0]}
	for i := range s.errors {
		s.errors[i] = float32(math.Inf(1))
	}
	clear(s.labels)
	s.bounds.reset(s.tiles.Len(), k)
	s.means.reset(len(s.rows), k, s.points.Cols)
}

func (s *Solver) point(i int) []float32 { return s.points.Row(int(s.rows[i])) }

func (s *Solver) tileErrors(t int) *[lanes]float32 { return (*[lanes]float32)(s.errors[t*lanes:]) }
func (s *Solver) tileLabels(t int) *[lanes]int32   { return (*[lanes]int32)(s.labels[t*lanes:]) }

// offer shows the centroids from first on to every point.
func (s *Solver) offer(first int) {
	candidates := matrix.Count(s.centroids.Rows)[first:]
	s.eachSpan(func(lo, hi int) {
		closest := make([]float32, len(candidates))
		for t := lo; t < hi; t++ {
			s.tiles.Nearest(t, s.centroids, candidates, s.tileErrors(t), s.tileLabels(t), closest)
			s.bounds.record(t, candidates, closest)
		}
	})
}

// eachSpan calls do for spans that cover the tiles.
func (s *Solver) eachSpan(do func(lo, hi int)) {
	if !s.Parallel {
		do(0, s.tiles.Len())
		return
	}
	_ = parallel.Spans(context.Background(), s.tiles.Len(), max(1, min(64, 4096/s.points.Cols)), do) // fails only when cancelled
}
