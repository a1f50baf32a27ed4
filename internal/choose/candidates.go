package choose

import (
	"context"
	"math"
	"slices"

	"github.com/concord/concord/internal/consensus"
	"github.com/concord/concord/internal/parallel"
)

// The methods that a survey offers.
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
	Labels []int32
	Cuts   []float64
	Ev     [2]float64
}

// Choice is the best of the candidates.
type Choice struct {
	*consensus.Result
	// Runs are those of the winner's scale, which its tree and its votes are made of.
	Runs []int
	// Candidates has the winner first.
	Candidates []Candidate
}

// Best builds the candidates with k clusters, by one method or for Auto by all, and ranks them.
func (s *Survey) Best(ctx context.Context, k int, method string) (*Choice, error) {
	var candidates []Candidate
	for _, v := range s.views {
		for _, m := range []string{Average, Valley} {
			if method == m || method == Auto {
				candidates = append(candidates, Candidate{Method: m, Low: slices.Min(v.ensemble.Clusters), High: slices.Max(v.ensemble.Clusters), view: v})
			}
		}
	}
	p := s.problem
	p.K = k
	err := parallel.For(ctx, len(candidates), func(i int) {
		c := &candidates[i]
		c.Labels = s.partition(p, c.view, c.Method)
		for _, poll := range s.polls() {
			c.Cuts = append(c.Cuts, poll.normalisedCut(c.Labels, k))
		}
		if k > 1 {
			c.Ev = [2]float64{c.view.terrain.split(k), c.view.terrain.split(k + 1)}
		}
		c.Score = -math.Log(c.Cuts[3])
	})
	if err != nil {
		return nil, err
	}
	winner := candidates[0]
	p.Ensemble = winner.view.ensemble
	return &Choice{p.Conclude(consensus.Partition{Labels: winner.Labels, Tree: winner.view.tree}, winner.view.groups), winner.view.runs, candidates}, nil
}

// partition returns one candidate's labels.
func (s *Survey) partition(p consensus.Problem, v *view, method string) (labels []int32) {
	if p.Ensemble = v.ensemble; method == Valley && p.K <= len(v.terrain.weights) {
		labels = v.terrain.cut(p)
	} else {
		labels = p.Cut(v.items).Labels
	}
	p.Settle(labels)
	polish(s.polls()[:rungs-1], labels, p.K)
	return labels
}
