package choose

import (
	"context"

	"github.com/concord/concord/internal/consensus"
	"github.com/concord/concord/internal/parallel"
)

// Level is the p-value under which structure counts as real.
const Level = 0.01

// Options says what Decide is to do.
type Options struct {
	// Method is one that Surveys, or the name of a consensus method. The former need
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
	// Choice has only a Method for the methods that survey nothing.
	Choice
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
func Surveys(method string) bool { return method == Auto || method == Valley || method == Mixture }

// Decide combines p, which has points, and chooses K if that is 0. Voters is p's
// ensemble, or the same with its gaps filled. A method that Surveys takes all of p's
// outlines, or makes them.
func Decide(ctx context.Context, p consensus.Problem, voters *consensus.Ensemble, o Options, made ...Outline) (_ *Verdict, err error) {
	d := &decision{problem: p, voters: voters, options: o}
	if d.Method = o.Method; !Surveys(o.Method) {
		return &d.Verdict, d.byName(ctx)
	}
	if len(made) == 0 {
		if made, err = outlines(ctx, p, o.Leaves); err != nil {
			return nil, err
		}
	}
	return &d.Verdict, d.amongCandidates(ctx, made)
}

type decision struct {
	Verdict
	problem consensus.Problem
	voters  *consensus.Ensemble
	options Options
}

// judge ranks the numbers of clusters and tests. It sets the problem's K if that is 0.
func (d *decision) judge(ctx context.Context, outlines ...Outline) error {
	d.Counts = rankCounts(outlines)
	chosen := d.Counts[0].K
	if d.options.Nulls > 0 {
		chance, err := test(ctx, d.problem, surest(outlines), d.options.Nulls)
		if err != nil {
			return err
		}
		if d.PValue = &chance; chance >= Level {
			chosen = 1
		}
	}
	if d.problem.K == 0 {
		d.problem.K = chosen
	}
	return nil
}

func (d *decision) amongCandidates(ctx context.Context, outlines []Outline) (err error) {
	s := newSurvey(d.problem, outlines...)
	if err := d.judge(ctx, outlines...); err != nil {
		return err
	}
	p := d.problem
	if d.Candidates, err = s.candidates(ctx, p.K, d.Counts[0].K, d.Method); err != nil {
		return err
	}
	winner := d.Candidates[0]
	if v := winner.view; !v.Exact && v.Leaves < d.options.Leaves {
		finer, err := outlineFor(ctx, s.problem, d.options.Leaves, v.Scale, winner.Method)
		if err != nil {
			return err
		}
		winner.view = &view{finer, v.ensemble}
		winner.labels = s.partition(winner.view, p.K, winner.Method)
	}
	v := winner.view
	s.polish(v, winner.labels, p.K, 16) // a long border takes a while to straighten
	d.Choice, d.Runs = Choice{winner.Method, p.K, v.Scale}, s.voters(winner, p.K)
	p.Ensemble = p.Select(d.Runs)
	d.Result = p.Conclude(consensus.Partition{Labels: winner.labels, Tree: v.Tree}, consensus.Groups{Of: v.Of, Exact: v.Exact})
	if d.options.Agreement {
		d.Agreement, err = d.Agree(ctx, d.problem)
	}
	return err
}

func (d *decision) byName(ctx context.Context) error {
	method, err := consensus.MethodNamed(d.Method)
	if err != nil {
		return err
	}
	judge := func() error {
		p := d.problem
		p.Ensemble = d.voters
		outline, err := outlineFor(ctx, p, rough(p), whole, Valley)
		if err != nil {
			return err
		}
		return d.judge(ctx, outline)
	}
	combine := func() (err error) {
		d.Result, err = consensus.Combine(ctx, d.problem, method, d.options.Leaves, d.voters)
		return err
	}
	agree := func() (err error) {
		d.Agreement, err = agreement(ctx, d.problem, func(half consensus.Problem, runs []int) ([]int32, error) {
			result, err := consensus.Combine(ctx, half, method, rough(half), d.voters.Select(runs))
			if err != nil {
				return nil, err
			}
			return result.Labels, nil
		})
		return err
	}
	jobs := []func() error{combine}
	if d.options.Agreement {
		jobs = append(jobs, agree)
	}
	if d.problem.K == 0 {
		if err := judge(); err != nil {
			return err
		}
	} else if d.options.Nulls > 0 {
		jobs = append(jobs, judge)
	}
	return parallel.Try(ctx, len(jobs), func(i int) error { return jobs[i]() })
}
