package stability

import (
	"context"
	"slices"

	"github.com/concord/concord/internal/base"
	"github.com/concord/concord/internal/consensus"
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
	Tree      hierarchy.Tree // by average linkage; nil if it held only a sample
	Labels    []int32        // from 0: the tree cut into k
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
	a.Tree, a.Labels, a.ItemConsensus = nil, labels, itemConsensus
	a.ClusterConsensus = a.clusterConsensus(items.Copies)
	return a, nil
}

func analyseAll(ctx context.Context, e *consensus.Ensemble, points matrix.Dense[float32], copies []float64, k int) (_ *Analysis, err error) {
	a := &Analysis{ItemConsensus: matrix.New[float32](e.Items(), k)}
	if a.Tree, err = consensus.LinkDense(ctx, e, points, hierarchy.Average); err != nil {
		return nil, err
	}
	a.Labels = a.Tree.Cut(k)
	// Each pair adds to both of its items. Cluster by item keeps the second in one stream.
	byCluster, own, sizes := matrix.New[float64](k, e.Items()), make([]float64, k), make([]float64, k)
	a.Distribution, err = Survey(ctx, e, copies, func(i int, shares []float64) {
		later, labels, others := byCluster.Row(int(a.Labels[i]))[i+1:][:len(shares)], a.Labels[i+1:][:len(shares)], copies[i+1:][:len(shares)]
		clear(own)
		own[a.Labels[i]], sizes[a.Labels[i]] = copies[i]-1, sizes[a.Labels[i]]+copies[i]
		for j, share := range shares {
			if share > 0 {
				later[j] += float64(copies[i] * share)
				own[labels[j]] += float64(others[j] * share)
			}
		}
		for c, total := range own {
			byCluster.Row(c)[i] += total
		}
	})
	if err != nil {
		return nil, err
	}
	for i, label := range a.Labels {
		for c, members := range sizes {
			if c == int(label) {
				members--
			}
			a.ItemConsensus.Row(i)[c] = float32(byCluster.Row(c)[i] / max(members, 1))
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

// poll finds the consensus of further items with the clusters of a sample, without
// visiting pairs: the summed counts, over the summed divisors.
type poll struct {
	offsets            []int
	members            matrix.Dense[float32] // by base cluster and cluster
	labelled           matrix.Dense[float32] // by run and cluster: the members that count in a divisor
	pairwise           bool
	together, divisors []float32
}

func newPoll(e *consensus.Ensemble, copies []float64, labels []int32, k int) *poll {
	p := &poll{offsets: e.Offsets(), pairwise: e.Pairwise, labelled: matrix.New[float32](e.Runs(), k), together: make([]float32, k), divisors: make([]float32, k)}
	p.members = matrix.New[float32](p.offsets[e.Runs()], k)
	for i, cluster := range labels {
		for run, label := range e.Labels.Row(i) {
			if label != consensus.Missing {
				p.members.Row(p.offsets[run] + int(label))[cluster] += float32(copies[i])
			}
			if label != consensus.Missing || !e.Pairwise {
				p.labelled.Row(run)[cluster] += float32(copies[i])
			}
		}
	}
	return p
}

// ask sets dst to the consensus of an item with each cluster, and returns the first with most.
func (p *poll) ask(dst []float32, labels []uint16) (best int32) {
	together, divisors := p.together[:len(dst)], p.divisors[:len(dst)]
	clear(together)
	clear(divisors)
	for run, label := range labels {
		if label != consensus.Missing {
			for c, count := range p.members.Row(p.offsets[run] + int(label))[:len(dst)] {
				together[c] += count
			}
		}
		if label != consensus.Missing || !p.pairwise {
			for c, count := range p.labelled.Row(run)[:len(dst)] {
				divisors[c] += count
			}
		}
	}
	for c := range dst {
		if dst[c] = together[c] / max(divisors[c], 1); dst[c] > dst[best] {
			best = int32(c)
		}
	}
	return best
}
