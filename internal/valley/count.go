package valley

import "math"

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

// counter adds up the weights of points around one place.
type counter struct {
	first int // the smallest radius, as bits
	open  int // the radii that are not yet full
	bins  [radii + 1]float32
}

func (l *Landscape) newCounter() counter { return counter{first: l.first, open: radii} }

// add takes a point at a squared distance, which rounding may have made negative.
func (c *counter) add(distance, weight float32) {
	c.bins[min(max(int(int32(math.Float32bits(distance))>>radiusBits)-c.first, 0), radii)] += weight
}

// reach returns the squared distance past which a point would change no count.
func (c *counter) reach() float32 {
	return math.Float32frombits(uint32(c.first+c.open) << radiusBits)
}

// total returns the counts so far, and narrows the reach.
func (c *counter) total() (within counts) {
	var sum float32
	for radius := range within {
		if sum += c.bins[radius]; sum >= mostCounted {
			c.open = min(c.open, radius)
		}
		within[radius] = min(sum, mostCounted)
	}
	return within
}

// count takes all points' squared distances from a place.
func (l *Landscape) count(distances, weights []float32) counts {
	c := l.newCounter()
	for i, distance := range distances {
		c.add(distance, weights[i])
	}
	return c.total()
}
