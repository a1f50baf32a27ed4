package stability

import (
	"cmp"
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/concord/concord/internal/method/base"
	"github.com/concord/concord/internal/num/distance"
	"github.com/concord/concord/internal/num/matrix"
)

// Reference returns as many items with no clusters: the same mean and the same
// covariance, exactly, and otherwise Gaussian. It transforms the items by a random
// rotation, under which a Gaussian sample is as likely as before.
func Reference(s base.Space, r *rand.Rand) base.Space {
	switch {
	case s.Points.Rows > 0:
		x := matrix.Convert[float64](s.Points)
		rotate(x, r)
		if s.Centre != nil {
			backToSphere(x, s.Points, s.Centre)
		}
		roundLike(x, matrix.Convert[float64](s.Points))
		return base.Space{Points: matrix.Convert[float32](x)}
	case s.Observations.Rows > 0:
		return base.Space{Observations: rotatedObservations(s.Observations, s.Metric, r), Metric: s.Metric}
	default:
		return base.Space{Distances: rotatedDistances(s.Distances, r)}
	}
}

// rotate multiplies x by a random orthogonal matrix that keeps the column sums.
func rotate(x matrix.Dense[float64], r *rand.Rand) {
	reflect(x)
	// Rounds of plane rotations between random pairs: after log₂ n every row has met every other.
	order := r.Perm(x.Rows - 1)
	for range 2*bits.Len(uint(x.Rows)) + 8 {
		r.Shuffle(len(order), func(i, j int) { order[i], order[j] = order[j], order[i] })
		for i := 1; i < len(order); i += 2 {
			cos, sin := direction(r)
			a, b := x.Row(order[i-1]), x.Row(order[i])
			for j, u := range a[:len(b)] {
				a[j], b[j] = float64(cos*u)-float64(sin*b[j]), float64(sin*u)+float64(cos*b[j])
			}
		}
	}
	reflect(x)
}

// reflect is Householder's reflection that exchanges (1, …, 1)/√n and the last row's axis.
func reflect(x matrix.Dense[float64]) {
	root, last, sums := math.Sqrt(float64(x.Rows)), x.Row(x.Rows-1), make([]float64, x.Cols)
	for i := range x.Rows {
		floats.Add(sums, x.Row(i))
	}
	for j, total := range sums {
		sums[j], last[j] = (total/root-last[j])/(root-1), total/root
	}
	for i := range x.Rows - 1 {
		floats.Sub(x.Row(i), sums)
	}
}

func direction(r *rand.Rand) (cos, sin float64) {
	for {
		u, v := 2*r.Float64()-1, 2*r.Float64()-1
		if length := math.Sqrt(float64(u*u) + float64(v*v)); length > 0 && length <= 1 {
			return u / length, v / length
		}
	}
}

// backToSphere gives each row of x the distance from centre that the same row of like has.
func backToSphere(x matrix.Dense[float64], like matrix.Dense[float32], centre []float64) {
	for i := range x.Rows {
		var is, wanted float64
		for j, c := range centre {
			u, v := x.Row(i)[j]-c, float64(like.Row(i)[j])-c
			is, wanted = is+float64(u*u), wanted+float64(v*v)
		}
		for j := 0; j < len(centre) && is > 0; j++ {
			x.Row(i)[j] = centre[j] + float64((x.Row(i)[j]-centre[j])*math.Sqrt(wanted/is))
		}
	}
}

// rotatedObservations is rotate for any metric. Gaps stay where they are. A column of
// categories or of two values, or any under a metric that counts, keeps its own
// values, and takes only their order from the rotation.
func rotatedObservations(x matrix.Dense[float64], metric distance.Metric, r *rand.Rand) matrix.Dense[float64] {
	measures := []string{"euclidean", "sqeuclidean", "seuclidean", "mahalanobis", "cosine", "correlation", "spearman", "cityblock", "chebyshev", "minkowski", "gower"}
	counts := !slices.Contains(measures, metric.Canonical())
	rotated := matrix.Convert[float64](x)
	var rows []int
	var values []float64
	column := func(j int) {
		rows, values = rows[:0], values[:0]
		for i := range x.Rows {
			if v := x.Data[i*x.Cols+j]; !math.IsNaN(v) {
				rows, values = append(rows, i), append(values, v)
			}
		}
	}
	for cell, v := range x.Data {
		if math.IsNaN(v) {
			column(cell % x.Cols)
			rotated.Data[cell] = 0
			if len(values) > 0 {
				rotated.Data[cell] = values[r.IntN(len(values))]
			}
		}
	}
	rotate(rotated, r)
	order := matrix.Convert[float64](rotated)
	roundLike(rotated, x)
	for j := range x.Cols {
		column(j)
		if counts || j < len(metric.Categorical) && metric.Categorical[j] || twoValued(values) {
			slices.Sort(values)
			slices.SortStableFunc(rows, func(a, b int) int { return cmp.Compare(order.Row(a)[j], order.Row(b)[j]) })
			for rank, i := range rows {
				rotated.Data[i*x.Cols+j] = values[rank]
			}
		}
	}
	for i := range x.Rows {
		row := rotated.Row(i)
		for j, v := range x.Row(i) {
			if math.IsNaN(v) {
				row[j] = v
			}
		}
		if x.Cols > 1 && slices.Min(row) == slices.Max(row) { // several metrics cannot take such a row
			copy(row, x.Row(i))
		}
	}
	return rotated
}

func twoValued(values []float64) bool {
	second := slices.IndexFunc(values, func(v float64) bool { return v != values[0] })
	return second < 0 || !slices.ContainsFunc(values, func(v float64) bool { return v != values[0] && v != values[second] })
}

// rotatedDistances does the same without coordinates. G = −D²/2 differs from the
// matrix of their dot products only by terms that a distance cancels, so QGQᵀ gives those of QX.
func rotatedDistances(d distance.Matrix[float64], r *rand.Rand) distance.Matrix[float64] {
	g, seed := matrix.New[float64](d.N, d.N), r.Uint64()
	for i := range g.Data {
		gap := d.At(i/d.N, i%d.N)
		g.Data[i] = -gap * gap / 2
	}
	rotate(g, rand.New(rand.NewPCG(seed, 0)))
	for i := range d.N {
		for j := range i {
			g.Row(i)[j], g.Row(j)[i] = g.Row(j)[i], g.Row(i)[j]
		}
	}
	rotate(g, rand.New(rand.NewPCG(seed, 0)))
	rotated := distance.NewMatrix[float64](d.N)
	for i := range d.N {
		for after := range rotated.After(i) {
			j := i + 1 + after
			rotated.After(i)[after] = math.Sqrt(max(0, g.Row(i)[i]+g.Row(j)[j]-float64(2*g.Row(i)[j])))
		}
	}
	return rotated
}
