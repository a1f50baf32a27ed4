package choose

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/concord/concord/internal/consensus"
	"github.com/concord/concord/internal/parallel"
)

// The methods that a survey offers. Auto tries the other two.
const (
	Auto    = "auto"
	Average = "average"
	Valley  = "valley"
)

// Candidate is one method at one scale.
type Candidate struct {
	Method    string
	Low, High int     // the fewest and the most clusters in its runs
	Score     float64 // higher is better

	view   *view
	labels []int32
}

// candidates builds k clusters by a method at every scale, and returns them best first.
func (s *survey) candidates(ctx context.Context, k int, method string) ([]Candidate, error) {
	var all []Candidate
	for _, v := range s.views {
		for _, m := range []string{Average, Valley} {
			if method == m || method == Auto {
				all = append(all, Candidate{Method: m, Low: slices.Min(v.ensemble.Clusters), High: slices.Max(v.ensemble.Clusters), view: v})
			}
		}
	}
	err := parallel.For(ctx, len(all), func(i int) {
		all[i].labels = s.partition(all[i].view, k, all[i].Method)
		all[i].Score = s.score(all[i], k)
	})
	slices.SortStableFunc(all, func(a, b Candidate) int { return cmp.Compare(b.Score, a.Score) })
	return all, err
}

func (s *survey) partition(v *view, k int, method string) (labels []int32) {
	p := s.problem
	if p.Ensemble, p.K = v.ensemble, k; method == Valley && k <= len(v.terrain.weights) {
		labels = v.terrain.cut(p)
	} else {
		labels = consensus.Cut(v.items, p.Weights, k, p.Floor(), nil)
	}
	p.Settle(labels)
	// In a few dimensions even a coarse base cluster is a compact patch; in more, it mixes what is far apart.
	const few = 4
	if p.Points.Cols <= few {
		polish(s.polls()[:rungs-1], labels, k)
	} else {
		polish(s.polls()[min(v.low, 2):][:3], labels, k)
	}
	return labels
}

// score is minus the mean log of the normalised cut on the finer rungs. That
// measure likes to halve long clusters, so a cut that ends at a clear valley, with
// only far weaker ones left, gains up to 1.
func (s *survey) score(c Candidate, k int) (score float64) {
	judges := s.polls()[2:]
	for _, judge := range judges {
		score -= math.Log(judge.normalisedCut(c.labels, k)) / float64(len(judges))
	}
	if c.Method == Valley && k > 1 {
		last, next := max(1, c.view.terrain.split(k)), max(1, c.view.terrain.split(k+1))
		score += min(max(math.Log(last/next), 0), 1)
	}
	return score
}
