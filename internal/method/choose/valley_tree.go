package choose

import (
	"context"
	"math"
	"slices"

	"github.com/concord/concord/internal/core/random"
	"github.com/concord/concord/internal/method/consensus"
	"github.com/concord/concord/internal/method/reference"
	"github.com/concord/concord/internal/method/valley"
	"github.com/concord/concord/internal/num/hierarchy"
	"github.com/concord/concord/internal/num/matrix"
	"github.com/concord/concord/internal/num/numbering"
)

// ValleyTree is a tree of small groups of items, called pieces, in which merges across a density valley come last.
type ValleyTree struct {
	Of       []int32   // each item's piece, or consensus.Aside
	Weights  []float64 // by piece
	Tree     hierarchy.Tree
	Evidence []float64 // for the splits from the top: the first makes two clusters
	Thin     float64   // the share of the items whose groups between clear valleys are no thicker than a sheet
}

// newValleyTree cuts tree, whose leaves are p's items, into at most the given pieces.
func newValleyTree(p consensus.Problem, tree hierarchy.Tree, most int) *ValleyTree {
	n := p.Items()
	if n < 2 {
		return &ValleyTree{Of: []int32{0}, Weights: p.Weights}
	}
	count := min(most, n/3, max(minPieces, int(4*math.Sqrt(float64(n))), 4*p.K))
	count = min(n, max(count, 2, 2*p.K))
	t := &ValleyTree{Weights: make([]float64, count)}
	t.Of = consensus.Cut(tree, slices.Repeat([]float64{1}, n), count, consensus.Floor(float64(n), count), nil)
	for item, piece := range t.Of {
		if piece != consensus.Aside {
			t.Weights[piece] += p.Weights[item]
		}
	}
	return t
}

// link makes the pieces' Tree and its Evidence.
func (t *ValleyTree) link(ctx context.Context, p consensus.Problem, tree hierarchy.Tree) error {
	if len(t.Weights) < 2 {
		return nil
	}
	rows := observations(p)
	points := p.Points
	if len(rows) > points.Rows {
		points = points.Select(rows)
	}
	points = reference.Dither(points, random.New(p.Seed, "dither", 0))
	density, err := valley.NewDensity(ctx, points, numbering.Group(matrix.Pick(t.Of, rows), len(t.Weights)))
	if err != nil {
		return err
	}
	err = t.merge(ctx, density, t.regionGraph(p.Ensemble, tree), lowDimensional(p))
	// In many dimensions a union of clusters shows little of the valleys around it. But when
	// one valley was crossed, all that were left had been measured, and were at least as deep.
	for i := 1; i < len(t.Evidence) && !lowDimensional(p); i++ {
		t.Evidence[i] = max(t.Evidence[i], t.Evidence[i-1])
	}
	slices.Reverse(t.Evidence)
	return err
}

// regionGraph returns the pieces' affinities. To connect the graph, each merge of tree that joins two pieces adds a
// tiny affinity, between 2⁻³⁰⁰ and 2⁻⁹⁰⁰, which is smaller for a later merge.
func (t *ValleyTree) regionGraph(e *consensus.Ensemble, tree hierarchy.Tree) *regionGraph {
	g := affinities(e, numbering.Group(t.Of, len(t.Weights)))
	within, joined := slices.Clone(t.Of), 0 // some piece under each node
	for _, merge := range tree {
		a, b := within[merge.Left], within[merge.Right]
		within = append(within, max(a, b))
		if a != b && min(a, b) != consensus.Aside {
			joined++
			g.focus(a, func() { g.between(a, b).affinity += math.Ldexp(1, -300-600*joined/len(g.rows)) })
		}
	}
	return g
}

// split returns the evidence for the split that makes k clusters, from 2.
func (t *ValleyTree) split(k int) float64 {
	if k-2 >= len(t.Evidence) {
		return 0
	}
	return t.Evidence[k-2]
}

// cut returns p.K clusters of the items, with some set Aside. The default floor
// spares a branch whose valley is clear, and stands out from those left inside the clusters.
func (t *ValleyTree) cut(p consensus.Problem) []int32 {
	exempt, needed := make([]bool, t.Tree.Root()+1), max(clearEvidence, min(2*t.split(p.K+1), certainEvidence/2))
	for i, merge := range t.Tree {
		if p.MinSize == 0 && t.split(len(t.Tree)+1-i) > needed {
			exempt[merge.Left], exempt[merge.Right] = true, true
		}
	}
	return t.spread(consensus.Cut(t.Tree, t.Weights, p.K, p.Floor(), exempt))
}

// spread gives each item the cluster of its piece.
func (t *ValleyTree) spread(clusters []int32) []int32 {
	labels := slices.Clone(t.Of)
	for item, piece := range labels {
		if piece != consensus.Aside {
			labels[item] = clusters[piece]
		}
	}
	return labels
}
