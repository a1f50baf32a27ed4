package choose

import (
	"container/heap"
	"context"
	"math"

	"github.com/concord/concord/internal/hierarchy"
	"github.com/concord/concord/internal/valley"
)

// Evidence of a valley is a log-likelihood ratio, less what luck would give.
const (
	// clearEvidence is what the best of a structureless set's valleys seldom reaches.
	clearEvidence = 1.5
	// certain evidence is not told apart any further.
	certain = 30.0
	// negligible evidence is not worth a closer look.
	negligible = 0.5
	// hint of a pass is enough to put a merge off.
	hint = 1.7
)

// dipsPerItem bounds the points that all of a climb's dips project.
const dipsPerItem = 2000

// climb is average linkage that crosses no valley while it has another merge to
// make, and then crosses the shallowest. A region is known by one of its pieces.
type climb struct {
	landscape *valley.Landscape
	items     float64
	regions   []*valley.Region // nil once merged away
	projected float64
}

// climb takes over the borders, which connect all pieces. It sets the terrain's Tree, with
// ranks for heights, the Evidence against each merge in their order, and the Surest.
func (t *Terrain) climb(ctx context.Context, landscape *valley.Landscape, borders *borders) error {
	c := &climb{landscape: landscape}
	for piece := range borders.rows {
		c.regions = append(c.regions, landscape.Region(piece))
		c.items += c.regions[piece].Size()
	}
	q := newQueue(borders, func(e *border) float64 { return e.affinity / c.regions[e.a].Size() / c.regions[e.b].Size() })
	var edges []hierarchy.Edge
	for settled := false; len(edges) < len(c.regions)-1; {
		if err := ctx.Err(); err != nil {
			return err
		}
		e := q.first()
		if !e.measured {
			// Once even the shallowest valley is certain, so are all the rest.
			if e.measured, e.evidence, e.barrier = true, certain, certain; !settled {
				c.measure(e)
			}
			if e.barrier > 0 {
				heap.Fix(q, 0)
				continue
			}
		}
		settled = e.barrier >= certain
		edges, t.Evidence = append(edges, hierarchy.Edge{A: int(e.a), B: int(e.b), Height: float64(len(edges))}), append(t.Evidence, e.evidence)
		if e.evidence > t.Surest {
			t.Surest = max(t.Surest, c.beyondChance(e))
		}
		c.regions[e.a], c.regions[e.b] = landscape.Join(c.regions[e.a], c.regions[e.b]), nil
		q.merge(e)
	}
	t.Tree = hierarchy.FromEdges(edges)
	return nil
}

// across returns the regions of a border, the lighter first.
func (c *climb) across(e *border) (small, large *valley.Region) {
	if small, large = c.regions[e.a], c.regions[e.b]; small.Size() > large.Size() {
		return large, small
	}
	return small, large
}

// beyondChance returns the evidence that may show that there are clusters at all. Among real
// threads a clean break is a border, but a single one has such breaks and clumps by chance.
func (c *climb) beyondChance(e *border) float64 {
	const stretch = 16 // the points around one chance gap
	small, large := c.across(e)
	if e.evidence <= negligible || e.evidence >= certain || !c.landscape.Thread(large) {
		return e.evidence
	}
	return min(e.evidence, c.landscape.Pass(small, large)-math.Log(max(1, (small.Size()+large.Size())/stretch)))
}

// measure takes the strongest of the three kinds of evidence. A small region had
// many places in which to be lucky, so it pays for the log of their number.
// The factors make all kinds about equally likely to arise by chance.
func (c *climb) measure(e *border) {
	o, from, to := &e.offer, c.regions[e.a], c.regions[e.b]
	small, large := c.across(e)
	chances := math.Log(c.items / (2 * small.Size()))
	discount := func(ratio float64) float64 { return 0.45 * (ratio - float64(0.8*chances)) }
	l := c.landscape
	pass := l.Pass(from, to)
	o.evidence = max(pass-float64(0.25*chances), 0)
	if o.evidence > negligible && pass < certain {
		o.evidence = max(min(o.evidence, pass-l.Narrows(small, large)), 0)
	}
	if pass < certain && c.projected < dipsPerItem*c.items {
		o.evidence = max(o.evidence, discount(l.Isolation(small)))
		if dip := discount(l.Dip(from, to)); dip > o.evidence && (!l.Thin(small) || !l.Thin(large)) {
			o.evidence = dip
		}
		c.projected += from.Size() + to.Size()
	}
	o.evidence, o.barrier = min(o.evidence, certain), 0
	if pass > hint || o.evidence > clearEvidence {
		o.barrier = min(max(pass, o.evidence), certain)
	}
}
