// Package choose answers, without labels, what consensus clustering leaves open:
// which scale and method, how many clusters, whether there are any, and whether
// there were enough runs.
package choose

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sync"

	"github.com/concord/concord/internal/consensus"
	"github.com/concord/concord/internal/hierarchy"
	"github.com/concord/concord/internal/parallel"
)

// rough returns enough groups for a tree that only informs a choice.
func rough(p consensus.Problem) int { return max(4000, 8*p.K) }

// survey is an ensemble's trees at several scales, and the valleys in each.
type survey struct {
	problem consensus.Problem
	views   []*view
	polls   func() []poll // by rung
}

// view is one scale of a survey.
type view struct {
	scale
	leaves   int
	ensemble *consensus.Ensemble
	groups   consensus.Groups
	tree     hierarchy.Tree // of the groups, by average linkage
	items    hierarchy.Tree // the same, of the items
	terrain  *terrain
}

// newSurvey takes a problem with points and without gaps. Its K is the most clusters
// that will be asked for, or 0. The trees start from at most the given leaves.
func newSurvey(ctx context.Context, p consensus.Problem, leaves int, at ...scale) (*survey, error) {
	s := &survey{problem: p, views: make([]*view, len(at)), polls: sync.OnceValue(func() []poll { return newPolls(p.Ensemble) })}
	return s, parallel.Try(ctx, len(at), func(i int) (err error) {
		if at[i] == coarse && len(at) > 1 { // its rows are the longest, and it seldom wins on many items
			s.views[i], err = newView(ctx, p, rough(p), coarse)
		} else {
			s.views[i], err = newView(ctx, p, leaves, at[i])
		}
		return err
	})
}

func newView(ctx context.Context, p consensus.Problem, leaves int, at scale) (v *view, err error) {
	v = &view{scale: at, leaves: leaves}
	v.ensemble = p.Select(runsAt(p.Ensemble, at))
	own := p
	own.Ensemble = v.ensemble
	v.groups = own.Groups(leaves)
	grouped := own.On(v.groups)
	if v.tree, err = consensus.Link(ctx, grouped.Ensemble, grouped.Points, hierarchy.Average); err != nil {
		return nil, err
	}
	if v.items = consensus.SpreadTree(consensus.Edges(v.tree), v.groups.Of); p.Items() < 2 {
		v.terrain = &terrain{of: []int32{0}, weights: p.Weights}
		return v, nil
	}
	// The next coarser runs link what this scale leaves unconnected.
	own.Ensemble = p.Select(runsAt(p.Ensemble, scale{max(0, at.low-1), at.high}))
	v.terrain, err = newTerrain(ctx, own, v.items, v.groups.Items())
	return v, err
}

// evidence returns the strongest evidence of a valley anywhere.
func (s *survey) evidence() (strongest float64) {
	for _, v := range s.views {
		for _, evidence := range v.terrain.evidence {
			strongest = max(strongest, evidence)
		}
	}
	return strongest
}

// Count is a number of clusters, and how well the valleys bear it out.
type Count struct {
	K     int
	Score float64
}

// counts ranks the numbers of clusters, best first. Each split adds the log of its
// evidence over what is needed, so one cluster scores 0. The scales are averaged:
// a chance valley seldom shows in all.
func (s *survey) counts() []Count {
	// Beside very deep valleys, a faint one is more often a flaw in a cluster than a border.
	const faint = 1.25
	needed := faint * math.Exp2(math.Log2(max(1, s.evidence()/faint))/10)
	most := 0
	for _, v := range s.views {
		most = max(most, len(v.terrain.weights))
	}
	counts := []Count{{K: 1}}
	for k := 2; k <= most; k++ {
		score := counts[k-2].Score
		for _, v := range s.views {
			score += math.Log(max(v.terrain.split(k)/needed, 0.5)) / float64(len(s.views))
		}
		counts = append(counts, Count{k, score})
	}
	slices.SortStableFunc(counts, func(a, b Count) int { return cmp.Compare(b.Score, a.Score) })
	return counts
}
