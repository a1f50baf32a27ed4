package partition

import (
	"sort"

	"github.com/concord/concord/internal/num/matrix"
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

// Hypergraph joins its vertices by nets (hyperedges), each of any number of weighted pins (its vertices).
type Hypergraph struct {
	weights []float64
	nets    Lists // of each vertex
	pins    Lists // of each net, by ascending vertex
	// A net costs perSpan·(parts − 1) + perPair[net]·Σ products of pins that are apart.
	perSpan float64
	perPair []float64
	// gather sees one net in stride, and of those this many pins on either side of a vertex's own.
	stride, reach int
}

// NewHypergraph takes the vertices' positive weights and the pins of each net.
// A net names a vertex at most once.
func NewHypergraph(weights []float64, pins Lists, cost Cost) *Hypergraph {
	const enoughNets = 24 // of a vertex, to tell its neighbours by
	h := &Hypergraph{perPair: make([]float64, len(pins.Ends)), stride: max(1, len(pins.Links)/(enoughNets*len(weights)))}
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
	return h.contract(matrix.Count(len(weights)), weights).(*Hypergraph)
}

func (h *Hypergraph) vertexWeights() []float64 { return h.weights }

func (h *Hypergraph) size() int { return len(h.weights) + 4*len(h.pins.Links) }

// contract drops the nets that are left with one pin, which cannot be cut.
func (h *Hypergraph) contract(group []int32, weights []float64) Network {
	coarse, sums := &Hypergraph{weights: weights, perSpan: h.perSpan, stride: h.stride}, newSums(len(weights))
	pins := Lists{Links: make([]Link, 0, len(h.pins.Links))}
	for net, perPair := range h.perPair {
		if sums.addLinks(h.pins.Of(int32(net)), group, 1); len(sums.keys) > 1 {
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
	budget := max(1<<24, 32*len(h.pins.Links)/h.stride)
	for reach := len(h.weights); ; reach = reach * 3 / 4 {
		work := 0
		for net := 0; net < len(h.perPair); net += h.stride {
			size := len(h.pins.Of(int32(net)))
			work += size * min(size, 2*reach)
		}
		if work <= budget {
			return reach
		}
	}
}

// gather samples each large net by a window around v. The window holds the same vertices in every net, so their
// ratings are complete, and the other vertices get none.
func (h *Hypergraph) gather(v int32, group []int32, sums *sparseSums) {
	for _, net := range h.nets.Of(v) {
		if uint32(net.To)%uint32(h.stride) != 0 {
			continue
		}
		pins, scale := h.pins.Of(net.To), h.perPair[net.To]*float64(net.Weight)
		if len(pins) > 2*h.reach {
			own := sort.Search(len(pins), func(i int) bool { return pins[i].To >= v })
			pins = pins[max(0, own-h.reach):min(len(pins), own+h.reach+1)]
		}
		sums.addLinks(pins, group, scale)
	}
}
