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
	// Nulls is the most references that the test draws; 0 turns it off.
	Nulls int
	// Agreement asks for that figure.
	Agreement bool
}

// Verdict is a consensus, and how it was chosen.
type Verdict struct {
	*consensus.Result
	Method string
	// Runs are those that the votes are made of; nil for all.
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
func Decide(ctx context.Context, p consensus.Problem, voters *consensus.Ensemble, o Options) (*Verdict, error) {
	d := &decision{Verdict: Verdict{Method: o.Method}, problem: p, voters: voters, options: o}
	if Surveys(o.Method) {
		return &d.Verdict, d.amongCandidates(ctx)
	}
	return &d.Verdict, d.byName(ctx)
}

type decision struct {
	Verdict
	problem consensus.Problem
	voters  *consensus.Ensemble
	options Options
}

// judge surveys the ensemble, ranks the numbers of clusters and tests. It sets the problem's K if that is 0.
func (d *decision) judge(ctx context.Context, leaves int, at ...scale) (*survey, error) {
	p := d.problem
	p.Ensemble = d.voters
	s, err := newSurvey(ctx, p, leaves, at...)
	if err != nil {
		return nil, err
	}
	d.Counts = s.counts()
	chosen := d.Counts[0].K
	if d.options.Nulls > 0 {
		chance, err := test(ctx, p, s.evidence(), d.options.Nulls)
		if err != nil {
			return nil, err
		}
		if d.PValue = &chance; chance >= Level {
			chosen = 1
		}
	}
	if p.K == 0 {
		d.problem.K = chosen
	}
	return s, nil
}

func (d *decision) amongCandidates(ctx context.Context) error {
	s, err := d.judge(ctx, d.options.Leaves, scales...)
	if err != nil {
		return err
	}
	p := d.problem
	if d.Candidates, err = s.candidates(ctx, p.K, d.Method); err != nil {
		return err
	}
	winner := d.Candidates[0]
	if v := winner.view; !v.groups.Exact && v.leaves < d.options.Leaves {
		if winner.view, err = newView(ctx, s.problem, d.options.Leaves, v.scale); err != nil {
			return err
		}
		winner.labels = s.partition(winner.view, p.K, winner.Method)
	}
	s.polish(winner.view, winner.labels, p.K, 16) // a long border takes a while to straighten
	d.Method, d.Runs = winner.Method, s.voters(winner, p.K)
	p.Ensemble = p.Select(d.Runs)
	d.Result = p.Conclude(consensus.Partition{Labels: winner.labels, Tree: winner.view.tree}, winner.view.groups)
	return d.agree(ctx, func(half consensus.Problem, _ []int) ([]int32, error) {
		again, err := newSurvey(ctx, half, rough(half), winner.view.scale)
		if err != nil {
			return nil, err
		}
		return again.partition(again.views[0], half.K, winner.Method), nil
	})
}

func (d *decision) byName(ctx context.Context) error {
	method, err := consensus.MethodNamed(d.Method)
	if err != nil {
		return err
	}
	judge := func() error {
		_, err := d.judge(ctx, rough(d.problem), whole)
		return err
	}
	combine := func() (err error) {
		d.Result, err = consensus.Combine(ctx, d.problem, method, d.options.Leaves, d.voters)
		return err
	}
	agree := func() error {
		return d.agree(ctx, func(half consensus.Problem, runs []int) ([]int32, error) {
			result, err := consensus.Combine(ctx, half, method, rough(half), d.voters.Select(runs))
			if err != nil {
				return nil, err
			}
			return result.Labels, nil
		})
	}
	jobs := []func() error{combine, agree}
	if d.problem.K == 0 {
		if err := judge(); err != nil {
			return err
		}
	} else if d.options.Nulls > 0 {
		jobs = append(jobs, judge)
	}
	return parallel.Try(ctx, len(jobs), func(i int) error { return jobs[i]() })
}

// agree repeats the result on two halves of the runs, if that is wanted. They are
// dealt out in order of size, so that both span every scale.
func (d *decision) agree(ctx context.Context, repeat func(half consensus.Problem, runs []int) ([]int32, error)) error {
	p := d.problem
	if !d.options.Agreement || p.Runs() < 2 {
		return nil
	}
	if p.K == 1 {
		d.Agreement = new(1.0)
		return nil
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
	if err == nil {
		d.Agreement = new(score.ARI(labels[0], labels[1], p.Weights))
	}
	return err
}
