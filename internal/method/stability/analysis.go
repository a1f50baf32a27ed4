package stability

import (
	"cmp"
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/concord/concord/internal/core/parallel"
	"github.com/concord/concord/internal/method/base"
	"github.com/concord/concord/internal/method/consensus"
	"github.com/concord/concord/internal/num/distance"
	"github.com/concord/concord/internal/num/hierarchy"
	"github.com/concord/concord/internal/num/matrix"
)

// Analysis is what the runs for one k add up to.
type Analysis struct {
	Distribution
	// Ambiguity is that of the Distribution that counts only the runs which labelled both items, and no replicas.
	Ambiguity float64
	// Consensus, of each pair, and its Tree are empty if only a sample was fitted.
	Consensus distance.Matrix[float32]
	Tree      hierarchy.Tree
	Labels    []int32 // from 0: the tree cut into k
	// ItemConsensus is each item's mean consensus with the other members of each cluster, or 0 if there is none.
	ItemConsensus matrix.Dense[float32]
	// ClusterConsensus is the mean of its members' consensus with it.
	ClusterConsensus []float64
}

// Analyse works on every pair of the fitted items, whose ensemble is e. Any other
// item joins the cluster with which it has most consensus.
func (s Study) Analyse(ctx context.Context, e *consensus.Ensemble, items base.Items, k int) (*Analysis, error) {
	fitted, places := s.Fitted(items)
	a, err := s.analysePairs(ctx, e, fitted, k)
	if err != nil || places == nil {
		return a, err
	}
	runs, err := s.extend(ctx, e, fitted, matrix.Count(e.Runs()))
	if err != nil {
		return nil, err
	}
	n, votes := len(items.Weights), consensusVotes(e, fitted.Copies, a.Labels, k)
	labels, itemConsensus := make([]int32, n), matrix.New[float32](n, k)
	err = parallel.Spans(ctx, n, 256, func(lo, hi int) {
		given, count := runs.label(items.Points.Span(lo, hi)), votes.Counter()
		for i := lo; i < hi; i++ {
			labels[i] = count(itemConsensus.Row(i), given.Row(i-lo))
		}
	})
	for place, i := range places {
		labels[i] = a.Labels[place]
		copy(itemConsensus.Row(int(i)), a.ItemConsensus.Row(place))
	}
	a.Consensus, a.Tree, a.Labels, a.ItemConsensus = distance.Matrix[float32]{}, nil, labels, itemConsensus
	a.ClusterConsensus = a.clusterConsensus(items.Copies)
	return a, err
}

func (s Study) analysePairs(ctx context.Context, e *consensus.Ensemble, items base.Items, k int) (*Analysis, error) {
	points, err := items.Coordinates(ctx, base.FewLandmarks)
	if err != nil {
		return nil, err
	}
	n, copies := e.Items(), items.Copies
	a, distances := &Analysis{Consensus: distance.NewMatrix[float32](n)}, distance.NewMatrix[float32](n)
	a.Distribution, err = MeasurePairs(ctx, e, copies, func(i int, shares []float64) {
		near, far := a.Consensus.After(i)[:len(shares)], distances.After(i)[:len(shares)]
		for j, share := range shares {
			near[j] = float32(share)
			far[j] = 1 - near[j]
		}
	})
	if err != nil {
		return nil, err
	}
	if a.Tree, err = consensus.LinkDistances(ctx, distances, e.Weights, points, cmp.Or(s.FinalLinkage, hierarchy.Average)); err != nil {
		return nil, err
	}
	for i := 1; i < len(a.Tree); i++ { // so that sorting by height keeps the order of centroid and median merges
		a.Tree[i].Height = max(a.Tree[i].Height, a.Tree[i-1].Height)
	}
	a.Labels = a.Tree.Cut(k)
	a.ItemConsensus = a.itemConsensus(copies, k)
	a.ClusterConsensus, a.Ambiguity = a.clusterConsensus(copies), a.Distribution.Ambiguity()
	if rows, thinned := s.independentRows(items); thinned || !e.Pairwise && slices.Contains(e.Labels.Data, consensus.Missing) {
		pairwise := *e
		pairwise.Pairwise = true
		d, err := MeasurePairs(ctx, &pairwise, rows, func(int, []float64) {})
		if err != nil {
			return nil, err
		}
		a.Ambiguity = d.Ambiguity()
	}
	return a, nil
}

func (a *Analysis) itemConsensus(copies []float64, k int) matrix.Dense[float32] {
	n := len(a.Labels)
	totals, sizes, later := matrix.New[float64](k, n), make([]float64, k), make([]float64, k)
	for i, label := range a.Labels {
		shares, own := a.Consensus.After(i), copies[i]
		toOwn, others, clusters := totals.Row(int(label))[i+1:][:len(shares)], copies[i+1:][:len(shares)], a.Labels[i+1:][:len(shares)]
		clear(later)
		for j, share := range shares {
			if share > 0 {
				toOwn[j] += float64(own * float64(share))
				later[clusters[j]] += float64(others[j] * float64(share))
			}
		}
		later[label] += own - 1 // an item agrees with its copies
		for c, total := range later {
			totals.Row(c)[i] += total
		}
		sizes[label] += own
	}
	means := matrix.New[float32](n, k)
	for i, label := range a.Labels {
		for c, members := range sizes {
			if c == int(label) {
				members--
			}
			means.Row(i)[c] = float32(totals.Row(c)[i] / max(members, 1))
		}
	}
	return means
}

func (a *Analysis) clusterConsensus(copies []float64) []float64 {
	means, sizes := make([]float64, a.ItemConsensus.Cols), make([]float64, a.ItemConsensus.Cols)
	for i, label := range a.Labels {
		means[label] += float64(copies[i] * float64(a.ItemConsensus.Row(i)[label]))
		sizes[label] += copies[i]
	}
	floats.Div(means, sizes)
	return means
}
