package model

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/concord/concord/internal/num/matrix"
)

// SpanLimit judges a point by its distance from the space that the fitted points span. A few points of many features
// vary mostly within that space, so this shows a foreign point that lies no further from the centroids than they do.
// Its zero value judges nothing.
type SpanLimit struct {
	Fence, Median float32
}

const (
	minSpanPoints = 20  // fewer give no tail to set a fence by
	maxSpanPoints = 256 // the work grows as their cube
	// Replicates are closer together than replicateShare of the median distance between points.
	replicateShare = 0.5
	maxReplicates  = 16
)

// CalibrateSpan returns the limit for points that each add a dimension to their space, and else zero.
func CalibrateSpan(points matrix.Dense[float32]) SpanLimit {
	if points.Rows < minSpanPoints || points.Rows > maxSpanPoints || points.Cols < points.Rows-1 {
		return SpanLimit{}
	}
	distances := heldOutOfSpan(points)
	if distances == nil {
		return SpanLimit{}
	}
	median := slices.Sorted(slices.Values(distances))[len(distances)/2]
	for i := range distances {
		distances[i] /= median
	}
	c, _ := Calibrate(distances)
	return SpanLimit{Fence: c.Fence * median, Median: median}
}

// heldOutOfSpan returns each point's distance from the affine span of the others, less its replicates, which a new point
// would not have. With P the pseudo-inverse of the centred Gram matrix and S the point and its replicates, the squared
// distance is the point's entry on the diagonal of the inverse of P[S,S]. It returns nil if some point adds no dimension.
func heldOutOfSpan(points matrix.Dense[float32]) []float32 {
	n := points.Rows
	gram := centredGram(points)
	precision := pseudoInverse(gram)
	if precision == nil {
		return nil
	}
	squares := matrix.New[float64](n, n)
	for i := range n {
		for j := range n {
			squares.Row(i)[j] = gram.At(i, i) + gram.At(j, j) - 2*gram.At(i, j)
		}
	}
	near := replicateShare * replicateShare * slices.Sorted(slices.Values(squares.Data))[n*n/2]
	distances := make([]float32, n)
	for i := range n {
		left, from := []int{i}, squares.Row(i)
		for j, square := range from {
			if j != i && square < near {
				left = append(left, j)
			}
		}
		slices.SortStableFunc(left[1:], func(a, b int) int { return cmp.Compare(from[a], from[b]) })
		var block mat.SymDense
		block.SubsetSym(precision, left[:min(len(left), maxReplicates)])
		inverse := inverseOf(&block)
		if inverse == nil {
			return nil
		}
		distances[i] = float32(math.Sqrt(inverse.At(0, 0)))
	}
	return distances
}

func centredGram(points matrix.Dense[float32]) *mat.SymDense {
	centred, mean := matrix.Convert[float64](points), make([]float64, points.Cols)
	for cell, v := range centred.Data {
		mean[cell%points.Cols] += v / float64(points.Rows)
	}
	for cell := range centred.Data {
		centred.Data[cell] -= mean[cell%points.Cols]
	}
	var gram mat.SymDense
	gram.SymOuterK(1, mat.NewDense(points.Rows, points.Cols, centred.Data))
	return &gram
}

// pseudoInverse is for a matrix G whose null space is the constants: G⁺ = (G + c·11ᵀ)⁻¹ − 11ᵀ/(c·n²).
func pseudoInverse(gram *mat.SymDense) *mat.SymDense {
	n := gram.SymmetricDim()
	ones, trace := mat.NewVecDense(n, slices.Repeat([]float64{1}, n)), gram.Trace()
	var shifted mat.SymDense
	shifted.SymRankOne(gram, trace/float64(n*n), ones)
	inverse := inverseOf(&shifted)
	if inverse != nil {
		inverse.SymRankOne(inverse, -1/trace, ones)
	}
	return inverse
}

// inverseOf returns nil unless the matrix is plainly positive definite.
func inverseOf(m *mat.SymDense) *mat.SymDense {
	const maxCondition = 1e10
	var factors mat.Cholesky
	var inverse mat.SymDense
	if !factors.Factorize(m) || factors.Cond() > maxCondition || factors.InverseTo(&inverse) != nil {
		return nil
	}
	return &inverse
}

// spanRemoteness puts a point's squared distance from the span on the scale of remoteness, with median at median and fence at fence.
func (c Calibration) spanRemoteness(residual float32) float32 {
	steps := (matrix.Sqrt32(residual) - c.Span.Median) / (c.Span.Fence - c.Span.Median)
	return c.Median + float32(steps*(c.Fence-c.Median))
}
