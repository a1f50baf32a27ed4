// Package choose answers, without labels, what consensus clustering leaves open: whether there are clusters,
// how many, by which method, and whether there were enough runs.
//
// A decision tests for structure (structure.go), makes clusters from the runs and the valleys in the density
// (candidates.go), lets the communities of the neighbour graph divide or regroup them where valleys cannot
// tell (communities.go), and nests other levels around the result (levels.go).
package choose

import (
	"context"
	"slices"

	"github.com/concord/concord/internal/core/parallel"
	"github.com/concord/concord/internal/method/consensus"
	"github.com/concord/concord/internal/method/model"
)

// The methods of this package. Auto tries the others.
const (
	Auto        = "auto"
	Communities = "communities"
	Valley      = "valley"
	Mixture     = "mixture"
	// Average is also a consensus method, and means that one when it is asked for.
	Average = "average"
)

// Methods returns the names of this package's methods.
func Methods() []string { return []string{Auto, Communities, Valley, Mixture} }

// IsOwn reports whether a method is one of this package's, which need an ensemble without gaps.
func IsOwn(method string) bool { return slices.Contains(Methods(), method) }

// Options says what Decide is to do.
type Options struct {
	// Method is one that IsOwn, best with runs that span a NewBaseRange, or the name of a consensus method.
	Method string
	// Leaves is the most groups that a tree of the runs starts from.
	Leaves int
	// Nulls is the references that the test draws; 0 turns it off.
	Nulls int
	// Agreement and Levels ask for those parts of the verdict.
	Agreement, Levels bool
	// KeepValleys chooses no level that joins groups with a clear valley between them.
	KeepValleys bool
}

// Verdict is a consensus, and how it was chosen.
type Verdict struct {
	*consensus.Result
	Choice
	// Runs are those that the votes are made of; nil for all.
	Runs []int
	// Candidates are ranked, if there was a choice of method or scale.
	Candidates []Candidate
	// Counts are ranked, if k was chosen or tested: by the valleys or, with ByCuts, as cuts of the consensus tree.
	Counts []Count
	// Structure is nil without a test.
	Structure *Structure
	// Levels are nested, coarse to fine. Finest has each item's cluster in the last.
	Levels []Level
	Finest []int32
	// Finer votes for the finest level, unless that is the result.
	Finer *model.Finer
	// Agreement is the ARI between the results of two halves of the runs.
	Agreement *float64
}

// Decide combines p, which has points, and chooses K if that is 0. Voters is p's
// ensemble, or the same with its gaps filled. It adds the parts that are missing.
func Decide(ctx context.Context, p consensus.Problem, voters *consensus.Ensemble, o Options, parts *Parts) (*Verdict, error) {
	d := newDecision(p, voters, o, parts)
	if IsOwn(o.Method) {
		return &d.Verdict, d.byOwnMethod(ctx)
	}
	return &d.Verdict, d.byName(ctx, p)
}

// Revote keeps the clusters and the levels, and takes their votes and confidences from the runs of p, which count from first.
func (v *Verdict) Revote(p consensus.Problem, first int) {
	v.Result = p.Conclude(consensus.Partition{Labels: v.Labels, Tree: v.Tree}, v.Groups)
	v.Runs = make([]int, p.Runs())
	for run := range v.Runs {
		v.Runs[run] = first + run
	}
	if v.Finer != nil {
		v.Finer.Votes = consensus.NewVotes(p.Members(), p.Weights, v.Finest, v.Finer.Votes.K)
	}
}

type decision struct {
	Verdict
	problem consensus.Problem // without gaps
	options Options
	parts   *Parts
	scorer  *scorer // made with the first use of the partitions
}

func newDecision(p consensus.Problem, voters *consensus.Ensemble, o Options, parts *Parts) *decision {
	d := &decision{problem: p, options: o, parts: parts}
	d.problem.Ensemble = voters
	d.Choice = Choice{Method: o.Method, K: p.K, Asked: p.K}
	return d
}

// test grades the structure, and counts the groups between valleys. Those are K unless it was asked for.
func (d *decision) test(ctx context.Context) error {
	if err := d.parts.complete(ctx, d.problem, d.options); err != nil {
		return err
	}
	trees := d.parts.scaleTrees()
	if len(trees) == 0 {
		return nil
	}
	d.Counts = rankCounts(trees)
	d.Valleys = d.Counts[0].K
	if floor := d.problem.MinSize; floor > 0 {
		d.Valleys = min(d.Valleys, groupsAbove(trees, floor))
	}
	if d.options.Nulls > 0 {
		d.Structure = new(grade(strongest(trees), *d.parts.Clusterability, lowDimensional(d.problem)))
	}
	if d.structureless() {
		d.Valleys = 1
	}
	if d.Asked == 0 {
		d.K = d.Valleys
	}
	return nil
}

func (d *decision) structureless() bool { return d.Structure != nil && d.Structure.Grade == None }

func (d *decision) byOwnMethod(ctx context.Context) (err error) {
	s := d.parts.Selection
	if s == nil {
		if s, err = d.selectClusters(ctx); err != nil {
			return err
		}
	}
	d.Choice, d.Runs, d.Candidates, d.Counts, d.Structure = s.Choice, s.Runs, s.Candidates, s.Counts, s.Structure
	p := d.problem
	p.K, p.Ensemble = d.K, p.Select(d.Runs)
	d.Result = p.Conclude(consensus.Partition{Labels: s.Labels, Tree: s.Tree}, consensus.Groups{Of: s.Of, Exact: s.Exact})
	if err := d.findLevels(ctx, p.Ensemble); err != nil {
		return err
	}
	if d.options.Agreement {
		d.Agreement, err = d.Agree(ctx, d.problem, d.parts.Partitions)
	}
	return err
}

// byName combines counted, which may have gaps, by a consensus method.
func (d *decision) byName(ctx context.Context, counted consensus.Problem) error {
	method, err := consensus.MethodNamed(d.Method)
	if err != nil {
		return err
	}
	voters := d.problem.Ensemble
	combine := func() (err error) {
		d.Result, err = consensus.Combine(ctx, counted, method, d.options.Leaves, voters)
		return err
	}
	agree := func() (err error) {
		d.Agreement, err = agreement(ctx, counted, func(half consensus.Problem, runs []int, _ int) ([]int32, error) {
			result, err := consensus.Combine(ctx, half, method, roughLeaves(half), voters.Select(runs))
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
	if d.Asked > 0 {
		jobs = append(jobs, func() error { return d.test(ctx) })
	} else if counted.K, err = d.chooseK(ctx); err != nil {
		return err
	}
	if err := parallel.Try(ctx, len(jobs), func(i int) error { return jobs[i]() }); err != nil {
		return err
	}
	return d.findLevels(ctx, voters)
}

// chooseK tests, and sets K for a method that does not choose among the levels.
func (d *decision) chooseK(ctx context.Context) (int, error) {
	if err := d.test(ctx); err != nil {
		return 0, err
	}
	labels, err := d.byCommunities(ctx, make([]int32, d.problem.Items()))
	if labels != nil {
		d.K = int(slices.Max(labels)) + 1
	}
	return d.K, err
}
