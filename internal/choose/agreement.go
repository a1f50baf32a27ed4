package choose

import (
	"context"

	"github.com/concord/concord/internal/consensus"
	"github.com/concord/concord/internal/parallel"
	"github.com/concord/concord/internal/score"
)

// Choice is what it takes to repeat the verdict of a survey.
type Choice struct {
	Method string
	K      int
	Scale  Scale
}

// Agree repeats the choice on two halves of the runs, and returns the ARI
// of the results, or nil if there is only one run.
func (c Choice) Agree(ctx context.Context, p consensus.Problem) (*float64, error) {
	p.K = c.K
	return agreement(ctx, p, func(half consensus.Problem, _ []int) ([]int32, error) {
		again, err := outlineFor(ctx, half, rough(half), c.Scale, c.Method)
		if err != nil {
			return nil, err
		}
		s := newSurvey(half, again)
		return s.partition(s.views[0], c.K, c.Method), nil
	})
}

// agreement deals the runs out in order of size, so that both halves span every scale.
func agreement(ctx context.Context, p consensus.Problem, repeat func(half consensus.Problem, runs []int) ([]int32, error)) (*float64, error) {
	if p.Runs() < 2 {
		return nil, nil
	}
	if p.K == 1 {
		return new(1.0), nil
	}
	var halves [2][]int
	for rank, run := range p.ByClusters() {
		halves[rank%2] = append(halves[rank%2], run)
	}
	var labels [2][]int32
	err := parallel.Try(ctx, 2, func(i int) (err error) {
		half := p
		half.Ensemble = p.Select(halves[i])
		labels[i], err = repeat(half, halves[i])
		return err
	})
	if err != nil {
		return nil, err
	}
	return new(score.ARI(labels[0], labels[1], p.Weights)), nil
}
