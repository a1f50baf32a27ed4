package hierarchy

import (
	"context"
	"math"
	"slices"

	"github.com/concord/concord/internal/core/memory"
	"github.com/concord/concord/internal/core/random"
	"github.com/concord/concord/internal/num/distance"
	"github.com/concord/concord/internal/num/kernel"
)

// An item's radius reaches its radiusRank-th nearest in a sample of one item in
// sampleStep, so about nearbyCount items lie within it.
const (
	radiusRank  = 6
	sampleStep  = 16
	nearbyCount = radiusRank * sampleStep
)

// nearby lists, for each item, every other that is nearer than its radius, and a few at the radius.
// Nearness is by the method's own distance, which for Ward is 2d²/(u + v), where u and v are the items' inverse weights.
type nearby struct {
	// source is the items' distances or, if that is quicker, their squares.
	source   distance.Source
	squared  bool
	inverses []float64 // nil if they do not matter
	radii    []float64
	starts   []int // of each item's entries
	items    []int32
	depths   []float64 // how far an entry lies inside the radius: in d, or for Ward in d²
}

type nearPair struct {
	owner, item int32
	gap         float64
}

func findNearby(ctx context.Context, source distance.Source, method *Method, weights []float64) (*nearby, error) {
	const bandRows = 8 * distance.TileRows
	near := new(nearby)
	near.source, near.squared = distance.Squares(source)
	if method == Ward {
		for _, weight := range weights {
			near.inverses = append(near.inverses, 1/weight)
		}
	}
	if err := near.sampleRadii(ctx); err != nil {
		return nil, err
	}
	n, radii := source.Len(), near.radii
	bands := make([][]nearPair, (n+bandRows-1)/bandRows)
	err := distance.Sweep(ctx, near.source, bandRows, func(s *distance.Scanner, rows distance.Span) {
		pairs, ties := make([]nearPair, 0, 2*nearbyCount*bandRows*(n-rows.Lo)/n), [bandRows]int{}
		s.ScanUpper(rows, near.weighing(func(i, j int, d []float64) {
			own, others := radii[i], radii[j:]
			reach := own
			if ties[i-rows.Lo] < nearbyCount {
				reach = math.Nextafter(own, math.Inf(1))
			}
			for at := range kernel.Below(d, others, 0, reach) {
				if d[at] == own {
					ties[i-rows.Lo]++
					if ties[i-rows.Lo] > nearbyCount {
						continue
					}
				}
				pairs = append(pairs, nearPair{int32(i), int32(j + at), d[at]})
			}
			for at := range kernel.Below(d, others, 1, 0) {
				pairs = append(pairs, nearPair{int32(j + at), int32(i), d[at]})
			}
		}))
		bands[rows.Lo/bandRows] = pairs
	})
	near.byOwner(bands)
	near.finish(method)
	return near, err
}

// weighing has visit see Ward's distances in place of the source's, if weights matter.
func (near *nearby) weighing(visit func(i, j int, d []float64)) func(i, j int, d []float64) {
	if near.inverses == nil {
		return visit
	}
	var weighed []float64
	return func(i, j int, d []float64) {
		weighed = append(weighed[:0], d...)
		if !near.squared {
			square(weighed)
		}
		for at, other := range near.inverses[j:][:len(d)] {
			weighed[at] *= 2 / (near.inverses[i] + other)
		}
		visit(i, j, weighed)
	}
}

func square(values []float64) {
	for i, v := range values {
		values[i] = v * v
	}
}

// byOwner makes the lists, with the gaps in place of the depths.
func (near *nearby) byOwner(bands [][]nearPair) {
	n := len(near.radii)
	near.starts = make([]int, n+1)
	for _, pairs := range bands {
		for _, p := range pairs {
			near.starts[p.owner+1]++
		}
	}
	for i := range n {
		near.starts[i+1] += near.starts[i]
	}
	next := slices.Clone(near.starts)
	near.items, near.depths = memory.Make[int32](near.starts[n]), memory.Make[float64](near.starts[n])
	for _, pairs := range bands {
		for _, p := range pairs {
			near.items[next[p.owner]], near.depths[next[p.owner]] = p.item, p.gap
			next[p.owner]++
		}
	}
}

// finish puts the radii and the gaps into the method's terms, and the gaps then give way to depths.
func (near *nearby) finish(method *Method) {
	for _, values := range [][]float64{near.radii, near.depths} {
		if squared := near.squared || near.inverses != nil; method == Ward && !squared {
			square(values)
		} else if method != Ward && squared {
			kernel.Sqrt(values, values)
		}
	}
	for i, radius := range near.radii {
		for e := near.starts[i]; e < near.starts[i+1]; e++ {
			near.depths[e] = (radius - near.depths[e]) * (near.inverse(int32(i)) + near.inverse(near.items[e])) / 2
		}
	}
}

func (near *nearby) inverse(item int32) float64 {
	if near.inverses == nil {
		return 1
	}
	return near.inverses[item]
}

// sampleRadii draws its sample in runs that fill a cache line. Radii affect only speed and ties.
func (near *nearby) sampleRadii(ctx context.Context) error {
	const run = kernel.FoldItems
	n := near.source.Len()
	near.radii = make([]float64, n)
	return distance.Sweep(ctx, near.source, distance.TileRows, func(s *distance.Scanner, rows distance.Span) {
		var least [distance.TileRows][radiusRank]float64 // ascending
		for i := range least {
			for rank := range least[i] {
				least[i][rank] = math.MaxFloat64
			}
		}
		keepLeast := near.weighing(func(i, j int, d []float64) {
			low := &least[i-rows.Lo]
			for at, gap := range d {
				if gap < low[radiusRank-1] && j+at != i {
					rank := radiusRank - 1
					for ; rank > 0 && gap < low[rank-1]; rank-- {
						low[rank] = low[rank-1]
					}
					low[rank] = gap
				}
			}
		})
		for stretch := 0; stretch < n; stretch += run * sampleStep {
			lo := stretch + run*int(random.Mix(uint64(stretch))%sampleStep)
			s.Scan(rows, distance.Span{Lo: lo, Hi: min(n, lo+run)}, keepLeast)
		}
		for i := rows.Lo; i < rows.Hi; i++ {
			near.radii[i] = least[i-rows.Lo][radiusRank-1]
		}
	})
}
