package consensus

import (
	"context"
	"slices"

	"github.com/concord/concord/internal/method/partition"
)

// mcla splits the base clusters, not the items, into k meta-clusters with equal
// numbers of them (Strehl and Ghosh 2002). An item's association with a meta-cluster
// is the share of its base clusters that hold the item. The item joins the
// strongest, and its confidence is that one's share of its associations. Some
// meta-clusters may win no item.
func mcla(ctx context.Context, p Problem) (Partition, error) {
	graph, vertexOf, err := metaGraph(ctx, p.Ensemble)
	if err != nil {
		return Partition{}, err
	}
	meta, err := p.split(ctx, graph, min(p.K, len(graph.Weights)))
	if err != nil {
		return Partition{}, err
	}
	sizes := make([]float32, p.K)
	for _, m := range meta {
		sizes[m]++
	}
	votes := &Votes{K: p.K, Starts: []int32{0}}
	for _, vertex := range vertexOf {
		if vertex >= 0 {
			votes.Clusters, votes.Shares = append(votes.Clusters, meta[vertex]), append(votes.Shares, 1/sizes[meta[vertex]])
		}
		votes.Starts = append(votes.Starts, int32(len(votes.Clusters)))
	}
	result := Partition{Labels: make([]int32, p.Items()), Confidences: make([]float32, p.Items())}
	ballot, offsets := votes.Ballot(), p.Offsets()
	for i := range result.Labels {
		ballot.Count(p.Labels.Row(i), offsets)
		result.Labels[i], _ = ballot.Winner()
		if result.Labels[i] != Aside {
			var all float32
			for _, m := range ballot.named {
				all += ballot.totals[m]
			}
			result.Confidences[i] = ballot.totals[result.Labels[i]] / all
		}
	}
	return result, nil
}

// metaGraph has a vertex for each base cluster with members, and −1 in vertexOf
// for the others. An edge weighs the Jaccard index |a ∩ b| / |a ∪ b|.
//
// In a large graph, an edge of weight w below a threshold t is kept with chance
// w/t and then weighs t, which leaves the expected weight of every cut as it was.
func metaGraph(ctx context.Context, e *Ensemble) (graph *partition.Graph, vertexOf []int32, err error) {
	const maxLinks, minPerVertex = 1 << 21, 16
	o, graph := newOverlaps(e), &partition.Graph{}
	vertexOf, sizes := slices.Repeat([]int32{-1}, o.members.Len()), make([]float64, o.members.Len())
	for base := range sizes {
		for _, item := range o.members.Of(base) {
			sizes[base] += e.Weights[item]
		}
		if sizes[base] > 0 {
			vertexOf[base], graph.Weights = int32(len(graph.Weights)), append(graph.Weights, 1)
		}
	}
	threshold := 0.0
	if n := float64(len(graph.Weights)); n*n > maxLinks { // the edges to one run weigh at most 1 in all
		threshold = o.share * float64(e.Runs()) / max(maxLinks/n, minPerVertex)
	}
	byRun := make([]partition.Lists, e.Runs())
	err = o.each(ctx, func(run, base, _ int, found []overlap) {
		edges := &byRun[run]
		for _, f := range found {
			jaccard := f.weight / (sizes[base] + sizes[f.base] - f.weight)
			if jaccard >= threshold*pairDraw(base+e.Runs(), int(f.base)+e.Runs()) { // not the draws of the runs
				edges.Links = append(edges.Links, partition.Link{To: vertexOf[f.base], Weight: float32(max(jaccard, threshold, 1e-30))})
			}
		}
		if vertexOf[base] >= 0 {
			edges.Close()
		}
	})
	for _, edges := range byRun {
		for _, end := range edges.Ends {
			graph.Edges.Ends = append(graph.Edges.Ends, len(graph.Edges.Links)+end)
		}
		graph.Edges.Links = append(graph.Edges.Links, edges.Links...)
	}
	return graph, vertexOf, err
}
