package consensus

import (
	"slices"

	"github.com/concord/concord/internal/core/memory"
	"github.com/concord/concord/internal/core/random"
	"github.com/concord/concord/internal/num/hierarchy"
	"github.com/concord/concord/internal/num/matrix"
)

// Groups is an ensemble of fewer items, each standing for a group of the original ones.
type Groups struct {
	*Ensemble
	Of []int32 // each original item's group, numbered by first item
	// Exact says that the items of a group are alike in every run, so that
	// nothing was lost.
	Exact bool
}

// Group joins the items that every run labels alike. If more than limit groups
// would remain, it asks that only of as many of the finest runs as keep within
// the limit, and gives each group its most common label in the others.
func (e *Ensemble) Group(limit int) Groups {
	finest := e.ByClusters()
	slices.Reverse(finest)
	of, count := e.groupBy(finest)
	exact := count <= limit
	if !exact {
		within, over := 1, e.Runs()
		for within+1 < over {
			_, count = e.groupBy(finest[:(within+over)/2])
			if count <= limit {
				within = (within + over) / 2
			} else {
				over = (within + over) / 2
			}
		}
		of, count = e.groupBy(finest[:within])
	}
	if count == e.Items() {
		return Groups{e, of, true}
	}
	return Groups{e.majorityLabels(of, count), of, exact}
}

// groupBy groups the items whose labels in some runs have the same 64-bit hash.
func (e *Ensemble) groupBy(runs []int) (of []int32, count int) {
	of = make([]int32, e.Items())
	numbers := make(map[uint64]int32, min(e.Items(), 1<<16))
	for i := range of {
		var hash, word uint64
		gaps := 0
		row := e.Labels.Row(i)
		for n, run := range runs {
			label := row[run]
			if label == Missing {
				gaps++
			}
			word = word<<16 | uint64(label)
			if n%4 == 3 {
				hash, word = random.Mix(hash^word), 0
			}
		}
		// Two items with the same gap are not at distance 0, unless pairs have
		// their own divisors and these two have a label.
		hash = random.Mix(hash ^ word)
		if len(runs) == e.Runs() && (gaps == len(runs) || gaps > 0 && !e.Pairwise) {
			hash += random.Mix(uint64(i))
		}
		number, seen := numbers[hash]
		if !seen {
			number = int32(len(numbers))
			numbers[hash] = number
		}
		of[i] = number
	}
	return of, len(numbers)
}

// majorityLabels finds each group's majority labels by Boyer and Moore's vote.
func (e *Ensemble) majorityLabels(of []int32, count int) *Ensemble {
	gaps := matrix.Dense[uint16]{Rows: count, Cols: e.Runs(), Data: memory.Filled[uint16](count, e.Runs(), Missing)}
	r := &Ensemble{Labels: gaps, Clusters: e.Clusters, Weights: matrix.SumsBy(of, e.Weights, count), Pairwise: e.Pairwise}
	leads := matrix.New[int32](count, e.Runs())
	for i, g := range of {
		labels, lead := r.Labels.Row(int(g)), leads.Row(int(g))
		for run, label := range e.Labels.Row(i) {
			switch {
			case label == Missing:
			case lead[run] == 0:
				labels[run], lead[run] = label, 1
			case label == labels[run]:
				lead[run]++
			default:
				lead[run]--
			}
		}
	}
	return r
}

func (e *Ensemble) ungrouped() Groups { return Groups{e, matrix.Count(e.Items()), true} }

// SpreadTree turns the merges of groups into a tree of their items. Those of one
// group join at height 0, and those of none, marked -1, join last.
func SpreadTree(merges []hierarchy.Edge, of []int32) hierarchy.Tree {
	firsts := slices.Repeat([]int{-1}, len(merges)+1)
	edges, top := make([]hierarchy.Edge, 0, len(of)-1), 1.0
	for item, g := range of {
		if g >= 0 && firsts[g] < 0 {
			firsts[g] = item
		} else if g >= 0 {
			edges = append(edges, hierarchy.Edge{A: firsts[g], B: item})
		}
	}
	for _, merge := range merges {
		edges, top = append(edges, hierarchy.Edge{A: firsts[merge.A], B: firsts[merge.B], Height: merge.Height}), max(top, merge.Height)
	}
	for item, g := range of {
		if g < 0 {
			edges = append(edges, hierarchy.Edge{A: firsts[0], B: item, Height: top})
		}
	}
	return hierarchy.FromEdges(edges)
}
