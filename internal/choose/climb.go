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
	// hint of a pass is enough to put a merge off.
	hint = 1.7
)

// dipsPerItem bounds the points that all of a climb's dips project.
const dipsPerItem = 2000

// climb is average linkage that crosses no valley while it has another merge to
// make, and then crosses the shallowest. A region is known by one of its pieces.
type climb struct {
	landscape  *valley.Landscape
	items      float64
	regions    []*valley.Region // nil once merged away
	affinities []map[int32]float64
	offers     offers
	projected  float64
}

// offer is a merge that stays open while both regions are unchanged.
type offer struct {
	a, b       int32
	from, to   *valley.Region
	similarity float64
	measured   bool
	evidence   float64
	barrier    float64 // 0 unless there is reason to put the merge off
}

// climbAll takes over the affinities, which connect all pieces. It returns the
// tree of the pieces, with ranks for heights, and the evidence against each merge.
func climbAll(ctx context.Context, landscape *valley.Landscape, affinities []map[int32]float64) (hierarchy.Tree, []float64, error) {
	c := &climb{landscape: landscape, affinities: affinities}
	for piece := range affinities {
		c.regions = append(c.regions, landscape.Region(piece))
		c.items += c.regions[piece].Size()
	}
	for a, row := range affinities {
		for b := range row {
			if int(b) > a {
				c.open(int32(a), b)
			}
		}
	}
	var edges []hierarchy.Edge
	var evidence []float64
	for settled := false; len(edges) < len(c.regions)-1; {
		if err := ctx.Err(); err != nil {
			return nil, nil, err
		}
		o := heap.Pop(&c.offers).(*offer)
		if c.regions[o.a] != o.from || c.regions[o.b] != o.to {
			continue
		}
		if !o.measured {
			// Once even the shallowest valley is certain, so are all the rest.
			if o.measured, o.evidence, o.barrier = true, certain, certain; !settled {
				c.measure(o)
			}
			if o.barrier > 0 {
				heap.Push(&c.offers, o)
				continue
			}
		}
		settled = o.barrier >= certain
		edges, evidence = append(edges, hierarchy.Edge{A: int(o.a), B: int(o.b), Height: float64(len(edges))}), append(evidence, o.evidence)
		c.merge(o.a, o.b)
	}
	return hierarchy.FromEdges(edges), evidence, nil
}

func (c *climb) open(a, b int32) {
	a, b = min(a, b), max(a, b)
	from, to := c.regions[a], c.regions[b]
	heap.Push(&c.offers, &offer{a: a, b: b, from: from, to: to, similarity: c.affinities[a][b] / from.Size() / to.Size()})
}

// measure takes the stronger of the two kinds of evidence. A small region had
// many places in which to be lucky, so it pays for the log of their number.
// The factors make both kinds about equally likely to arise by chance.
func (c *climb) measure(o *offer) {
	chances := math.Log(c.items / (2 * min(o.from.Size(), o.to.Size())))
	pass := c.landscape.Pass(o.from, o.to)
	o.evidence = pass - float64(0.25*chances)
	if pass < certain && c.projected < dipsPerItem*c.items {
		o.evidence = max(o.evidence, 0.45*(c.landscape.Dip(o.from, o.to)-float64(0.8*chances)))
		c.projected += o.from.Size() + o.to.Size()
	}
	o.evidence, o.barrier = min(max(o.evidence, 0), certain), 0
	if pass > hint || o.evidence > clearEvidence {
		o.barrier = min(max(pass, o.evidence), certain)
	}
}

func (c *climb) merge(a, b int32) {
	c.regions[a], c.regions[b] = c.landscape.Join(c.regions[a], c.regions[b]), nil
	for other, affinity := range c.affinities[b] {
		if delete(c.affinities[other], b); other != a {
			c.affinities[a][other] += affinity
			c.affinities[other][a] = c.affinities[a][other]
		}
	}
	for other := range c.affinities[a] {
		c.open(a, other)
	}
}

// offers is a heap: the lowest barrier first, and then the most similar.
type offers []*offer

func (h offers) Len() int { return len(h) }
func (h offers) Less(i, j int) bool {
	x, y := h[i], h[j]
	switch {
	case x.barrier != y.barrier:
		return x.barrier < y.barrier
	case x.similarity != y.similarity:
		return x.similarity > y.similarity
	default:
		return x.a < y.a || (x.a == y.a && x.b < y.b)
	}
}
func (h offers) Swap(i, j int) { h[i], h[j] = h[j], h[i] }
func (h *offers) Push(x any)   { *h = append(*h, x.(*offer)) }
func (h *offers) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}
