package choose

import (
	"cmp"
	"math"
	"slices"
)

// strongest returns the strongest evidence of a valley anywhere.
func strongest(outlines []Outline) (most float64) {
	for _, o := range outlines {
		for _, evidence := range o.Terrain.Evidence {
			most = max(most, evidence)
		}
	}
	return most
}

// surest returns what the test goes by.
func surest(outlines []Outline) (most float64) {
	for _, o := range outlines {
		most = max(most, o.Terrain.Surest)
	}
	return most
}

// Count is a number of clusters, and how well the valleys bear it out.
type Count struct {
	K     int
	Score float64
}

// rankCounts ranks the numbers of clusters, best first. Each split adds the log of its
// evidence over what is needed, so one cluster scores 0. The scales are averaged:
// a chance valley seldom shows in all.
func rankCounts(outlines []Outline) []Count {
	// Beside very deep valleys, a faint one is more often a flaw in a cluster than a border.
	const faint = 1.25
	needed := faint * math.Exp2(math.Log2(max(1, strongest(outlines)/faint))/10)
	most := 0
	for _, o := range outlines {
		most = max(most, len(o.Terrain.Weights))
	}
	counts := []Count{{K: 1}}
	for k := 2; k <= most; k++ {
		score := counts[k-2].Score
		for _, o := range outlines {
			score += math.Log(max(o.Terrain.split(k)/needed, 0.5)) / float64(len(outlines))
		}
		counts = append(counts, Count{k, score})
	}
	slices.SortStableFunc(counts, func(a, b Count) int { return cmp.Compare(b.Score, a.Score) })
	return counts
}
