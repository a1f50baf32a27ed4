package stability

import (
	"context"
	"slices"

	"github.com/concord/concord/internal/base"
	"github.com/concord/concord/internal/consensus"
	"github.com/concord/concord/internal/distance"
	"github.com/concord/concord/internal/hierarchy"
	"github.com/concord/concord/internal/matrix"
	"github.com/concord/concord/internal/random"
	"github.com/concord/concord/internal/resample"
)

// Analysis is what the runs for one k add up to.
type Analysis struct {
	Distribution
	// Ambiguity is that of the Distribution that counts only the runs which labelled both items.
	Ambiguity float64
	// Consensus, items × items, and its average-linkage Tree are empty if they held only a sample.
	Consensus matrix.Dense[float32]
	Tree      hierarchy.Tree
	Labels    []int32 // from 0: the tree cut into k
	// ItemConsensus is each item's mean consensus with the other members of each cluster, or 0 if there is none.
	ItemConsensus matrix.Dense[float32]
	// ClusterConsensus is the mean of its members' consensus with it.
	ClusterConsensus []float64
}

// Analyse works on every pair of at most limit items. Others join the cluster
// with which they have most consensus.
func Analyse(ctx context.Context, e *consensus.Ensemble, items base.Items, k, limit int, seed uint64) (*Analysis, error) {
	points, err := items.Sketch(ctx)
	if err != nil {
		return nil, err
	}
	if e.Items() <= limit {
		return analyseAll(ctx, e, points, items.Copies, k)
	}
	sample := resample.Features(e.Items(), float64(limit)/float64(e.Items()), random.New(seed, "pairs", 0))
	part := &consensus.Ensemble{Labels: e.Labels.Select(sample), Clusters: e.Clusters, Weights: matrix.Pick(e.Weights, sample), Pairwise: e.Pairwise}
	a, err := analyseAll(ctx, part, points.Select(sample), matrix.Pick(items.Copies, sample), k)
	if err != nil {
		return nil, err
	}
	polled := newPoll(part, matrix.Pick(items.Copies, sample), a.Labels, k)
	labels, itemConsensus := make([]int32, e.Items()), matrix.New[float32](e.Items(), k)
	for i := range labels {
		labels[i] = polled.ask(itemConsensus.Row(i), e.Labels.Row(i))
	}
	for place, i := range sample {
		labels[i] = a.Labels[place]
		copy(itemConsensus.Row(int(i)), a.ItemConsensus.Row(place))
	}
	a.Consensus, a.Tree, a.Labels, a.ItemConsensus = matrix.Dense[float32]{}, nil, labels, itemConsensus
	a.ClusterConsensus = a.clusterConsensus(items.Copies)
	return a, nil
}

func analyseAll(ctx context.Context, e *consensus.Ensemble, points matrix.Dense[float32], copies []float64, k int) (_ *Analysis, err error) {
	n := e.Items()
	a, distances := &Analysis{Consensus: matrix.New[float32](n, n), ItemConsensus: matrix.New[float32](n, k)}, distance.NewMatrix[float32](n)
	a.Distribution, err = Survey(ctx, e, copies, func(i int, shares []float64) {
		near, far := a.Consensus.Row(i)[i+1:][:len(shares)], distances.After(i)[:len(shares)]
		for j, share := range shares {
			near[j] = float32(share)
			far[j] = 1 - near[j]
		}
	})
	if err != nil {
		return nil, err
	}
	mirror(a.Consensus)
	if a.Tree, err = consensus.LinkDistances(ctx, distances, e.Weights, points, hierarchy.Average); err != nil {
		return nil, err
	}
	a.Labels = a.Tree.Cut(k)
	// The matrix is symmetric, so a cluster's rows add up to each item's total with it.
	totals, sizes := matrix.New[float64](k, n), make([]float64, k)
	for i, label := range a.Labels {
		total, own := totals.Row(int(label)), copies[i]
		for j, share := range a.Consensus.Row(i)[:len(total)] {
			total[j] += float64(own * float64(share))
		}
		sizes[label] += own
	}
	for i, label := range a.Labels {
		for c, members := range sizes {
			total := totals.Row(c)[i]
			if c == int(label) {
				total, members = total-1, members-1
			}
			a.ItemConsensus.Row(i)[c] = float32(total / max(members, 1))
		}
	}
	a.ClusterConsensus, a.Ambiguity = a.clusterConsensus(copies), a.Distribution.Ambiguity()
	if !e.Pairwise && slices.Contains(e.Labels.Data, consensus.Missing) {
		pairwise := *e
		pairwise.Pairwise = true
		d, err := Survey(ctx, &pairwise, copies, func(int, []float64) {})
		if err != nil {
			return nil, err
		}
		a.Ambiguity = d.Ambiguity()
	}
	return a, nil
}

// mirror completes a square from its upper triangle, with 1 on the diagonal.
func mirror(square matrix.Dense[float32]) {
	const band = 16 // values in a cache line
	n := square.Rows
	for lo := 0; lo < n; lo += band {
		for j := lo; j < n; j++ {
			row := square.Row(j)
			for i := lo; i < min(j, lo+band); i++ {
				row[i] = square.Data[i*n+j]
			}
			row[j] = 1
		}
	}
}

func (a *Analysis) clusterConsensus(copies []float64) []float64 {
	means, sizes := make([]float64, a.ItemConsensus.Cols), make([]float64, a.ItemConsensus.Cols)
	for i, label := range a.Labels {
		means[label] += float64(copies[i] * float64(a.ItemConsensus.Row(i)[label]))
		sizes[label] += copies[i]
	}
	for c := range means {
		means[c] /= sizes[c]
	}
	return means
}
