package hierarchy

import (
	"context"
	"slices"

	"github.com/concord/concord/internal/num/distance"
)

// Divide builds a tree from the top by DIANA (Kaufman and Rousseeuw 1990,
// chapter 6). A node's height is its diameter. Ties go to the lowest index.
func Divide(ctx context.Context, source distance.Source) (Tree, error) {
	d, err := distance.AsMatrix(ctx, source)
	if err != nil {
		return nil, err
	}
	all, edges := make([]int, d.N), make([]Edge, 0, d.N)
	for i := range all {
		all[i] = i
	}
	for pending := [][]int{all}; len(pending) > 0; {
		members := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		if len(members) < 2 {
			continue
		}
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		sums, diameter := spread(d, members)
		if diameter == 0 {
			for i := len(members) - 1; i > 0; i-- {
				edges = append(edges, Edge{A: members[0], B: members[i]})
			}
			continue
		}
		rest, splinter := split(d, members, sums)
		edges, pending = append(edges, Edge{rest[0], splinter[0], diameter}), append(pending, rest, splinter)
	}
	slices.Reverse(edges)
	return FromEdges(edges), nil
}

// spread returns each member's summed distance from the others, and the largest distance.
func spread(d distance.Matrix[float64], members []int) (sums []float64, diameter float64) {
	sums = make([]float64, len(members))
	for a, i := range members {
		base, sum, later := d.Index(i, 0), sums[a], sums[a+1:]
		for b, j := range members[a+1:] {
			gap := d.Cells[base+j]
			sum += gap
			later[b] += gap
			if gap > diameter {
				diameter = gap
			}
		}
		sums[a] = sum
	}
	return sums, diameter
}

// split starts a splinter group with the most remote member. Then, for as long as some
// member is on average nearer to the group than to the rest, it moves the one that gains most.
func split(d distance.Matrix[float64], members []int, sums []float64) (rest, splinter []int) {
	rest = members
	toSplinter := make([]float64, len(rest))
	for mover := slices.Index(sums, slices.Max(sums)); mover >= 0; {
		moved := rest[mover]
		splinter = append(splinter, moved)
		rest = slices.Delete(rest, mover, mover+1)
		sums = slices.Delete(sums, mover, mover+1)
		toSplinter = slices.Delete(toSplinter, mover, mover+1)
		if len(rest) == 1 {
			break
		}
		for a, i := range rest {
			toSplinter[a] += d.Cells[d.Index(min(i, moved), max(i, moved))]
		}
		mover = -1
		best, stay, gone := 0.0, float64(len(rest)-1), float64(len(splinter))
		for a, away := range toSplinter {
			if gain := (sums[a]-away)*gone - away*stay; gain > best { // times stay·gone
				mover, best = a, gain
			}
		}
	}
	slices.Sort(splinter)
	return rest, splinter
}
