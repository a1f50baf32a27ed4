package partition

import (
	"cmp"
	"slices"
)

// Cost says what a net costs when its pins lie in several parts.
type Cost int

const (
	// Pairs charges the product of the weights of every two pins that are apart.
	// That is the cut of the graph in which each net is a clique, without its edges.
	Pairs Cost = iota
	// Spans charges 1 for each part after the first. A few stray pins in every net
	// would make all splits cost the same, so it adds Pairs over four times the
	// net's weight: about a quarter for a stray pin of weight 1.
	Spans
)

// Hypergraph joins its vertices by nets, each of any number of weighted pins.
type Hypergraph struct {
	weights []float64
	nets    Lists // of each vertex
	pins    Lists // of each net, by ascending vertex
	// A net costs perSpan·(parts − 1) + perPair[net]·Σ products of pins that are apart.
	perSpan float64
	perPair []float64
	reach   int // gather sees this many pins of a net on either side of a vertex's own
}

// NewHypergraph takes the vertices' positive weights and the pins of each net.
// A net names a vertex at most once.
func NewHypergraph(weights []float64, pins Lists, cost Cost) *Hypergraph {
	h := &Hypergraph{perPair: make([]float64, len(pins.Ends))}
	for net := range h.perPair {
		h.perPair[net] = 1
		if cost == Spans {
			mass := 0.0
			for _, pin := range pins.Of(int32(net)) {
				mass += float64(pin.Weight)
			}
			h.perSpan, h.perPair[net] = 1, 1/(4*mass)
		}
	}
	h.pins = pins
	return h.contract(identity(len(weights)), weights).(*Hypergraph)
}

func (h *Hypergraph) vertexWeights() []float64 { return h.weights }

func (h *Hypergraph) size() int { return len(h.weights) + 4*len(h.pins.Links) }

// contract drops the nets that are left with one pin, which cannot be cut.
func (h *Hypergraph) contract(group []int32, weights []float64) Network {
	coarse, sums := &Hypergraph{weights: weights, perSpan: h.perSpan}, newSums(len(weights))
	pins := Lists{Links: make([]Link, 0, len(h.pins.Links))}
	for net, perPair := range h.perPair {
		for _, pin := range h.pins.Of(int32(net)) {
			sums.add(group[pin.To], float64(pin.Weight))
		}
		if len(sums.keys) > 1 {
			for _, v := range sums.keys {
				pins.Links = append(pins.Links, Link{v, float32(sums.of[v])})
			}
			pins.Close()
			coarse.perPair = append(coarse.perPair, perPair)
		}
		sums.clear()
	}
	coarse.nets = pins.Transposed(len(weights))
	coarse.pins = coarse.nets.Transposed(len(pins.Ends))
	coarse.reach = coarse.affordableReach()
	return coarse
}

// affordableReach keeps a pass of gather linear in the pins, however large the nets.
func (h *Hypergraph) affordableReach() int {
	budget := max(1<<24, 32*len(h.pins.Links))
	for reach := len(h.weights); ; reach = reach * 3 / 4 {
		work := 0
		for net := range h.perPair {
			size := len(h.pins.Of(int32(net)))
			work += size * min(size, 2*reach)
		}
		if work <= budget {
			return reach
		}
	}
}

// gather sees the same nearby vertices in all of v's nets, so it rates those in
// full, and misses the others.
func (h *Hypergraph) gather(v int32, group []int32, sums *sparseSums) {
	for _, net := range h.nets.Of(v) {
		pins, scale := h.pins.Of(net.To), h.perPair[net.To]*float64(net.Weight)
		if len(pins) > h.reach {
			own, _ := slices.BinarySearchFunc(pins, v, func(pin Link, v int32) int { return cmp.Compare(pin.To, v) })
			pins = pins[max(0, own-h.reach):min(len(pins), own+h.reach+1)]
		}
		for _, pin := range pins {
			if pin.To != v {
				sums.add(group[pin.To], scale*float64(pin.Weight))
			}
		}
	}
}

// share is the pins of one net that lie in one part.
type share struct {
	part, pins int32
	mass       float64
}

type hypergraphTracker struct {
	*Hypergraph
	parts  []int32
	shares [][]share // by net; none is empty
}

func (h *Hypergraph) track(parts []int32, k int) tracker {
	t := &hypergraphTracker{h, parts, make([][]share, len(h.perPair))}
	room := make([]share, 0, 4*len(t.shares))
	for net := range int32(len(t.shares)) {
		pins := h.pins.Of(net)
		size := min(4, k, len(pins))
		t.shares[net], room = room[:0:size], room[size:size]
		for _, pin := range pins {
			t.enter(net, parts[pin.To], float64(pin.Weight))
		}
	}
	return t
}

// enter adds a pin to a part, and returns the tie that it makes there.
func (t *hypergraphTracker) enter(net, part int32, mass float64) float64 {
	for i := range t.shares[net] {
		if s := &t.shares[net][i]; s.part == part {
			tie := t.perSpan + t.perPair[net]*mass*s.mass
			s.pins, s.mass = s.pins+1, s.mass+mass
			return tie
		}
	}
	t.shares[net] = append(t.shares[net], share{part, 1, mass})
	return 0
}

// leave takes a pin from a part, and returns the tie that it had there.
func (t *hypergraphTracker) leave(net, part int32, mass float64) float64 {
	shares, i := t.shares[net], 0
	for shares[i].part != part {
		i++
	}
	if s := &shares[i]; s.pins > 1 {
		s.pins, s.mass = s.pins-1, s.mass-mass
		return t.perSpan + t.perPair[net]*mass*s.mass
	}
	shares[i], t.shares[net] = shares[len(shares)-1], shares[:len(shares)-1]
	return 0
}

func (t *hypergraphTracker) move(v, to int32) float64 {
	gain := 0.0
	for _, net := range t.nets.Of(v) {
		gain -= t.leave(net.To, t.parts[v], float64(net.Weight))
		gain += t.enter(net.To, to, float64(net.Weight))
	}
	t.parts[v] = to
	return gain
}

func (t *hypergraphTracker) ties(v int32, sums *sparseSums) {
	own, inside := t.parts[v], 0.0
	for _, net := range t.nets.Of(v) {
		mass := float64(net.Weight)
		scale := t.perPair[net.To] * mass
		for _, s := range t.shares[net.To] {
			if s.part != own {
				sums.add(s.part, t.perSpan+scale*s.mass)
			} else if s.pins > 1 {
				inside += t.perSpan + scale*(s.mass-mass)
			}
		}
	}
	sums.add(own, inside)
}

func (t *hypergraphTracker) cut() float64 {
	cut := 0.0
	for net, shares := range t.shares {
		before := shares[0].mass
		for _, s := range shares[1:] {
			cut += t.perSpan + t.perPair[net]*before*s.mass
			before += s.mass
		}
	}
	return cut
}
