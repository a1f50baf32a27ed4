package choose

import "slices"

// border is what lies between two regions that have some affinity.
type border struct {
	a, b     int32 // a < b; both -1 once it is gone
	affinity float64
	offer
}

func (e *border) across(from int32) int32 { return e.a + e.b - from }

// borders is a graph of regions that merge.
type borders struct {
	rows  [][]*border // by region; they may hold borders that are gone
	found []*border   // by region: its border with the region in focus
	spare []border
}

func newBorders(regions int) *borders {
	const usual = 16
	g := &borders{rows: make([][]*border, regions), found: make([]*border, regions)}
	room := make([]*border, usual*regions)
	for region := range g.rows {
		g.rows[region] = room[usual*region:][:0:usual]
	}
	return g
}

// focus runs do, in which between may be asked about a region.
func (g *borders) focus(region int32, do func()) {
	g.rows[region] = slices.DeleteFunc(g.rows[region], func(e *border) bool { return e.a < 0 })
	for _, e := range g.rows[region] {
		g.found[e.across(region)] = e
	}
	do()
	for _, e := range g.rows[region] {
		g.found[e.across(region)] = nil
	}
}

// between returns the border of the region in focus with another, which is new if they had none.
func (g *borders) between(focused, other int32) *border {
	if g.found[other] == nil {
		if len(g.spare) == 0 {
			g.spare = make([]border, 4*len(g.rows))
		}
		e := &g.spare[0]
		g.spare = g.spare[1:]
		g.attach(e, focused, other)
		g.rows[other] = append(g.rows[other], e)
	}
	return g.found[other]
}

func (g *borders) attach(e *border, focused, other int32) {
	e.a, e.b = min(focused, other), max(focused, other)
	g.found[other], g.rows[focused] = e, append(g.rows[focused], e)
}

// merge joins the regions of a border under the name of the first, and adds up their
// affinities. It calls drop before a border goes, and renew once for each that is left.
func (g *borders) merge(across *border, drop, renew func(*border)) {
	a, b := across.a, across.b
	remove := func(e *border) {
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
