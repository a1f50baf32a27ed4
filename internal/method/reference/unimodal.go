package reference

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/concord/concord/internal/num/matrix"
)

// margin is the distribution of one column, as its sorted values and a model of the gaps between them.
type margin struct {
	ascending []float64
	blocks    []block // none keeps the values as they are
}

// unimodal returns the likeliest histogram that first rises and then falls (Grenander 1956), on bins of equal counts.
func unimodal(ascending []float64) margin {
	const bins = 25
	n := len(ascending)
	each := max(1, n/bins)
	var gaps []block
	for lo := 0; lo < n-1; lo += each {
		hi := min(n-1, lo+each)
		gaps = append(gaps, block{float64(hi - lo), ascending[hi] - ascending[lo], 1})
	}
	reversed := slices.Clone(gaps)
	slices.Reverse(reversed)
	_, before := poolAdjacentViolators(gaps)
	_, after := poolAdjacentViolators(reversed)
	peak := 0
	for at := range before {
		if before[at]+after[len(gaps)-at] < before[peak]+after[len(gaps)-peak] {
			peak = at
		}
	}
	rising, _ := poolAdjacentViolators(gaps[:peak])
	falling, _ := poolAdjacentViolators(reversed[:len(gaps)-peak])
	slices.Reverse(falling)
	return margin{ascending, slices.Concat(rising, falling)}
}

// draw returns as many ascending values, with the same mean and variance. A bin that needed no change keeps
// its gaps, and so the tails and bounds stay. In the others, the gaps are exponential, as in any even sample.
func (m margin) draw(r *rand.Rand) []float64 {
	if m.blocks == nil {
		return m.ascending
	}
	values := make([]float64, 1, len(m.ascending))
	for _, b := range m.blocks {
		first := len(values)
		gaps := make([]float64, int(b.gaps))
		for i := range gaps {
			gaps[i] = m.ascending[first+i] - m.ascending[first+i-1]
			if b.bins > 1 {
				gaps[i] = -math.Log(1 - r.Float64())
			}
		}
		scale := b.width / max(matrix.Sum(gaps), 1e-300)
		for i, gap := range gaps {
			values = append(values, values[first+i-1]+float64(gap*scale))
		}
	}
	standardise(values)
	mean, deviation := standardise(slices.Clone(m.ascending))
	for i, v := range values {
		values[i] = mean + float64(v*deviation)
	}
	return values
}

// block is neighbouring bins that share one density: so many gaps between values, in so much width.
type block struct {
	gaps, width float64
	bins        int
}

// poolAdjacentViolators joins adjacent bins until the density never falls. It also returns minus the
// log-likelihood, Σ gaps · log(width / gaps), that this gives for the first 0, 1, … bins.
func poolAdjacentViolators(bins []block) (blocks []block, losses []float64) {
	running := []float64{0} // the loss of the first blocks
	losses = []float64{0}
	for _, b := range bins {
		for last := len(blocks) - 1; last >= 0 && b.width*blocks[last].gaps > blocks[last].width*b.gaps; last-- {
			b = block{b.gaps + blocks[last].gaps, b.width + blocks[last].width, b.bins + blocks[last].bins}
			blocks, running = blocks[:last], running[:last+1]
		}
		loss := running[len(blocks)] + float64(b.gaps*math.Log(b.width/b.gaps+1e-300))
		blocks, running, losses = append(blocks, b), append(running, loss), append(losses, loss)
	}
	return blocks, losses
}

// standardise gives values mean 0 and, if they differ, variance 1. It returns their former mean and deviation.
func standardise(values []float64) (mean, deviation float64) {
	mean = matrix.Sum(values) / float64(len(values))
	for i := range values {
		values[i] -= mean
	}
	deviation = math.Sqrt(matrix.SumOfSquares(values) / float64(len(values)))
	for i := 0; i < len(values) && deviation > 0; i++ {
		values[i] /= deviation
	}
	return mean, deviation
}
