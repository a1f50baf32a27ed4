package choose

import (
	"context"

	"github.com/concord/concord/internal/consensus"
	"github.com/concord/concord/internal/parallel"
	"github.com/concord/concord/internal/score"
)

// Level is the p-value under which structure counts as real.
const Level = 0.01

// Options says what Decide is to do.
type Options struct {
	// Method is Auto, Valley, or the name of a consensus method. The first two need
	// an ensemble without gaps, best one that spans a NewLadder.
	Method string
	// Leaves is the most groups that a tree starts from.
	Leaves int
	// References holds the results of Reference. Without any there is no test.
	References []float64
	// Agreement asks for that figure.
	Agreement bool
}

// Verdict is a consensus, and how it was chosen.
type Verdict struct {
	*consensus.Result
	Method string
	// Runs are those that the tree and the votes are made of; nil for all.
	Runs []int
	// Candidates are ranked, if there was a choice of method or scale.
	Candidates []Candidate
	// Counts are ranked, if k was chosen or tested.
	Counts []Count
	// PValue is the chance of as clear a valley in structureless data.
	PValue *float64
	// Agreement is the ARI between the results of two halves of the runs.
	Agreement *float64
}

// Surveys reports whether a method is one of the survey's own.
func Surveys(method string) bool { return method == Auto || method == Valley }

// Decide combines p, which has points, and chooses K if that is 0. Voters is p's
// ensemble, or the same with its gaps filled.
func Decide(ctx context.Context, p consensus.Problem, voters *consensus.Ensemble, o Options) (v *Verdict, err error) {
	v = &Verdict{Method: o.Method}
	var s *survey
	if Surveys(o.Method) || p.K == 0 || len(o.References) > 0 {
		whole, leaves := p, roughLeaves
		if whole.Ensemble = voters; Surveys(o.Method) {
			leaves = o.Leaves
		}
		if s, err = newSurvey(ctx, whole, leaves, scales...); err != nil {
			return nil, err
		}
		if chosen := v.judge(s, o.References); p.K == 0 {
			p.K = chosen
		}
	}
	var repeat func(half []int) ([]int32, error)
	if Surveys(o.Method) {
		repeat, err = v.pick(ctx, s, p)
	} else {
		repeat, err = v.combine(ctx, p, voters, o.Leaves)
	}
	if err != nil || !o.Agreement || p.Runs() < 2 {
		return v, err
	}
	v.Agreement, err = agreement(ctx, p, repeat)
	return v, err
}

// judge ranks the numbers of clusters, tests, and returns the number to use.
func (v *Verdict) judge(s *survey, references []float64) int {
	if v.Counts = s.counts(); len(references) > 0 {
		if v.PValue = new(pValue(s.evidence(), references)); *v.PValue >= Level {
			return 1
		}
	}
	return v.Counts[0].K
}

// pick takes the best candidate, and returns a way to build the same from other runs.
func (v *Verdict) pick(ctx context.Context, s *survey, p consensus.Problem) (repeat func([]int) ([]int32, error), err error) {
	if v.Candidates, err = s.candidates(ctx, p.K, v.Method); err != nil {
		return nil, err
	}
	winner, own := v.Candidates[0], p
	own.Ensemble, v.Method, v.Runs = winner.view.ensemble, winner.Method, winner.view.runs
	v.Result = own.Conclude(consensus.Partition{Labels: winner.labels, Tree: winner.view.tree}, winner.view.groups)
	return func(runs []int) ([]int32, error) {
		half := p
		half.Ensemble = p.Select(runs)
		again, err := newSurvey(ctx, half, max(roughLeaves, 8*p.K), winner.view.scale)
		if err != nil {
			return nil, err
		}
		return again.partition(again.views[0], p.K, winner.Method), nil
	}, nil
}

// combine is pick for a method that was named.
func (v *Verdict) combine(ctx context.Context, p consensus.Problem, voters *consensus.Ensemble, leaves int) (repeat func([]int) ([]int32, error), err error) {
	method, err := consensus.MethodNamed(v.Method)
	if err != nil {
		return nil, err
	}
	v.Result, err = consensus.Combine(ctx, p, method, leaves, voters)
	return func(runs []int) ([]int32, error) {
		half := p
		half.Ensemble = p.Select(runs)
		result, err := consensus.Combine(ctx, half, method, max(roughLeaves, 8*p.K), voters.Select(runs))
		if err != nil {
			return nil, err
		}
		return result.Labels, nil
	}, err
}

// agreement deals the runs out in order of size, so that both halves span every scale.
func agreement(ctx context.Context, p consensus.Problem, repeat func(runs []int) ([]int32, error)) (*float64, error) {
	if p.K == 1 {
		return new(1.0), nil
	}
	var halves [2][]int
	for rank, run := range p.ByClusters() {
		halves[rank%2] = append(halves[rank%2], run)
	}
	var labels [2][]int32
	if err := parallel.Try(ctx, 2, func(i int) (err error) {
		labels[i], err = repeat(halves[i])
		return err
	}); err != nil {
		return nil, err
	}
	return new(score.ARI(labels[0], labels[1], p.Weights)), nil
}
