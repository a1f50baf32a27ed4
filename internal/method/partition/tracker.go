package partition

import "runtime"

// share is the pins of one net that lie in one part.
type share struct {
	part, pins int32
	mass       float64
}

// dividedNet is a net with its shares, of which none is empty.
type dividedNet struct {
	shares  []share
	perPair float64
}

type hypergraphTracker struct {
	*Hypergraph
	parts   []int32
	divided []dividedNet
}

func (h *Hypergraph) track(parts []int32, k int) tracker {
	const slab, spare = 1 << 12, 2 // a net has room for the parts that it starts with, and a few more
	t, places := &hypergraphTracker{h, parts, make([]dividedNet, len(h.perPair))}, make([]int, k)
	var room []share
	for net, perPair := range h.perPair {
		pins := h.pins.Of(int32(net))
		if most := min(k, len(pins)) + spare; len(room) < most {
			room = make([]share, slab+most)
		}
		size := 0
		for _, pin := range pins {
			part := parts[pin.To]
			if at := places[part]; at >= size || room[at].part != part {
				places[part], room[size].part = size, part
				size++
			}
			s := &room[places[part]]
			s.pins, s.mass = s.pins+1, s.mass+float64(pin.Weight)
		}
		t.divided[net], room = dividedNet{room[: size : size+spare], perPair}, room[size+spare:]
	}
	return t
}

// fetch returns v's nets once their shares are on the way to the cache. In a loop
// as plain as this, the processor waits for many of them at once.
func (t *hypergraphTracker) fetch(v int32) []Link {
	nets, sum := t.nets.Of(v), int32(0)
	for _, net := range nets {
		shares := t.divided[net.To].shares
		last := len(shares) - 1
		sum += shares[0].pins + shares[last/3].pins + shares[last-last/3].pins + shares[last].pins
	}
	runtime.KeepAlive(sum)
	return nets
}

// find returns the place of a part's share, or the number of shares if it has none.
func (n *dividedNet) find(part int32) int {
	for i := range n.shares {
		if n.shares[i].part == part {
			return i
		}
	}
	return len(n.shares)
}

// enter adds a pin to a part, and returns the connectivity that it makes there.
func (n *dividedNet) enter(part int32, mass, perSpan float64) float64 {
	i := n.find(part)
	if i == len(n.shares) {
		n.shares = append(n.shares, share{part, 1, mass})
		return 0
	}
	s := &n.shares[i]
	connection := perSpan + n.perPair*mass*s.mass
	s.pins, s.mass = s.pins+1, s.mass+mass
	return connection
}

// leave takes a pin from a part, and returns the connectivity that it had there.
func (n *dividedNet) leave(part int32, mass, perSpan float64) float64 {
	s, last := &n.shares[n.find(part)], len(n.shares)-1
	if s.pins == 1 {
		*s, n.shares = n.shares[last], n.shares[:last]
		return 0
	}
	s.pins, s.mass = s.pins-1, s.mass-mass
	return perSpan + n.perPair*mass*s.mass
}

func (t *hypergraphTracker) move(v, to int32) float64 {
	gain := 0.0
	for _, link := range t.fetch(v) {
		net, mass := &t.divided[link.To], float64(link.Weight)
		gain -= net.leave(t.parts[v], mass, t.perSpan)
		gain += net.enter(to, mass, t.perSpan)
	}
	t.parts[v] = to
	return gain
}

// connectivity counts v among the pins of its own part, which spares a branch, and then takes it out.
func (t *hypergraphTracker) connectivity(v int32, sums *sparseSums) {
	own, itself, of, perSpan := t.parts[v], 0.0, sums.of, t.perSpan
	for _, link := range t.fetch(v) {
		net := &t.divided[link.To]
		scale := net.perPair * float64(link.Weight)
		for _, s := range net.shares {
			of[s.part] += perSpan + scale*s.mass
		}
		itself += scale * float64(link.Weight)
		if perSpan > 0 && net.shares[net.find(own)].pins == 1 {
			itself += perSpan
		}
	}
	of[own] = max(0, of[own]-itself)
	sums.findKeys()
}

func (t *hypergraphTracker) cut() float64 {
	cut := 0.0
	for _, net := range t.divided {
		before := net.shares[0].mass
		for _, s := range net.shares[1:] {
			cut += t.perSpan + net.perPair*before*s.mass
			before += s.mass
		}
	}
	return cut
}
