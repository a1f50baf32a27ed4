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
		near := nearest.IDs(make([]int32, 0, linkedCentres))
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
		gaps[at] = row.Data[near[0]]
		if next >= 0 {
			join(next, from[next])
		}
	}
	slices.SortFunc(links, func(x, y link) int { return (int(x.a)-int(y.a))*n + int(x.b) - int(y.b) })
	slices.Sort(gaps)
	return slices.Compact(links), gaps[n/10], nil
}

// bottleneckTree gives, for one radius, the bottleneck (maximin) path between any two pieces. It is the union-find
// forest of Kruskal's algorithm for the maximum spanning tree, without path compression.
type bottleneckTree struct {
	parents   []int32
	densities []float32 // of the link that gave a piece its parent; -1 for the root
}

// newBottleneckTree takes a link's density to be the lowest at its ends and its midpoint.
func newBottleneckTree(links []link, centres, midpoints []counts, radius int) bottleneckTree {
	order := make([]uint64, len(links)) // density's bits, then index
	for i, l := range links {
		density := min(centres[l.a][radius], centres[l.b][radius], midpoints[i][radius])
		order[i] = uint64(math.Float32bits(density))<<32 | uint64(i)
	}
	slices.Sort(order)
	p := bottleneckTree{make([]int32, len(centres)), slices.Repeat([]float32{-1}, len(centres))}
	sizes := slices.Repeat([]int{1}, len(centres))
	root := func(piece int32) int32 {
		for p.densities[piece] >= 0 {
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
		p.parents[b], p.densities[b] = a, math.Float32frombits(uint32(entry>>32))
		sizes[a] += sizes[b]
	}
	return p
}

// between returns the lowest density on the bottleneck path between two pieces.
func (p bottleneckTree) between(a, b int32) float32 {
	lowest := float32(math.Inf(1))
	for a != b {
		if p.densities[a] < p.densities[b] {
			a, b = b, a
		}
		lowest, a = min(lowest, p.densities[a]), p.parents[a]
	}
	return lowest
}
