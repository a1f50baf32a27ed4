package hierarchy

import (
	"context"
	"math"
	"slices"

	"github.com/concord/concord/internal/core/memory"
	"github.com/concord/concord/internal/core/parallel"
	"github.com/concord/concord/internal/num/distance"
	"github.com/concord/concord/internal/num/kernel"
	"github.com/concord/concord/internal/num/matrix"
)

// OptimalOrder returns t with branches swapped so that the distances between
// neighbouring leaves have the least sum (Bar-Joseph, Gifford and Jaakkola 2001).
// Of an order and its mirror image it takes the one that leaves the root alone.
// It takes O(n³) time and 12n² bytes beyond the source.
func (t Tree) OptimalOrder(ctx context.Context, source distance.Source) (Tree, error) {
	if len(t) < 2 {
		return t, nil
	}
	n := t.Leaves()
	o := orderer{Tree: t, starts: t.Starts(), paths: matrix.Dense[float64]{Rows: n, Cols: n, Data: memory.Make[float64](n * n)}}
	var err error
	if o.gaps, err = distance.AsMatrix(ctx, distance.Select(source, t.Order())); err != nil {
		return nil, err
	}
	for _, merge := range t {
		for _, ends := range o.halves(merge.Left) {
			err := parallel.Spans(ctx, ends.Hi-ends.Lo, 16, func(lo, hi int) {
				o.extend(merge, distance.Span{Lo: ends.Lo + lo, Hi: ends.Lo + hi})
			})
			if err != nil {
				return nil, err
			}
		}
	}
	return o.trace(), nil
}

// orderer knows leaves by their places in the tree's first order, so a node is a span.
type orderer struct {
	Tree
	starts []int32
	gaps   distance.Matrix[float64]
	// paths holds, for leaves u and w, the least sum of an order of their lowest
	// common ancestor that runs from u to w.
	paths matrix.Dense[float64]
}

func (o *orderer) span(node int) distance.Span {
	return distance.Span{Lo: int(o.starts[node]), Hi: int(o.starts[node]) + o.Size(node)}
}

// halves returns the spans of a node's children, or a leaf's own.
func (o *orderer) halves(node int) []distance.Span {
	if node < o.Leaves() {
		return []distance.Span{o.span(node)}
	}
	merge := o.Tree[node-o.Leaves()]
	return []distance.Span{o.span(merge.Left), o.span(merge.Right)}
}

// opposite returns where an order of node can end if it starts at leaf.
func (o *orderer) opposite(node, leaf int) distance.Span {
	halves := o.halves(node)
	if leaf < halves[0].Hi {
		return halves[len(halves)-1]
	}
	return halves[0]
}

// extend finds the paths from leaves u, all in one half of the left branch, to each
// leaf w of the right one: the least paths(u,m) + gap(m,k) + paths(k,w).
func (o *orderer) extend(merge Merge, us distance.Span) {
	right, exits := o.span(merge.Right), o.opposite(merge.Left, us.Lo)
	width := right.Hi - right.Lo
	toEntries := matrix.Dense[float64]{Cols: width, Data: memory.Filled(us.Hi-us.Lo, width, math.Inf(1))}
	for u := us.Lo; u < us.Hi; u++ {
		copy(o.paths.Row(u)[right.Lo:], toEntries.Row(0))
	}
	for m := exits.Lo; m < exits.Hi; m++ {
		gaps := o.gaps.Cells[o.gaps.Index(m, right.Lo):]
		for u := us.Lo; u < us.Hi; u++ {
			kernel.Relax(toEntries.Row(u-us.Lo), gaps, o.paths.Row(u)[m])
		}
	}
	for _, entries := range o.halves(merge.Right) {
		ends := o.opposite(merge.Right, entries.Lo)
		for k := entries.Lo; k < entries.Hi; k++ {
			for u := us.Lo; u < us.Hi; u++ {
				kernel.Relax(o.paths.Row(u)[ends.Lo:ends.Hi], o.paths.Row(k)[ends.Lo:], toEntries.Row(u - us.Lo)[k-right.Lo])
			}
		}
	}
	for w := right.Lo; w < right.Hi; w++ {
		for u := us.Lo; u < us.Hi; u++ {
			o.paths.Row(w)[u] = o.paths.Row(u)[w]
		}
	}
}

// trace follows the best path down from the root.
func (o *orderer) trace() Tree {
	n, ordered := o.Leaves(), slices.Clone(o.Tree)
	ends, halves := make([][2]int, o.Root()+1), o.halves(o.Root())
	ends[o.Root()] = cheapest(halves[0], halves[1], func(u, w int) float64 { return o.paths.Row(u)[w] })
	for i := len(ordered) - 1; i >= 0; i-- {
		merge, u, w := &ordered[i], ends[n+i][0], ends[n+i][1]
		if u > w {
			merge.Left, merge.Right = merge.Right, merge.Left
		}
		inner := cheapest(o.opposite(merge.Left, u), o.opposite(merge.Right, w), func(m, k int) float64 {
			return o.paths.Row(u)[m] + o.gaps.At(m, k) + o.paths.Row(w)[k]
		})
		ends[merge.Left], ends[merge.Right] = [2]int{u, inner[0]}, [2]int{inner[1], w}
	}
	return ordered
}

func cheapest(as, bs distance.Span, cost func(a, b int) float64) (pair [2]int) {
	least := math.Inf(1)
	for a := as.Lo; a < as.Hi; a++ {
		for b := bs.Lo; b < bs.Hi; b++ {
			if c := cost(a, b); c < least {
				least, pair = c, [2]int{a, b}
			}
		}
	}
	return pair
}
