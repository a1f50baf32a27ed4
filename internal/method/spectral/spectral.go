// Package spectral finds the leading eigenvectors of the random walk between
// items and the sets that hold them, without any item × item matrix.
//
// The method is subspace iteration with Chebyshev filters (Zhou and Saad 2007).
package spectral

import (
	"context"
	"math"

	"github.com/concord/concord/internal/core/random"
	"github.com/concord/concord/internal/num/kernel"
	"github.com/concord/concord/internal/num/matrix"
)

// Embedding is eigenvectors, one in each column, by falling eigenvalue.
type Embedding struct {
	// Vectors are those of the symmetric form R^½ B M⁻¹ Bᵀ R^½, of unit length.
	Vectors matrix.Dense[float32]
	Values  []float64
}

// Embed returns the k leading eigenvectors, for k up to the number of items.
// Each unconnected part of the graph has the eigenvalue 1. They are as exact as
// clustering needs: to a few degrees of angle, where the spectrum has gaps.
func Embed(ctx context.Context, g Graph, k int, seed uint64) (Embedding, error) {
	const maxRounds = 10
	s := newSubspace(newWalk(g), k, seed)
	lowest := 0.25 // before anything is known of the spectrum
	for round := range maxRounds {
		degree := 0
		if s.vectors.Cols < s.vectors.Rows {
			degree = degreeFor(lowest)
		}
		if err := s.filter(ctx, lowest, degree); err != nil {
			return Embedding{}, err
		}
		if err := s.rayleighRitz(ctx); err != nil {
			return Embedding{}, err
		}
		// A wide block's last vectors lie in the flat tail of the spectrum, where each
		// round costs the cube of the width and settles little.
		inTail := round >= 2 && k > 100 && s.values[k-1] < 0.5
		if degree == 0 || inTail || s.converged(k) {
			break
		}
		lowest = min(max(s.values[len(s.values)-1], 0.05), 0.9999)
	}
	e := Embedding{matrix.New[float32](s.vectors.Rows, k), s.values[:k]}
	for i := range e.Vectors.Rows {
		copy(e.Vectors.Row(i), s.vectors.Row(i))
	}
	return e, nil
}

// subspace is a block of vectors X in the symmetric form, with X − SX beside it.
type subspace struct {
	*walk
	vectors, images   matrix.Dense[float32]
	values, residuals []float64
}

// newSubspace draws more vectors than k, since the gap between the k-th
// eigenvalue and the block's last sets the rate of convergence. A small graph gets a whole basis.
func newSubspace(w *walk, k int, seed uint64) *subspace {
	n, width := len(w.Weights), (k+k/8+5+kernel.StripWidth)/kernel.StripWidth*kernel.StripWidth
	if n <= 2*width {
		width = n
	}
	s := &subspace{walk: w, vectors: matrix.New[float32](n, width), images: matrix.New[float32](n, width)}
	if width == n {
		for i := range n {
			s.vectors.Row(i)[i] = 1
		}
		return s
	}
	r := random.New(seed, "spectral", 0)
	for i := range s.vectors.Data {
		s.vectors.Data[i] = r.Float32() - 0.5
	}
	return s
}

// degreeFor returns the highest degree at which the filter for [0, lowest] multiplies the eigenvalue 1 by at most
// maxGain. With more, float32 would lose the other vectors.
func degreeFor(lowest float64) int {
	const maxGain, maxDegree = 500, 80
	x, degree := 2/lowest-1, 1
	for before, now := 1.0, x; degree < maxDegree; degree++ {
		before, now = now, float64(2*x*now)-before
		if now > maxGain {
			break
		}
	}
	return degree
}

// filter multiplies the vectors by the Chebyshev polynomial T(2S/lowest − 1),
// which is small on [0, lowest] and grows fastest above it, and then finds their images.
func (s *subspace) filter(ctx context.Context, lowest float64, degree int) error {
	n := s.vectors.Rows
	x, y, roots := make([]kernel.Strip, n), make([]kernel.Strip, n), make([]float32, n)
	for i, scale := range s.itemScales {
		roots[i] = float32(math.Sqrt(float64(scale)))
	}
	for lo := 0; lo < s.vectors.Cols; lo += kernel.StripWidth {
		hi := min(s.vectors.Cols, lo+kernel.StripWidth)
		for i, root := range roots {
			for j, value := range s.vectors.Row(i)[lo:hi] {
				x[i][j] = value * root
			}
		}
		for d := range degree {
			twice := float32(min(d, 1) + 1) // T₁ = tT₀, and then Tₙ₊₁ = 2tTₙ − Tₙ₋₁
			if err := s.step(ctx, y, x, twice*float32(2/lowest), -twice, 1-twice); err != nil {
				return err
			}
			x, y = y, x
		}
		if err := s.step(ctx, y, x, -1, 1, 0); err != nil {
			return err
		}
		for i, root := range roots {
			vector, image, inverse := s.vectors.Row(i)[lo:hi], s.images.Row(i)[lo:hi], 1/root
			for j := range vector {
				vector[j], image[j] = x[i][j]*inverse, y[i][j]*inverse
			}
		}
	}
	return nil
}

// converged bounds the sine of each vector's angle to the block's true span by
// its residual over its gap. Where the spectrum is flat, no angle is better than another.
func (s *subspace) converged(k int) bool {
	const sine, flat, rounding = 0.05, 0.2, 2e-6
	last := s.values[len(s.values)-1]
	for j, value := range s.values[:k] {
		if s.residuals[j] > sine*max(value-last, flat*(1-value))+rounding {
			return false
		}
	}
	return true
}
