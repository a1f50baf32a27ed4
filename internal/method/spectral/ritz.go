package spectral

import (
	"context"
	"errors"
	"math"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/lapack/lapack64"
	"gonum.org/v1/gonum/mat"

	"gonum.org/v1/gonum/floats"

	"github.com/concord/concord/internal/core/parallel"
	"github.com/concord/concord/internal/num/kernel"
	"github.com/concord/concord/internal/num/matrix"
)

// chunk is the number of rows whose products are added in float32.
const chunk = 256

// rayleighRitz turns the vectors into the best orthonormal eigenvectors within their
// span (Rayleigh and Ritz), and finds their eigenvalues and residuals.
func (s *subspace) rayleighRitz(ctx context.Context) error {
	gram, stiffness, err := s.products(ctx)
	if err != nil {
		return err
	}
	rotation, gaps, err := generalizedEigen(stiffness, gram)
	if err != nil {
		return err
	}
	n, width, tiles := s.vectors.Rows, s.vectors.Cols, kernel.NewTiles(rotation)
	squares := matrix.New[float64]((n+chunk-1)/chunk, width)
	err = parallel.Spans(ctx, n, chunk, func(lo, hi int) {
		rotated, sums := matrix.New[float32](hi-lo, width), squares.Row(lo/chunk)
		kernel.Multiply(rotated, s.vectors.Span(lo, hi), tiles)
		copy(s.vectors.Span(lo, hi).Data, rotated.Data)
		kernel.Multiply(rotated, s.images.Span(lo, hi), tiles)
		for i := range rotated.Rows {
			vector := s.vectors.Row(lo + i)
			for j, image := range rotated.Row(i) {
				residual := float64(image) - float64(gaps[j]*float64(vector[j]))
				sums[j] += float64(residual * residual)
			}
		}
	})
	s.values, s.residuals = make([]float64, width), make([]float64, width)
	for j, gap := range gaps {
		for c := range squares.Rows {
			s.residuals[j] += squares.Row(c)[j]
		}
		s.values[j], s.residuals[j] = 1-gap, math.Sqrt(s.residuals[j])
	}
	return err
}

// products returns XᵀX and Xᵀ(X − SX). The latter keeps the digits that tell
// eigenvalues near 1 apart.
func (s *subspace) products(ctx context.Context) (gram, stiffness *mat.Dense, err error) {
	const stripes = 4
	n, width := s.vectors.Rows, s.vectors.Cols
	sums := matrix.New[float64](stripes, 2*width*width)
	err = parallel.For(ctx, stripes, func(stripe int) {
		both, product := matrix.New[float32](2*width, chunk), matrix.New[float32](2*width, width)
		sum, tiles, upper := sums.Row(stripe), new(kernel.Tiles), matrix.Count(width)
		for lo := stripe * chunk; lo < n && ctx.Err() == nil; lo += stripes * chunk {
			clear(both.Data)
			for i := range min(chunk, n-lo) {
				image := s.images.Row(lo + i)
				for j, value := range s.vectors.Row(lo + i) {
					both.Data[j*chunk+i], both.Data[(width+j)*chunk+i] = value, image[j]
				}
			}
			tiles.Gather(both, upper)
			kernel.Multiply(product, both, tiles)
			for at, value := range product.Data {
				sum[at] += float64(value)
			}
		}
	})
	gram, stiffness = mat.NewDense(width, width, nil), mat.NewDense(width, width, nil)
	for half, m := range []*mat.Dense{gram, stiffness} {
		cells := m.RawMatrix().Data
		for stripe := range stripes {
			floats.Add(cells, sums.Row(stripe)[half*len(cells):][:len(cells)])
		}
	}
	return gram, stiffness, err
}

// generalizedEigen solves stiffness·v = gap·gram·v with vᵀ·gram·v = 1, and returns
// each v as a row, by rising gap. It overwrites its arguments.
func generalizedEigen(stiffness, gram *mat.Dense) (vectors matrix.Dense[float32], gaps []float64, err error) {
	// The ridge gives a direction that rounding has lost the gap 1, which puts it last.
	const ridge = 1e-7
	width, _ := gram.Dims()
	var root blas64.Triangular
	for ok, size := false, ridge; !ok; size *= 16 {
		if size > 1 {
			return vectors, nil, errors.New("spectral: the vectors have lost their rank")
		}
		for j := range width {
			lift := size * gram.At(j, j)
			gram.Set(j, j, gram.At(j, j)+lift)
			stiffness.Set(j, j, stiffness.At(j, j)+lift)
		}
		root, ok = lapack64.Potrf(mat.NewSymDense(width, mat.DenseCopyOf(gram).RawMatrix().Data).RawSymmetric())
	}
	blas64.Trsm(blas.Left, blas.Trans, 1, root, stiffness.RawMatrix())
	blas64.Trsm(blas.Right, blas.NoTrans, 1, root, stiffness.RawMatrix())
	var eigen mat.EigenSym
	if !eigen.Factorize(mat.NewSymDense(width, stiffness.RawMatrix().Data), true) {
		return vectors, nil, errors.New("spectral: the eigenvalues did not converge")
	}
	var columns mat.Dense
	eigen.VectorsTo(&columns)
	blas64.Trsm(blas.Left, blas.NoTrans, 1, root, columns.RawMatrix())
	solved := matrix.Dense[float64]{Rows: width, Cols: width, Data: columns.RawMatrix().Data}
	return matrix.Convert[float32](solved.Transposed()), eigen.Values(nil), nil
}
