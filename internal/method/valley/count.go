package valley

import "math"

// counts is the number of points within each radius of some place, up to maxCounted.
type counts [radii]float32

// counter counts the points around one place.
type counter struct {
	first int // the smallest radius, as bits
	open  int // the radii that are not yet full
	bins  [radii + 1]float32
}

func (d *Density) newCounter() counter { return counter{first: d.first, open: radii} }

// add takes a point at a squared distance, which rounding may have made negative.
func (c *counter) add(distance float32) {
	c.bins[min(max(int(int32(math.Float32bits(distance))>>radiusBits)-c.first, 0), radii)]++
}

// reach returns the squared distance past which a point would change no count.
func (c *counter) reach() float32 {
	return math.Float32frombits(uint32(c.first+c.open) << radiusBits)
}

// total returns the counts so far, and narrows the reach.
func (c *counter) total() (within counts) {
	var sum float32
	for radius := range within {
		sum += c.bins[radius]
		if sum >= maxCounted {
			c.open = min(c.open, radius)
		}
		within[radius] = min(sum, maxCounted)
	}
	return within
}
