package choose

import "slices"

// edge joins two regions that have some affinity.
type edge struct {
	a, b     int32 // a < b; both -1 once it is gone
	affinity float64
	offer
}

func (e *edge) across(from int32) int32 { return e.a + e.b - from }

// regionGraph is the adjacency graph of regions that merge.
type regionGraph struct {
	rows  [][]*edge // by region; they may hold edges that are gone
	found []*edge   // by region: its edge with the region in focus
	spare []edge
}

func newRegionGraph(regions int) *regionGraph {
	const usual = 16
	g := &regionGraph{rows: make([][]*edge, regions), found: make([]*edge, regions)}
	room := make([]*edge, usual*regions)
	for region := range g.rows {
		g.rows[region] = room[usual*region:][:0:usual]
	}
	return g
}

// focus runs do, in which between may be asked about a region.
func (g *regionGraph) focus(region int32, do func()) {
	g.rows[region] = slices.DeleteFunc(g.rows[region], func(e *edge) bool { return e.a < 0 })
	for _, e := range g.rows[region] {
		g.found[e.across(region)] = e
	}
	do()
	for _, e := range g.rows[region] {
		g.found[e.across(region)] = nil
	}
}

// between returns the edge of the region in focus with another, which is new if they had none.
func (g *regionGraph) between(focused, other int32) *edge {
	if g.found[other] == nil {
		if len(g.spare) == 0 {
			g.spare = make([]edge, 4*len(g.rows))
		}
		e := &g.spare[0]
		g.spare = g.spare[1:]
		g.attach(e, focused, other)
		g.rows[other] = append(g.rows[other], e)
	}
	return g.found[other]
}

func (g *regionGraph) attach(e *edge, focused, other int32) {
	e.a, e.b = min(focused, other), max(focused, other)
	g.found[other], g.rows[focused] = e, append(g.rows[focused], e)
}

// merge joins the regions of an edge under the name of the first, and adds up their
// affinities. It calls drop before an edge goes, and renew once for each that is left.
func (g *regionGraph) merge(across *edge, drop, renew func(*edge)) {
	a, b := across.a, across.b
	remove := func(e *edge) {
		drop(e)
		e.a, e.b = -1, -1
	}
	remove(across)
	g.focus(a, func() {
		own := len(g.rows[a])
		for _, e := range g.rows[b] {
			if e.a < 0 {
				continue
			}
			if kept := g.found[e.across(b)]; kept != nil {
				kept.affinity += e.affinity
				remove(e)
			} else {
				g.attach(e, a, e.across(b))
				renew(e)
			}
		}
		for _, e := range g.rows[a][:own] {
			renew(e)
		}
	})
	g.rows[b] = nil
}
