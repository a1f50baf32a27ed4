package consensus

import (
	"context"

	"github.com/concord/concord/internal/partition"
)

// cspa splits the co-association graph into parts of equal weight, cutting as
// little co-association as it can (Strehl and Ghosh 2002). Each base cluster
// stands for its clique, so the graph is never made.
func cspa(ctx context.Context, p Problem) (Partition, error) {
	return p.splitItems(ctx, partition.Pairs)
}

// hgpa splits the items into parts of equal weight that break the base clusters
// into as few pieces as it can (Strehl and Ghosh 2002).
func hgpa(ctx context.Context, p Problem) (Partition, error) {
	return p.splitItems(ctx, partition.Spans)
}

func (p Problem) splitItems(ctx context.Context, cost partition.Cost) (Partition, error) {
	members := p.Members()
	nets := partition.Lists{Ends: members.Starts[1:], Links: make([]partition.Link, len(members.Items))}
	mean := sum(p.Weights) / float64(p.Items())
	weights := make([]float64, p.Items())
	for i, weight := range p.Weights {
		weights[i] = max(weight/mean, 1e-12) // so that products of two are within float32
	}
	for at, item := range members.Items {
		nets.Links[at] = partition.Link{To: item, Weight: float32(weights[item])}
	}
	labels, err := p.split(ctx, partition.NewHypergraph(weights, nets, cost), p.K)
	return Partition{Labels: labels}, err
}

func (p Problem) split(ctx context.Context, network partition.Network, k int) ([]int32, error) {
	o := partition.Options{K: k, Imbalance: 0.05, Seed: p.Seed}
	if p.Balance != nil {
		o.Imbalance = *p.Balance
	}
	return partition.Split(ctx, network, o)
}
