// Package pca finds the principal components of weighted rows by randomised
// subspace iteration (Halko, Martinsson and Tropp 2011).
package pca

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/concord/concord/internal/core/parallel"
	"github.com/concord/concord/internal/num/kernel"
	"github.com/concord/concord/internal/num/matrix"
)

// Cloud is rows X, centred and weighted so that XᵀX is a multiple of their covariance.
type Cloud struct {
	rows      matrix.Dense[float32] // X
	scatter   matrix.Dense[float32] // XᵀX, if steps are quicker on that
	total     float64               // the trace of XᵀX
	effective float64               // (Σw)² / Σw²: Kish's effective sample size
}

// NewCloud takes over rows, which lie around the origin. With clip, rows longer than
// five times the ninth decile are scaled down to that, so that no outlier decides the components.
func NewCloud(ctx context.Context, rows matrix.Dense[float32], weights []float64, clip bool) (*Cloud, error) {
	lengths, err := rowLengths(ctx, rows)
	if err != nil {
		return nil, err
	}
	sorted := slices.Sorted(slices.Values(lengths))
	reach := sorted[len(sorted)-1]
	if usual := sorted[(len(sorted)-1)*9/10]; clip && usual > 0 {
		reach = min(reach, 5*usual)
	}
	sum, squares := matrix.Sum(weights), 0.0
	shrinks := make([]float64, rows.Rows)
	for i, w := range weights {
		squares += w / sum * (w / sum)
		shrinks[i] = 1 / max(lengths[i], reach, math.SmallestNonzeroFloat32)
	}
	mean := make([]float64, rows.Cols)
	err = parallel.Spans(ctx, rows.Cols, 256, func(lo, hi int) {
		for i, w := range weights {
			share, part := w/sum*shrinks[i], mean[lo:hi]
			for j, v := range rows.Row(i)[lo:hi] {
				part[j] += share * float64(v)
			}
		}
	})
	if err != nil {
		return nil, err
	}
	err = parallel.For(ctx, rows.Rows, func(i int) {
		row, shrink, root, squares := rows.Row(i), shrinks[i], math.Sqrt(weights[i]/sum), 0.0
		for j, m := range mean[:len(row)] {
			v := (float64(row[j])*shrink - m) * root
			row[j], squares = float32(v), squares+v*v
		}
		lengths[i] = squares
	})
	if err != nil {
		return nil, err
	}
	c := &Cloud{rows: rows, total: matrix.Sum(lengths), effective: 1 / squares}
	// Narrower rows are quick anyway, and for wider ones XᵀX costs more than the steps that it saves.
	if rows.Cols > 128 && rows.Cols <= 1024 && rows.Rows >= 8*rows.Cols {
		c.scatter, err = scatterOf(ctx, rows)
	}
	return c, err
}

// Components is the leading principal components of a cloud.
type Components struct {
	Axes      matrix.Dense[float32] // orthonormal rows
	Shares    []float64             // of the total variance, falling
	effective float64
	images    matrix.Dense[float32] // of these and a few spare axes: see step
}

// Components returns at most n components. More steps make the last ones more exact.
func (c *Cloud) Components(ctx context.Context, n, steps int, r *rand.Rand) (Components, error) {
	const spare = 8
	if c.total == 0 {
		return Components{effective: c.effective}, nil
	}
	size := (n + spare + kernel.Lanes - 1) / kernel.Lanes * kernel.Lanes
	length := c.rows.Rows
	if c.scatter.Rows > 0 {
		length, steps = c.rows.Cols, steps+1 // its first step only makes the random axes orthonormal
	}
	images := matrix.New[float32](min(size, c.rows.Rows, c.rows.Cols), length)
	for i := range images.Data {
		images.Data[i] = r.Float32() - 0.5
	}
	return c.iterate(ctx, images, n, steps+1)
}

// Refine takes more steps from where the search for some components ended.
func (c *Cloud) Refine(ctx context.Context, from Components, steps int) (Components, error) {
	return c.iterate(ctx, from.images, from.Axes.Rows, steps)
}

// step takes the images of a basis B, which are B·Xᵀ or, given the scatter, B·XᵀX. It returns
// an orthonormal basis of B·XᵀX, and its images.
func (c *Cloud) step(ctx context.Context, images matrix.Dense[float32]) (basis, next matrix.Dense[float32], err error) {
	basis, factor := matrix.New[float32](images.Rows, c.rows.Cols), c.rows
	if c.scatter.Rows > 0 {
		copy(basis.Data, images.Data)
		factor = c.scatter
	} else if err = combine(ctx, basis, images, c.rows); err != nil {
		return basis, next, err
	}
	if basis, err = Span(ctx, basis); err != nil {
		return basis, next, err
	}
	next, err = product(ctx, factor, basis) // the larger factor first
	return basis, next.Transposed(), err
}

func (c *Cloud) iterate(ctx context.Context, images matrix.Dense[float32], n, steps int) (_ Components, err error) {
	found := Components{effective: c.effective}
	var basis matrix.Dense[float32]
	for range steps {
		if basis, images, err = c.step(ctx, images); err != nil || basis.Rows == 0 {
			return found, err
		}
	}
	right := images
	if c.scatter.Rows > 0 {
		right = basis
	}
	rotation, variances, err := principalAxes(ctx, images, right) // of B·XᵀX·Bᵀ
	if err != nil {
		return found, err
	}
	n = min(n, basis.Rows)
	for _, variance := range variances[:n] {
		found.Shares = append(found.Shares, max(variance, 0)/c.total)
	}
	found.Axes, found.images = basis.Span(0, n), images
	return found, combine(ctx, found.Axes, rotation.Span(0, n), basis)
}

// principalAxes returns the eigenvectors, as rows, and the falling eigenvalues of left·rightᵀ, which is symmetric.
func principalAxes(ctx context.Context, left, right matrix.Dense[float32]) (matrix.Dense[float32], []float64, error) {
	n := left.Rows
	axes := matrix.New[float32](n, n)
	gram, err := product(ctx, left, right)
	if err != nil {
		return axes, nil, err
	}
	cells := matrix.Convert[float64](gram).Data // fresh, as gonum's sums depend on alignment
	var eigen mat.EigenSym
	if !eigen.Factorize(mat.NewSymDense(n, cells), true) {
		return axes, nil, errors.New("the principal components did not converge")
	}
	var vectors mat.Dense
	eigen.VectorsTo(&vectors)
	for i := range n {
		for j := range n {
			axes.Row(i)[j] = float32(vectors.At(j, n-1-i))
		}
	}
	values := eigen.Values(nil)
	slices.Reverse(values)
	return axes, values, nil
}

// Explained returns the share of the variance that the first n components hold.
func (c Components) Explained(n int) float64 {
	return matrix.Sum(c.Shares[:min(n, len(c.Shares))])
}

// AboveNoise counts the leading components that hold more than noise would. If
// the variance left were noise in d dimensions, the largest component of m rows
// would hold (1 + √(d/m))² / d of it (Marchenko and Pastur 1967).
func (c Components) AboveNoise() int {
	const margin = 1.3 // for rows that are noisier than others
	left := 1.0
	for i, share := range c.Shares {
		d := float64(c.Axes.Cols - i)
		edge := 1 + math.Sqrt(d/max(c.effective-float64(i), 1))
		if share <= margin*left*edge*edge/d {
			return i
		}
		left -= share
	}
	return len(c.Shares)
}
