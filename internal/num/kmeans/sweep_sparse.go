package kmeans

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sync/atomic"

	"github.com/concord/concord/internal/core/parallel"
	"github.com/concord/concord/internal/core/random"
	"github.com/concord/concord/internal/num/matrix"
	"github.com/concord/concord/internal/num/numbering"
)

// sparseStorage touches only the values that are set: |x − c|² = |x|² − 2x·c + |c|².
// That cancels digits, so it works in float64.
type sparseStorage struct{ Table }

func (sparseStorage) losesPrecision(Clusters) bool { return false }

// fit finds the labels from a sketch of the rows, and the centroids from the rows themselves.
func (s sparseStorage) fit(ctx context.Context, rows []int32, weights []float64, o Options) (*Result, error) {
	s.Sparse, s.Weights = matrix.Pick(s.Sparse, rows), weights
	r, err := fitHeld(ctx, unmerged(s.sketch(o.Seed), weights), o)
	if err == nil {
		r.Clusters, err = s.measure(ctx, r.Labels, o.K)
	}
	return r, err
}

const sketchColumns = 256

// sketch adds up the features in a few hundred columns, each with a random sign,
// which keeps squared distances on average (Charikar, Chen and Farach-Colton 2002).
// Dealing them out by size keeps the largest in different columns.
func (s sparseStorage) sketch(seed uint64) matrix.Stream[float64] {
	sizes, order := make([]float64, s.X.Cols), matrix.Count(s.X.Cols)
	for _, row := range s.Sparse {
		for at, j := range row.Columns {
			sizes[j] += float64(row.Values[at]) * float64(row.Values[at])
		}
	}
	slices.SortStableFunc(order, func(a, b int32) int { return cmp.Compare(sizes[b], sizes[a]) })
	columns, signs, r := make([]int32, len(order)), make([]float64, len(order)), random.New(seed, "sketch", 0)
	for rank, j := range order {
		columns[j], signs[j] = int32(rank%sketchColumns), float64(2*r.IntN(2)-1)
	}
	return matrix.Stream[float64]{Rows: len(s.Sparse), Cols: min(s.X.Cols, sketchColumns), Read: func(dst matrix.Dense[float64], first int) {
		clear(dst.Data)
		for i, row := range s.Sparse[first:][:dst.Rows] {
			sums := dst.Row(i)
			for at, j := range row.Columns {
				sums[columns[j]] += signs[j] * float64(row.Values[at])
			}
		}
	}}
}

func (s sparseStorage) measure(ctx context.Context, labels []int32, k int) (Clusters, error) {
	c, members := Clusters{matrix.New[float64](k, s.X.Cols), make([]float64, k), make([]float64, k)}, numbering.Group(labels, k)
	return c, parallel.For(ctx, k, func(cluster int) {
		centroid := c.Centroids.Row(cluster)
		var mass, squares float64
		for _, i := range members.Of(cluster) {
			row, weight := s.Sparse[i], matrix.WeightAt(s.Weights, int(i))
			for at, j := range row.Columns {
				centroid[j] += weight * float64(row.Values[at])
			}
			mass, squares = mass+weight, squares+weight*matrix.SumOfSquares(row.Values)
		}
		if mass == 0 {
			return
		}
		for j := range centroid {
			centroid[j] /= mass
		}
		c.Masses[cluster], c.Errors[cluster] = mass, max(0, squares-mass*matrix.SumOfSquares(centroid))
	})
}

// band is one feature of several centroids: a cache line.
type band [8]float64

func (s sparseStorage) assign(ctx context.Context, centroids matrix.Dense[float64], labels []int32, errors []float32) (Clusters, bool, error) {
	const width, spanRows = len(band{}), 512
	bands, lengths := matrix.New[band]((centroids.Rows+width-1)/width, centroids.Cols), make([]float64, centroids.Rows)
	err := parallel.Spans(ctx, centroids.Rows, width, func(lo, hi int) {
		for c := lo; c < hi; c++ {
			features := bands.Row(lo / width)
			for j, v := range centroids.Row(c) {
				features[j][c-lo] = v
			}
			lengths[c] = matrix.SumOfSquares(centroids.Row(c))
		}
	})
	if err != nil {
		return Clusters{}, false, err
	}
	var changed atomic.Bool
	err = parallel.Spans(ctx, len(s.Sparse), spanRows, func(lo, hi int) {
		rows, nearest, least := s.Sparse[lo:hi], make([]int32, hi-lo), slices.Repeat([]float64{math.Inf(1)}, hi-lo)
		for b := range bands.Rows {
			for i, row := range rows {
				for lane, product := range products(row, bands.Row(b)) {
					if c := b*width + lane; c < len(lengths) && lengths[c]-2*product < least[i] {
						nearest[i], least[i] = int32(c), lengths[c]-2*product
					}
				}
			}
		}
		for i, row := range rows {
			errors[lo+i] = float32(min(math.MaxFloat32, max(0, least[i]+matrix.SumOfSquares(row.Values))))
		}
		if !slices.Equal(labels[lo:hi], nearest) {
			copy(labels[lo:hi], nearest)
			changed.Store(true)
		}
	})
	if err != nil {
		return Clusters{}, false, err
	}
	clusters, err := s.measure(ctx, labels, centroids.Rows)
	return clusters, changed.Load(), err
}

// products returns the dot products of a row with the centroids of some bands.
func products(row matrix.SparseRow, features []band) band {
	var a, b, c, d, e, f, g, h float64
	values := row.Values[:len(row.Columns)]
	for at, j := range row.Columns {
		v, x := float64(values[at]), &features[j]
		a, b, c, d = a+v*x[0], b+v*x[1], c+v*x[2], d+v*x[3]
		e, f, g, h = e+v*x[4], f+v*x[5], g+v*x[6], h+v*x[7]
	}
	return band{a, b, c, d, e, f, g, h}
}
