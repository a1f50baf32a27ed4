package choose

import (
	"context"

	"github.com/concord/concord/internal/core/parallel"
	"github.com/concord/concord/internal/method/consensus"
	"github.com/concord/concord/internal/num/score"
)

// Choice is what it takes to repeat a verdict.
type Choice struct {
	Method string
	K      int
	Asked  int // the K of the problem
	// Valleys is the number of groups that valleys part, if that was measured.
	Valleys int
	// Divided says that K is above Valleys because small clusters were divided.
	Divided bool
	// ByCuts says that K was chosen among the cuts of a consensus tree, which had the Borders of so many groups.
	ByCuts  bool
	Borders int
	// Candidate is the method of the runs' best candidate, and Scale is its scale.
	Candidate string
	Scale     Scale
}

// Agree repeats the choice on two halves of the runs and of the partitions, and returns the ARI of the
// results, or nil if there is only one run. Where k was not given, each half chooses its own.
func (c Choice) Agree(ctx context.Context, p consensus.Problem, all *Partitions) (*float64, error) {
	p.K = c.K
	return agreement(ctx, p, c.repeater(ctx, p, all))
}

// Repeat returns the clusters of half i, which is 0 or 1. Two of them and Compare are Agree in pieces.
func (c Choice) Repeat(ctx context.Context, p consensus.Problem, all *Partitions, i int) ([]int32, error) {
	p.K = c.K
	return repeatOnHalf(p, i, c.repeater(ctx, p, all))
}

// repeater returns the clusters that half i of the runs gives.
type repeater func(half consensus.Problem, runs []int, i int) ([]int32, error)

func (c Choice) repeater(ctx context.Context, p consensus.Problem, all *Partitions) repeater {
	var j *scorer
	c.ByCuts = c.ByCuts && c.Asked == 0
	if c.ByCuts {
		j = newScorer(all)
	}
	return func(half consensus.Problem, _ []int, i int) ([]int32, error) {
		if c.Asked > 0 && c.Method == Communities {
			if labels, err := cutAt(ctx, p, all.half(i), c.K); labels != nil || err != nil {
				return labels, err
			}
		}
		labels, k, err := c.repeatCandidate(ctx, half)
		if err != nil || !c.ByCuts {
			return labels, err
		}
		own := all.half(i)
		tree, ranked, err := rankCuts(ctx, p, own, j.by(own), labels, k)
		if len(ranked) == 0 {
			return labels, err
		}
		return tree.labels(ranked[0].K), nil
	}
}

// repeatCandidate returns the clusters that the best candidate makes of some runs, and their number.
func (c Choice) repeatCandidate(ctx context.Context, p consensus.Problem) (labels []int32, k int, err error) {
	if c.ByCuts && c.Borders == 1 {
		return make([]int32, p.Items()), 1, nil
	}
	method := c.Candidate
	p.K = c.Asked
	if p.K == 0 {
		method = Valley // to count by
	}
	tree, err := newScaleTree(ctx, p, roughLeaves(p), c.Scale, method)
	if err != nil {
		return nil, 0, err
	}
	k = c.Asked
	if k == 0 {
		own := Verdict{Counts: rankCounts([]ScaleTree{tree})}
		k = c.Valleys
		if own.Behind(k) > dissent {
			k = own.Counts[0].K
		}
	}
	f := newCandidateSet(p, tree)
	return f.partition(f.scales[0], k, c.Candidate), k, nil
}

// agreement returns the ARI between the results of two halves of the runs.
func agreement(ctx context.Context, p consensus.Problem, repeat repeater) (*float64, error) {
	var halves [2][]int32
	err := parallel.Try(ctx, len(halves), func(i int) (err error) {
		halves[i], err = repeatOnHalf(p, i, repeat)
		return err
	})
	if err != nil {
		return nil, err
	}
	return Compare(halves, p.Weights), nil
}

// repeatOnHalf assigns the runs to the halves alternately, in order of their numbers
// of clusters, so that both span every scale. It returns nil if there is only one run.
func repeatOnHalf(p consensus.Problem, i int, repeat repeater) ([]int32, error) {
	if p.Runs() < 2 {
		return nil, nil
	}
	if p.K == 1 {
		return make([]int32, p.Items()), nil
	}
	var runs []int
	for rank, run := range p.ByClusters() {
		if rank%2 == i {
			runs = append(runs, run)
		}
	}
	p.Ensemble = p.Select(runs)
	return repeat(p, runs, i)
}

// Compare returns the agreement of two halves' clusters, or nil if they have none.
func Compare(halves [2][]int32, weights []float64) *float64 {
	if halves[0] == nil {
		return nil
	}
	return new(score.ARI(halves[0], halves[1], weights))
}
