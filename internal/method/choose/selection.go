package choose

import (
	"context"
	"slices"

	"github.com/concord/concord/internal/method/consensus"
	"github.com/concord/concord/internal/num/hierarchy"
)

// Selection is the clusters that one of this package's methods has chosen, before the runs have voted on them.
// Its fields are those of a Verdict, and of the winner's ScaleTree.
type Selection struct {
	Choice
	Runs       []int
	Candidates []Candidate
	Counts     []Count
	Structure  *Structure
	Labels     []int32
	Tree       hierarchy.Tree
	Of         []int32
	Exact      bool
}

// Select is the first half of Decide, for a method that IsOwn. The second needs only the Selection and the Partitions.
func Select(ctx context.Context, p consensus.Problem, voters *consensus.Ensemble, o Options, parts *Parts) (*Selection, error) {
	return newDecision(p, voters, o, parts).selectClusters(ctx)
}

func (d *decision) selectClusters(ctx context.Context) (_ *Selection, err error) {
	if d.Method == Auto || d.Method == Communities {
		err = d.test(ctx)
	} else if _, err = d.chooseK(ctx); d.ByCuts {
		d.Asked = d.K // the method takes only the number from the communities, as if it had been given
	}
	if err != nil {
		return nil, err
	}
	candidateSet := newCandidateSet(d.problem, d.parts.scaleTrees()...)
	if d.Candidates, err = candidateSet.candidates(ctx, d.K, d.Counts[0].K, d.options.Method); err != nil {
		return nil, err
	}
	winner, err := candidateSet.completed(ctx, d.Candidates[0], d.K, d.options.Leaves)
	if err != nil {
		return nil, err
	}
	d.Method, d.Candidate, d.Scale = winner.Method, winner.Method, winner.scale.Scale
	labels, err := d.byCommunities(ctx, winner.labels)
	if err != nil {
		return nil, err
	}
	if labels != nil {
		d.Method, d.K, winner.labels = Communities, int(slices.Max(labels))+1, labels
	} else if d.mayHideSmallClusters() {
		if d.K, err = splitApart(ctx, d.problem, winner.labels, d.K); err != nil {
			return nil, err
		}
		d.Divided = d.K > d.Valleys
	}

	return &Selection{
		Choice: d.Choice, Runs: candidateSet.voters(winner, d.K), Candidates: d.Candidates, Counts: d.Counts, Structure: d.Structure,
		Labels: winner.labels, Tree: winner.scale.Tree, Of: winner.scale.Of, Exact: winner.scale.Exact,
	}, nil
}
