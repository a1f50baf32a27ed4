package choose

import (
	"cmp"
	"math"
	"slices"
)

// strongest returns the strongest evidence of a valley anywhere.
func strongest(trees []ScaleTree) (most float64) {
	for _, t := range trees {
		for _, evidence := range t.Valleys.Evidence {
			most = max(most, evidence)
		}
	}
	return most
}

// Count is a number of clusters, and how well the data bears it out.
type Count struct {
	K     int
	Score float64
}

// rankCounts ranks the numbers of clusters by the valleys, best first. Each split adds log(evidence / clearEvidence),
// but at least log(1/2), so one cluster scores 0. The scales are averaged: a chance valley seldom shows in all.
func rankCounts(trees []ScaleTree) []Count {
	most := 0
	for _, t := range trees {
		most = max(most, len(t.Valleys.Weights))
	}
	counts := []Count{{K: 1}}
	for k := 2; k <= most; k++ {
		score := counts[k-2].Score
		for _, t := range trees {
			score += math.Log(max(t.Valleys.split(k)/clearEvidence, 0.5)) / float64(len(trees))
		}
		counts = append(counts, Count{k, score})
	}
	slices.SortStableFunc(counts, func(a, b Count) int { return cmp.Compare(b.Score, a.Score) })
	return counts
}

// groupsAbove returns how many of the groups between clear valleys reach a size floor, at the scale that has fewest.
func groupsAbove(trees []ScaleTree, floor float64) int {
	fewest := math.MaxInt
	for _, t := range trees {
		v := t.Valleys
		groups := v.Tree.Cut(rankCounts([]ScaleTree{t})[0].K)
		sizes := make([]float64, len(groups))
		for piece, group := range groups {
			sizes[group] += v.Weights[piece]
		}
		fewest = min(fewest, len(slices.DeleteFunc(sizes, func(size float64) bool { return size < floor })))
	}
	return max(fewest, 1)
}

// Behind returns by how much k clusters trail the best of the Counts, as a log-likelihood ratio, or
// +Inf if k is not among them. Among cuts, a tenth of the score counts as about 1.
func (v *Verdict) Behind(k int) float64 {
	i := slices.IndexFunc(v.Counts, func(count Count) bool { return count.K == k })
	switch {
	case i < 0:
		return math.Inf(1)
	case v.ByCuts:
		return 10 * math.Log(v.Counts[0].Score/v.Counts[i].Score)
	default:
		return v.Counts[0].Score - v.Counts[i].Score
	}
}
