package score

import (
	"math"

	"github.com/concord/concord/internal/num/matrix"
)

// Profile is each cluster's mean of each feature.
type Profile struct {
	Means  matrix.Dense[float64] // clusters × features; NaN where a cluster has no value
	Scores matrix.Dense[float64] // (mean − mean of all items) / standard deviation of all items, or 0
}

// NewProfile measures clusters 0 to k−1 against all the labelled rows of x, in
// which NaN is a missing value.
func NewProfile(x matrix.Dense[float64], c Clustering, k int) Profile {
	p := Profile{matrix.New[float64](k, x.Cols), matrix.New[float64](k, x.Cols)}
	// Values count from the first one seen, so that an offset costs no digits.
	type sums struct{ first, weight, values, squares float64 }
	all, weights := make([]sums, x.Cols), matrix.New[float64](k, x.Cols)
	for i, label := range c.Labels {
		if label < 0 {
			continue
		}
		weight, cluster := matrix.WeightAt(c.Weights, i), int(label)
		for j, v := range x.Row(i) {
			if math.IsNaN(v) {
				continue
			}
			s := &all[j]
			if s.weight == 0 {
				s.first = v
			}
			v -= s.first
			s.weight, s.values, s.squares = s.weight+weight, s.values+weight*v, s.squares+weight*v*v
			if cluster < k {
				weights.Data[cluster*x.Cols+j] += weight
				p.Means.Data[cluster*x.Cols+j] += weight * v
			}
		}
	}
	for j, s := range all {
		mean := s.values / s.weight
		deviation := math.Sqrt(s.squares/s.weight - mean*mean)
		for at := j; at < len(weights.Data); at += x.Cols {
			own := p.Means.Data[at] / weights.Data[at]
			p.Means.Data[at] = own + s.first
			if score := (own - mean) / deviation; math.Abs(score) < math.MaxFloat32 {
				p.Scores.Data[at] = score
			}
		}
	}
	return p
}
