package valley

import (
	"context"
	"math"
	"slices"

	"github.com/concord/concord/internal/method/neighbour"
	"github.com/concord/concord/internal/num/kernel"
	"github.com/concord/concord/internal/num/matrix"
)

// link joins two pieces, the lower first.
type link struct{ a, b int32 }

// linkCentres joins each centre to its nearest few, and all by a spanning tree
// (Prim's). Spacing is the lowest decile of the squared distances to the nearest.
func linkCentres(ctx context.Context, centres matrix.Dense[float32]) (links []link, spacing float32, err error) {
	n, all, tiles := centres.Rows, matrix.Count(centres.Rows), kernel.NewTiles(centres)
	row, gaps := matrix.New[float32](1, n), make([]float32, n)
	reach, from := slices.Repeat([]float32{float32(math.Inf(1))}, n), make([]int32, n)
	join := func(a, b int32) { links = append(links, link{min(a, b), max(a, b)}) }
	for next := int32(0); next >= 0; {
		if err := ctx.Err(); err != nil {
			return nil, 0, err
		}
		at := next
		kernel.SquaredDistances(row, centres.Span(int(at), int(at)+1), tiles)
		nearest := neighbour.Shortlist(neighbour.Shortlists(1, min(linkedCentres, n-1)).Data)
		nearest.Offer(all, row.Data, at)
		near := nearest.Names(make([]int32, 0, linkedCentres))
		reach[at], next = -1, -1
		for p, d := range row.Data {
			if d < reach[p] {
				reach[p], from[p] = d, at
			}
			if reach[p] >= 0 && (next < 0 || reach[p] < reach[next]) {
				next = int32(p)
			}
		}
		for _, p := range near {
			join(at, p)
		}
		if gaps[at] = row.Data[near[0]]; next >= 0 {
			join(next, from[next])
		}
	}
	slices.SortFunc(links, func(x, y link) int { return (int(x.a)-int(y.a))*n + int(x.b) - int(y.b) })
	slices.Sort(gaps)
	return slices.Compact(links), gaps[n/10], nil
}

// passes knows, for one radius, the highest route between any two pieces. It is
// the forest of Kruskal's algorithm, taking links from the highest down.
type passes struct {
	parents []int32
	heights []float32 // of the link that gave a piece its parent; -1 for the root
}

// newPasses takes a link to be as high as the lowest of its ends and its midpoint.
func newPasses(links []link, centres, midpoints []counts, radius int) passes {
	order := make([]uint64, len(links)) // height's bits, then index
	for i, l := range links {
		height := min(centres[l.a][radius], centres[l.b][radius], midpoints[i][radius])
		order[i] = uint64(math.Float32bits(height))<<32 | uint64(i)
	}
	slices.Sort(order)
	p := passes{make([]int32, len(centres)), slices.Repeat([]float32{-1}, len(centres))}
	sizes := slices.Repeat([]int{1}, len(centres))
	root := func(piece int32) int32 {
		for p.heights[piece] >= 0 {
			piece = p.parents[piece]
		}
		return piece
	}
	for _, entry := range slices.Backward(order) {
		a, b := root(links[uint32(entry)].a), root(links[uint32(entry)].b)
		if a == b {
			continue
		}
		if sizes[a] < sizes[b] {
			a, b = b, a
		}
		p.parents[b], p.heights[b] = a, math.Float32frombits(uint32(entry>>32))
		sizes[a] += sizes[b]
	}
	return p
}

// between returns the lowest height on the highest route between two pieces.
func (p passes) between(a, b int32) float32 {
	lowest := float32(math.Inf(1))
	for a != b {
		if p.heights[a] < p.heights[b] {
			a, b = b, a
		}
		lowest, a = min(lowest, p.heights[a]), p.parents[a]
	}
	return lowest
}
