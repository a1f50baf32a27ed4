package model

import (
	"math"
	"slices"
	"sort"
)

// Calibration tells what a point's mean distance and mean remoteness say about it.
type Calibration struct {
	Fence  float32 // the remoteness that is a novelty of 1
	Median float32 // that of the median point; 0 in models before format 3
	// Background is the distance past which a point gets no cluster, or 0.
	Background float32
	Span       SpanLimit
}

// IsRemote reports whether a novelty lies over halfway from the median point's to 1.
func (c Calibration) IsRemote(novelty float32) bool {
	return c.Median > 0 && 2*novelty > 1+c.Median/c.Fence
}

const (
	// outlierSteps is how far past the median an outlier lies, in steps from the median to the ninth decile.
	outlierSteps = 6
	// minFence, times the median, keeps the fence clear of points that all lie equally far out.
	minFence = 1.01
)

// Calibrate takes the HeldOut remoteness of the fitted points. It also returns the remoteness past which a point
// is an outlier: in the manner of Tukey's fences, the median + outlierSteps·(the ninth decile − the median).
//
// The fence is the 99th percentile of the other points. Few points have no such percentile, so it comes from an
// exponential tail (Weissman 1978): if m points pass the ninth decile, by e on average, a tenth of the new points
// that pass it do so by more than e·m·(10^(1/m) − 1).
func Calibrate(remoteness []float32) (c Calibration, outliers float32) {
	sorted := slices.Sorted(slices.Values(remoteness))
	median, decile := sorted[len(sorted)/2], sorted[len(sorted)*9/10]
	outliers = median + float32(outlierSteps*(decile-median))
	usual := sorted[:sort.Search(len(sorted), func(i int) bool { return sorted[i] > outliers })]
	first := max(0, len(usual)*9/10-1)
	c = Calibration{Fence: usual[first], Median: median}
	if m := float64(len(usual) - 1 - first); m > 0 {
		var excess float64 // e·m
		for _, value := range usual[first+1:] {
			excess += float64(value - usual[first])
		}
		x := math.Ln10 / m
		c.Fence += float32(excess * x * (1 + x/2 + x*x/6 + x*x*x/24)) // the series of exp(x) − 1 rounds alike on every processor
	}
	percentile := min(sorted[len(sorted)*99/100], outliers) // a long tail reaches past the outliers' fence
	c.Fence = max(c.Fence, percentile, minFence*max(median, 1))
	return c, max(outliers, c.Fence)
}

// Novelty is remoteness / Fence.
func (c Calibration) Novelty(remoteness float32) float32 { return remoteness / c.Fence }

// Reach is about how far from the model a point of novelty 1 lies: the fence times the median radius of the first run.
func (m *Model) Reach() float32 {
	radii := slices.Sorted(slices.Values(m.Runs[0].Radii))
	return m.Fence * radii[len(radii)/2]
}

// nearFence reports whether a point is at least three quarters of the way from the median to the fence.
func (c Calibration) nearFence(remoteness float32) bool {
	return (remoteness-c.Median)/(c.Fence-c.Median) > 0.75
}

// Familiarity is the factor by which a novel point's confidence falls. It is 1 / (1 + (4z)²),
// where z is how far the point lies past the fence, in steps from the median to the fence.
func (c Calibration) Familiarity(remoteness float32) float32 {
	z := max(0, remoteness-c.Fence) / (c.Fence - c.Median)
	return 1 / (1 + float32(16*z*z))
}

// Half returns a value that is not negative in 16 bits: the high half of a float32, whose sign says that the run drew the point.
func Half(value float32, drawn bool) uint16 {
	const round, sign = 1 << 15, 1 << 15
	half := uint16((math.Float32bits(value) + round) >> 16)
	if drawn {
		half |= sign
	}
	return half
}

// HeldOut takes a Half for each run and point. It returns each point's mean over the runs that did not draw it,
// which is what a new point would get (the out-of-bag estimate: Breiman 1996). If all drew it, they all count.
func HeldOut(runs [][]uint16) []float32 {
	type sums struct {
		total [2]float32 // not drawn, and drawn
		count [2]float32
	}
	points := make([]sums, len(runs[0]))
	for _, halves := range runs {
		for i, half := range halves {
			drawn := half >> 15
			points[i].total[drawn] += math.Float32frombits(uint32(half) << 17 >> 1)
			points[i].count[drawn]++
		}
	}
	means := make([]float32, len(points))
	for i, p := range points {
		if p.count[0] > 0 {
			means[i] = p.total[0] / p.count[0]
		} else {
			means[i] = p.total[1] / p.count[1]
		}
	}
	return means
}
