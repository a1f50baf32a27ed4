package background

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/concord/concord/internal/num/matrix"
)

// cloud describes some points.
type cloud struct {
	mean     []float64
	variance float64 // the mean of ‖x − mean‖²
	residual float64 // the mean of what the projection leaves out
	// variation is the coefficient of variation of ‖x − mean‖² + the residual.
	variation float64
	sample    matrix.Dense[float64] // some of the points, less the mean
	count     float64
}

func newCloud(points matrix.Dense[float32], residuals []float32, rows []int32) cloud {
	c := cloud{mean: make([]float64, points.Cols), count: float64(len(rows))}
	for _, row := range rows {
		for j, x := range points.Row(int(row)) {
			c.mean[j] += float64(x) / c.count
		}
	}
	c.sample = matrix.New[float64](min(sampled, len(rows)), points.Cols)
	squares := make([]float64, c.sample.Rows)
	for i := range squares {
		row := rows[i*len(rows)/len(squares)]
		for j, x := range points.Row(int(row)) {
			c.sample.Row(i)[j] = float64(x) - c.mean[j]
		}
		squares[i] = matrix.SumOfSquares(c.sample.Row(i))
		c.variance += squares[i] / float64(len(squares))
		if residuals != nil {
			c.residual += float64(residuals[row]) / float64(len(squares))
			squares[i] += float64(residuals[row])
		}
	}
	mean, deviation := matrix.MeanAndDeviation(squares)
	c.variation = deviation / mean
	return c
}

// surrounds reports whether the dense points lie within c, and c has no place of its own as a broad cluster would.
func (c cloud) surrounds(dense cloud) bool {
	const (
		maxOffset  = 1.5  // standard deviations of c
		sameSphere = 0.05 // how far the reach may be from 1 by chance
	)
	offset := slices.Clone(dense.mean)
	for j := range offset {
		offset[j] -= c.mean[j]
	}
	squaredOffset := matrix.SumOfSquares(offset)
	// The reach is the dense points' mean squared distance from c's mean, over that of c's own.
	reach := (squaredOffset + dense.variance + dense.residual) / (c.variance + c.residual)
	// The mean of p + 1 clusters strays from the middle by a pth of their variance, and c's own by 1/count of its.
	amid := squaredOffset <= 3*dense.variance/(dense.dimension()+1)+2*c.variance/c.count
	covers := squaredOffset*squaredOffset <= maxOffset*maxOffset*c.along(offset)
	// Random directions lie around the origin of unit vectors, even if all the clusters are on one side.
	concentric := math.Abs(reach-1) <= sameSphere
	within := reach <= 1+max(sameSphere, 2*c.variation)
	return within && (amid || covers || concentric)
}

// along returns the variance of the points' dot products with a vector.
func (c cloud) along(vector []float64) (variance float64) {
	for i := range c.sample.Rows {
		dot := matrix.Dot(c.sample.Row(i), vector)
		variance += float64(dot * dot)
	}
	return variance / float64(c.sample.Rows)
}

// dimension is the participation ratio (tr C)² / tr C² of the covariance C. It is about k − 1 for k equal clusters.
func (c cloud) dimension() float64 {
	n, squares := float64(c.sample.Rows), 0.0
	for i := range c.sample.Rows {
		for j := range i {
			dot := matrix.Dot(c.sample.Row(i), c.sample.Row(j))
			squares += float64(dot * dot)
		}
	}
	return c.variance * c.variance * n * (n - 1) / (2 * squares)
}

// formless reports whether the points are hardly closer to their nearest neighbours than
// they are once each feature is shuffled, which undoes clusters, curves and shells.
func (c cloud) formless(r *rand.Rand) bool {
	const minRatio = 0.8
	shuffled := matrix.New[float64](c.sample.Rows, c.sample.Cols)
	for j := range shuffled.Cols {
		for i, from := range r.Perm(shuffled.Rows) {
			shuffled.Row(i)[j] = c.sample.Row(from)[j]
		}
	}
	return neighbourDistance(c.sample) >= minRatio*neighbourDistance(shuffled)
}

// neighbourDistance sums the distance of each row to its nearest.
func neighbourDistance(x matrix.Dense[float64]) (sum float64) {
	least := slices.Repeat([]float64{math.Inf(1)}, x.Rows)
	for i := range x.Rows {
		for j := range i {
			squared := matrix.SquaredDistance(x.Row(i), x.Row(j))
			least[i], least[j] = min(least[i], squared), min(least[j], squared)
		}
	}
	for _, squared := range least {
		sum += math.Sqrt(squared)
	}
	return sum
}
