package base

import (
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/concord/concord/internal/num/distance"
	"github.com/concord/concord/internal/num/matrix"
)

// FewLandmarks tell near from far. ManyLandmarks also keep the shape of the data.
const FewLandmarks, ManyLandmarks = 16, 128

// Coordinates returns the Points or, without any, points whose Euclidean distances are close to a multiple
// of the items' own. They come from classical scaling of some landmarks (de Silva and Tenenbaum 2004).
func (s Space) Coordinates(ctx context.Context, landmarks int) (_ matrix.Dense[float32], err error) {
	const maxDimensions = 50
	if s.Points.Rows > 0 {
		return s.Points, nil
	}
	var source distance.Source = s.Distances
	if s.Distances.N == 0 {
		if source, err = distance.Measure(ctx, s.Observations, s.Metric); err != nil {
			return matrix.Dense[float32]{}, err
		}
	}
	n, scanner := source.Len(), distance.NewScanner(source)
	m := min(n, landmarks)
	squares := matrix.New[float64](n, m) // from each item to each landmark
	for landmark := range m {
		item := landmark * n / m
		scanner.Scan(distance.Span{Lo: item, Hi: item + 1}, distance.Span{Hi: n}, func(_, first int, distances []float64) {
			for j, d := range distances {
				squares.Row(first + j)[landmark] = d
			}
		})
	}
	largest := max(slices.Max(squares.Data), math.SmallestNonzeroFloat64)
	for cell, d := range squares.Data {
		squares.Data[cell] = (d / largest) * (d / largest)
	}

	// The landmarks' dot products are B = −½ (D² less its row and column means, plus its overall mean).
	means, products := make([]float64, m), mat.NewSymDense(m, nil)
	for a := range m {
		means[a] = matrix.Sum(squares.Row(a*n/m)) / float64(m)
	}
	overall := matrix.Sum(means) / float64(m)
	for a := range m {
		for b := range a + 1 {
			products.SetSym(a, b, (means[a]+means[b]-overall-squares.Row(a * n / m)[b])/2)
		}
	}
	var eigen mat.EigenSym
	if !eigen.Factorize(products, true) {
		return matrix.Dense[float32]{}, errors.New("the scaling of the distances did not converge")
	}
	values, dimensions := eigen.RawValues(), 1 // ascending
	for dimensions < min(m, maxDimensions) && values[m-1-dimensions] > 1e-9*values[m-1] {
		dimensions++
	}

	// Along an eigenvector v of eigenvalue λ, an item lies at v · (means − its squares) / 2√λ.
	points := matrix.New[float32](n, dimensions)
	for j := range dimensions {
		vector, scale := mat.Col(nil, m-1-j, eigen.RawQ()), 2*math.Sqrt(max(values[m-1-j], 1e-30))
		centre := matrix.Dot(vector, means)
		for i := range n {
			points.Row(i)[j] = float32((centre - matrix.Dot(vector, squares.Row(i))) / scale)
		}
	}
	return points, nil
}
