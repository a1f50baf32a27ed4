package background

import (
	"math"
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
	// By chance, that mean lies nearer to c's points than their true centre does, and further from the others.
	stray := c.variance / (c.count - 1)
	reach := (squaredOffset + dense.variance + dense.residual - stray) / (c.variance + c.residual + stray)
	// The mean of p + 1 clusters strays from the middle by a pth of their variance, and c's own by 1/count of its.
	amid := squaredOffset <= 3*dense.variance/(dense.dimension()+1)+2*c.variance/c.count
	covers := squaredOffset*squaredOffset <= maxOffset*maxOffset*c.along(offset)
	// Random directions lie around the origin of unit vectors, even if all the clusters are on one side.
	concentric := math.Abs(reach-1) <= sameSphere
	within := reach <= 1+max(sameSphere, 2*c.variation)
	centre := dense.mean
	if concentric { // from anywhere else, all of c would seem to point the same way
		centre = c.mean
	}
	return within && (amid || covers || concentric) && !c.follows(dense, centre)
}

// follows reports whether c's points are only noisier members of the dense points' clusters, as shallow samples are.
// In many features noise points nowhere, so a member's largest dot product with a dense point stays that of any other member.
func (c cloud) follows(dense cloud, centre []float64) bool {
	const (
		maxVariation = 0.2 // as in 50 Gaussian features; in fewer, any point lies towards some cluster
		minAlignment = 0.6
	)
	return c.variation < maxVariation && c.alignment(dense, centre) >= minAlignment*dense.alignment(dense, centre)
}

// alignment is the mean, over c's points, of the largest dot product with another point of dense, both less the centre.
func (c cloud) alignment(dense cloud, centre []float64) (mean float64) {
	point, shift := make([]float64, c.sample.Cols), slices.Clone(dense.mean)
	for j := range shift {
		shift[j] -= centre[j]
	}
	for i := range c.sample.Rows {
		for j, x := range c.sample.Row(i) {
			point[j] = x + (c.mean[j] - centre[j])
		}
		largest := math.Inf(-1)
		for other := range dense.sample.Rows {
			if other != i { // which is the point itself if the clouds are the same
				largest = max(largest, matrix.Dot(point, dense.sample.Row(other)))
			}
		}
		mean += (largest + matrix.Dot(point, shift)) / float64(c.sample.Rows)
	}
	return mean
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
