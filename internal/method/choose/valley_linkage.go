package choose

import (
	"container/heap"
	"context"
	"math"

	"github.com/concord/concord/internal/method/valley"
	"github.com/concord/concord/internal/num/hierarchy"
)

// valleyLinkage is average linkage that crosses no valley while it has another merge to
// make, and then crosses the shallowest. A region is known by one of its pieces.
type valleyLinkage struct {
	density        *valley.Density
	lowDimensional bool
	items          float64
	regions        []*valley.Region // nil once merged away
	spanning       []bool           // the region spans a clear valley
	projected      float64
}

// merge takes over the edges, which connect all pieces. It sets the Tree, with
// ranks for heights, the Evidence against each merge in their order, and Thin.
func (t *ValleyTree) merge(ctx context.Context, density *valley.Density, graph *regionGraph, lowDimensional bool) error {
	l := &valleyLinkage{density: density, lowDimensional: lowDimensional, spanning: make([]bool, len(graph.rows))}
	for piece := range graph.rows {
		l.regions = append(l.regions, density.Region(piece))
		l.items += l.regions[piece].Size()
	}
	q := newQueue(graph, func(e *edge) float64 { return e.affinity / l.regions[e.a].Size() / l.regions[e.b].Size() })
	var edges []hierarchy.Edge
	allCertain := false // once even the shallowest valley is certain, so are all the rest
	for len(edges) < len(l.regions)-1 {
		if err := ctx.Err(); err != nil {
			return err
		}
		e := q.first()
		if !e.measured {
			e.measured = true
			if allCertain {
				e.evidence, e.barrier = certainEvidence, certainEvidence
			} else {
				e.evidence, e.barrier = l.measure(l.regions[e.a], l.regions[e.b])
			}
			if e.barrier > 0 {
				heap.Fix(q, 0)
				continue
			}
		}
		allCertain = e.barrier >= certainEvidence
		edges = append(edges, hierarchy.Edge{A: int(e.a), B: int(e.b), Height: float64(len(edges))})
		t.Evidence = append(t.Evidence, e.evidence)
		if e.evidence > clearEvidence {
			t.Thin += l.thinShare(e.a) + l.thinShare(e.b)
		}
		l.spanning[e.a] = l.spanning[e.a] || l.spanning[e.b] || e.evidence > clearEvidence
		l.regions[e.a], l.regions[e.b] = density.Join(l.regions[e.a], l.regions[e.b]), nil
		q.merge(e)
	}
	t.Tree = hierarchy.FromEdges(edges)
	return nil
}

// thinShare returns a region's share of the items if it is thin and spans no clear valley, and else 0.
func (l *valleyLinkage) thinShare(region int32) float64 {
	if l.spanning[region] || !l.density.Thin(l.regions[region]) {
		return 0
	}
	return l.regions[region].Size() / l.items
}

// measure returns the strongest of the saddle, isolation and dip evidence between two regions, and the barrier to
// their merge, which is 0 for none. Each is reduced in proportion to log(items / (2·the smaller region's size)), as a
// correction for multiple testing.
func (l *valleyLinkage) measure(a, b *valley.Region) (evidence, barrier float64) {
	d, small, large := l.density, a, b
	if small.Size() > large.Size() {
		small, large = large, small
	}
	logTests := math.Log(l.items / (2 * small.Size()))
	discounted := func(ratio float64) float64 { return dipFactor * (ratio - float64(dipDiscount*logTests)) }

	saddle := d.Saddle(a, b)
	evidence = max(saddle-float64(saddleDiscount*logTests), 0)
	if evidence > clearEvidence/3 && saddle < certainEvidence { // less is not worth a closer look
		evidence = max(min(evidence, saddle-d.ChanceGaps(small, large)), 0)
	}
	if saddle < certainEvidence && l.projected < dipsPerItem*l.items {
		if l.lowDimensional || small.Size() < isolatedShare*l.items {
			evidence = max(evidence, discounted(d.Isolation(small)))
		}
		if dip := discounted(d.Dip(a, b)); dip > evidence && (!d.Thin(small) || !d.Thin(large)) {
			evidence = dip
		}
		l.projected += a.Size() + b.Size()
	}
	evidence = min(evidence, certainEvidence)
	if saddle > weakSaddle || evidence > clearEvidence {
		barrier = min(max(saddle, evidence), certainEvidence)
	}
	return evidence, barrier
}
