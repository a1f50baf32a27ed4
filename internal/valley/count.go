package valley

import (
	"math"

	"github.com/concord/concord/internal/kernel"
)

// radii is how many sizes of ball are tried. Their squares grow by about √2:
// the steps of a float32's exponent and first bit.
const (
	radii      = 22
	radiusBits = 22
)

// counts is the weight within each radius of some place, up to mostCounted.
type counts [radii]float32

// mostCounted is past what any verdict needs, and lets far points go unvisited.
const mostCounted = 256

// counter adds up the weights of some points by radius.
type counter struct {
	first   int
	weights []float32
	zeros   []float32 // for the kernel: nil if there are too few points to be worth sifting
	near    []int32
}

func (l *Landscape) newCounter(weights []float32) *counter {
	c := &counter{first: l.first, weights: weights}
	if len(weights) > 16*mostCounted {
		c.zeros = make([]float32, len(weights)/kernel.Lanes*kernel.Lanes)
	}
	return c
}

// count takes the points' squared distances from a place.
func (c *counter) count(distances []float32) (within counts) {
	var bins [radii + 1]float32
	rest := 0
	if c.zeros != nil {
		rest = len(c.zeros)
		c.near = kernel.Within(c.near[:0], distances[:rest], c.zeros, c.reach(distances))
		for _, i := range c.near {
			bins[c.bin(distances[i])] += c.weights[i]
		}
	}
	for i := rest; i < len(distances); i++ {
		bins[c.bin(distances[i])] += c.weights[i]
	}
	var total float32
	for radius := range within {
		total += bins[radius]
		within[radius] = min(total, mostCounted)
	}
	return within
}

// reach returns a squared radius that, to judge by a sample, holds twice mostCounted.
func (c *counter) reach(distances []float32) float32 {
	const stride = 17
	var bins [radii + 1]float32
	for i := 0; i < len(distances); i += stride {
		bins[c.bin(distances[i])] += stride * min(c.weights[i], 2) // one heavy point is no sample
	}
	radius, total := 0, bins[0]
	for ; radius < radii-1 && total < 2*mostCounted; total += bins[radius] {
		radius++
	}
	return math.Float32frombits(uint32(c.first+radius+1)<<radiusBits - 1)
}

// bin returns the smallest radius that reaches a squared distance, or radii if none does.
func (c *counter) bin(distance float32) int {
	return min(max(int(math.Float32bits(distance)>>radiusBits)-c.first, 0), radii)
}
