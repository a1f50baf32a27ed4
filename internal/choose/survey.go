// Package choose answers, without labels, what consensus clustering leaves open:
// which scale and method, how many clusters, whether there are any, and whether
// there were enough runs.
package choose

import (
	"sync"

	"github.com/concord/concord/internal/consensus"
)

// survey is an ensemble's outlines, laid out for comparing what they offer.
type survey struct {
	problem consensus.Problem
	views   []*view
	polls   func() []poll // by rung
}

// view is an outline with its runs.
type view struct {
	Outline
	ensemble *consensus.Ensemble
}

func newSurvey(p consensus.Problem, outlines ...Outline) *survey {
	s := &survey{problem: p, polls: sync.OnceValue(func() []poll { return newPolls(p.Ensemble) })}
	for _, o := range outlines {
		s.views = append(s.views, &view{o, p.Select(runsAt(p.Ensemble, o.Scale))})
	}
	return s
}
