package layout

import (
	"math"

	"github.com/concord/concord/internal/core/random"
	"github.com/concord/concord/internal/method/consensus"
	"github.com/concord/concord/internal/num/matrix"
)

// start smooths two random vectors by a random walk from items to their base clusters and back. They
// tend to the walk's slowest modes, and unconnected parts of the graph each keep a place of their own.
func start(e *consensus.Ensemble, seed uint64) []Point {
	const walkRuns, steps, deviation, jitter = 16, 40, 4, 0.1
	n, r := e.Items(), random.New(seed, "map start", 0)
	runs := matrix.Count(e.Runs())
	labels := e.Labels.SelectColumns(evenlySpaced(runs[e.Runs()/2:], walkRuns))
	x, y := make([]float64, n), make([]float64, n)
	for i := range n {
		x[i], y[i] = r.Float64(), r.Float64()
	}
	for range steps {
		walk(labels, e.Clusters[0], x, y)
		standardise(x)
		along := matrix.Dot(x, y) / float64(n)
		for i := range y {
			y[i] -= float64(along * x[i])
		}
		standardise(y)
	}
	// A small, remote part can hold nearly all of a vector's variance; the root draws it in.
	place := func(v float64) float32 {
		return float32(float64(deviation*math.Copysign(math.Sqrt(math.Abs(v)), v)) + float64(jitter*(r.Float64()-0.5)))
	}
	points := make([]Point, n)
	for i := range points {
		points[i] = Point{place(x[i]), place(y[i])}
	}
	return points
}

// walk replaces each item's values with the mean of its own and of its base clusters' means. No run has more than the given clusters.
func walk(labels matrix.Dense[uint16], clusters int, x, y []float64) {
	type sum struct{ x, y, n float64 }
	bases := matrix.New[sum](labels.Cols, clusters)
	for i := range labels.Rows {
		for run, label := range labels.Row(i) {
			if label != consensus.Missing {
				base := &bases.Data[run*clusters+int(label)]
				base.x, base.y, base.n = base.x+x[i], base.y+y[i], base.n+1
			}
		}
	}
	for b, base := range bases.Data {
		bases.Data[b] = sum{base.x / base.n, base.y / base.n, 1}
	}
	for i := range labels.Rows {
		own := sum{x[i], y[i], 1}
		for run, label := range labels.Row(i) {
			if label != consensus.Missing {
				base := bases.Data[run*clusters+int(label)]
				own = sum{own.x + base.x, own.y + base.y, own.n + 1}
			}
		}
		x[i], y[i] = own.x/own.n, own.y/own.n
	}
}

// standardise gives values mean 0 and, unless they are all equal, variance 1.
func standardise(values []float64) {
	mean := matrix.Sum(values) / float64(len(values))
	for i := range values {
		values[i] -= mean
	}
	if deviation := math.Sqrt(matrix.SumOfSquares(values) / float64(len(values))); deviation > 0 {
		for i := range values {
			values[i] /= deviation
		}
	}
}
