package hierarchy

import (
	"context"
	"math"
	"slices"

	"github.com/concord/concord/internal/distance"
	"github.com/concord/concord/internal/kernel"
	"github.com/concord/concord/internal/memory"
	"github.com/concord/concord/internal/random"
)

// An item's radius reaches its radiusRank-th nearest in a sample of one item in
// sampleStep, so about nearbyCount items lie within it.
const (
	radiusRank  = 6
	sampleStep  = 16
	nearbyCount = radiusRank * sampleStep
)

// nearby lists, for each item, every other that is nearer than its radius, and a few at the radius.
type nearby struct {
	// source is the items' distances or, if that is quicker, their squares.
	source  distance.Source
	squared bool
	radii   []float64
	starts  []int // of each item's entries
	items   []int32
	gaps    []float64
}

type nearPair struct {
	owner, item int32
	gap         float64
}

func findNearby(ctx context.Context, source distance.Source) (*nearby, error) {
	const bandRows = 8 * distance.TileRows
	source, squared := distance.Squares(source)
	radii, err := sampleRadii(ctx, source)
	if err != nil {
		return nil, err
	}
	n := source.Len()
	bands := make([][]nearPair, (n+bandRows-1)/bandRows)
	err = distance.Sweep(ctx, source, bandRows, func(s *distance.Scanner, rows distance.Span) {
		pairs, ties := make([]nearPair, 0, 2*nearbyCount*bandRows*(n-rows.Lo)/n), [bandRows]int{}
		s.ScanUpper(rows, func(i, j int, d []float64) {
			own, others := radii[i], radii[j:]
			reach := own
			if ties[i-rows.Lo] < nearbyCount {
				reach = math.Nextafter(own, math.Inf(1))
			}
			for at := range kernel.Below(d, others, 0, reach) {
				if d[at] == own {
					if ties[i-rows.Lo]++; ties[i-rows.Lo] > nearbyCount {
						continue
					}
				}
				pairs = append(pairs, nearPair{int32(i), int32(j + at), d[at]})
			}
			for at := range kernel.Below(d, others, 1, 0) {
				pairs = append(pairs, nearPair{int32(j + at), int32(i), d[at]})
			}
		})
		bands[rows.Lo/bandRows] = pairs
	})
	near := byOwner(radii, bands)
	if near.source, near.squared = source, squared; squared {
		kernel.Sqrt(near.radii)
		kernel.Sqrt(near.gaps)
	}
	return near, err
}

// square turns the radii and the gaps into their squares.
func (near *nearby) square() {
	for _, values := range [][]float64{near.radii, near.gaps} {
		for i, v := range values {
			values[i] = v * v
		}
	}
}

func byOwner(radii []float64, bands [][]nearPair) *nearby {
	near := &nearby{radii: radii, starts: make([]int, len(radii)+1)}
	for _, pairs := range bands {
		for _, p := range pairs {
			near.starts[p.owner+1]++
		}
	}
	for i := range radii {
		near.starts[i+1] += near.starts[i]
	}
	next, total := slices.Clone(near.starts), near.starts[len(radii)]
	near.items, near.gaps = memory.Make[int32](total), memory.Make[float64](total)
	for _, pairs := range bands {
		for _, p := range pairs {
			near.items[next[p.owner]], near.gaps[next[p.owner]] = p.item, p.gap
			next[p.owner]++
		}
	}
	return near
}

// sampleRadii draws its sample in runs that fill a cache line. Radii affect only speed and ties.
func sampleRadii(ctx context.Context, source distance.Source) ([]float64, error) {
	const run = kernel.FoldItems
	n := source.Len()
	radii := make([]float64, n)
	return radii, distance.Sweep(ctx, source, distance.TileRows, func(s *distance.Scanner, rows distance.Span) {
		var least [distance.TileRows][radiusRank]float64 // ascending
		for i := range least {
			for rank := range least[i] {
				least[i][rank] = math.MaxFloat64
			}
		}
		for stretch := 0; stretch < n; stretch += run * sampleStep {
			lo := stretch + run*int(random.Mix(uint64(stretch))%sampleStep)
			s.Scan(rows, distance.Span{Lo: lo, Hi: min(n, lo+run)}, func(i, j int, d []float64) {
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
		}
		for i := rows.Lo; i < rows.Hi; i++ {
			radii[i] = least[i-rows.Lo][radiusRank-1]
		}
	})
}
