package consensus

import (
	"context"
	"math"
	"slices"

	"github.com/concord/concord/internal/method/partition"
	"github.com/concord/concord/internal/num/matrix"
	"github.com/concord/concord/internal/num/score"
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

// splitItems lets an item that fills over a quarter of a part enter in pieces, or else the balance
// could be met only by mixing clusters. It then goes where most of its pieces went.
func (p Problem) splitItems(ctx context.Context, cost partition.Cost) (Partition, error) {
	weights := partition.Capped(p.Weights, p.K)
	labels, err := p.splitPieces(ctx, cost, weights, matrix.Sum(weights)/float64(4*p.K))
	if err == nil && len(slices.Compact(slices.Sorted(slices.Values(labels)))) < p.K {
		labels, err = p.splitPieces(ctx, cost, weights, math.Inf(1))
	}
	return Partition{Labels: labels}, err
}

// splitPieces cuts each item that outweighs heavy into pieces, none lighter than the lightest item.
func (p Problem) splitPieces(ctx context.Context, cost partition.Cost, weights []float64, heavy float64) ([]int32, error) {
	var owners []int32
	var shares []float64
	unit, size := matrix.Sum(weights)/float64(p.Items()), max(slices.Min(weights), heavy/8)
	for i, weight := range weights {
		pieces := 1
		if weight > heavy {
			pieces = int(weight / size)
		}
		for range pieces {
			owners, shares = append(owners, int32(i)), append(shares, weight/float64(pieces)/unit)
		}
	}
	members := p.rows(owners).Members()
	nets := partition.Lists{Ends: members.Starts[1:], Links: make([]partition.Link, len(members.Items))}
	for at, piece := range members.Items {
		nets.Links[at] = partition.Link{To: piece, Weight: float32(max(shares[piece], 1e-12))} // products stay within float32
	}
	parts, err := p.split(ctx, partition.NewHypergraph(shares, nets, cost), p.K)
	if err != nil {
		return nil, err
	}
	labels, most := make([]int32, p.Items()), make([]float64, p.Items())
	for _, cell := range score.Cross(owners, parts, nil).Cells {
		if cell.Count > most[cell.Row] {
			labels[cell.Row], most[cell.Row] = cell.Col, cell.Count
		}
	}
	return labels, nil
}

func (p Problem) split(ctx context.Context, network partition.Network, k int) ([]int32, error) {
	o := partition.Options{K: k, Imbalance: 0.05, Seed: p.Seed}
	if p.Balance != nil {
		o.Imbalance = *p.Balance
	}
	return partition.Split(ctx, network, o)
}
