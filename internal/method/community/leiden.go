package community

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/concord/concord/internal/num/matrix"
	"github.com/concord/concord/internal/num/numbering"
)

// Leiden returns, for each of some ascending resolutions, communities of high Modularity, numbered
// from 0 (Traag, Waltman and van Eck 2019). A higher resolution gives more of them. The first
// rounds take most of the time and only form small subcommunities, so all share those of the highest.
func (g *Graph) Leiden(resolutions []float64, r *rand.Rand) (partitions [][]int32) {
	s := &search{weights: make([]float32, g.nodes()), touched: make([]int32, g.nodes()+1), penalty: resolutions[len(resolutions)-1] / g.total}
	shared := state{g, matrix.Count(g.nodes()), matrix.Count(g.nodes())}
	for going := true; going && shared.nodes() > sharedNodes; {
		shared, going = s.round(shared, r)
	}
	for _, resolution := range resolutions {
		s.penalty = resolution / g.total
		own := state{shared.Graph, shared.nodeOf, matrix.Count(shared.nodes())}
		for going := true; going; {
			own, going = s.round(own, r)
		}
		partitions = append(partitions, matrix.Pick(own.communities, own.nodeOf))
	}
	return partitions
}

// sharedNodes is the size of graph down to which the resolutions share their rounds.
const sharedNodes = 300

// state is a graph whose nodes stand for those of the first one.
type state struct {
	*Graph
	nodeOf      []int32 // by node of the first graph
	communities []int32 // by node
}

// round moves nodes between communities, splits each community into connected subcommunities, and makes
// each subcommunity a node. A node always takes its best move. It reports whether any nodes were joined.
func (s *search) round(from state, r *rand.Rand) (_ state, joined bool) {
	order := matrix.Count(from.nodes())
	r.Shuffle(len(order), func(i, j int) { order[i], order[j] = order[j], order[i] })
	s.move(from.Graph, from.communities, order)
	renumber(from.communities)
	subcommunities := s.refine(from.Graph, from.communities, order)
	count := renumber(subcommunities)
	if count == from.nodes() {
		return from, false
	}
	inherited := make([]int32, count)
	for node, subcommunity := range subcommunities {
		inherited[subcommunity] = from.communities[node]
	}
	return state{s.aggregate(from.Graph, subcommunities, numbering.Group(subcommunities, count)), matrix.Pick(subcommunities, from.nodeOf), inherited}, true
}

// search sums the edges of a node by the group at their other end.
type search struct {
	penalty float64   // resolution / total
	weights []float32 // by group; 0 but for the touched
	touched []int32   // the first n are the groups with a weight
	n       int
}

// add sums edges by the groups of their ends. Whether a group is new is unpredictable, so that is computed without a branch.
func (s *search) add(edges []edge, groups []int32) {
	weights, touched, n := s.weights, s.touched, s.n
	for _, e := range edges {
		group := groups[e.to]
		touched[n] = group
		n += int((math.Float32bits(weights[group]) - 1) >> 31)
		weights[group] += e.weight
	}
	s.n = n
}

// best returns the group that a node gains most by joining, and forgets the sums.
// The gain is weight − penalty · degree · the group's degree, which leaves the node out.
// If within is not nil, the group must have the same value there as the node's own.
func (s *search) best(own int32, degree float64, degrees []float64, within []int32) int32 {
	cost := s.penalty * degree
	// The margin keeps rounding from moving a node to and fro.
	best, most := own, float64(s.weights[own])-float64(cost*degrees[own])+float64(1e-6*degree)
	for _, group := range s.touched[:s.n] {
		if gain := float64(s.weights[group]) - float64(cost*degrees[group]); gain > most && (within == nil || within[group] == within[own]) {
			best, most = group, gain
		}
		s.weights[group] = 0
	}
	s.n = 0
	return best
}

// move takes nodes to their best communities until none gains. Only the neighbours of a node that moved are seen again.
func (s *search) move(g *Graph, communities, order []int32) {
	degrees := make([]float64, g.nodes())
	for node, community := range communities {
		degrees[community] += g.degrees[node]
	}
	queue, queued := slices.Clone(order), slices.Repeat([]bool{true}, g.nodes())
	for ; len(queue) > 0; queue = queue[1:] {
		node := queue[0]
		own := communities[node]
		queued[node] = false
		s.add(g.edgesOf(node), communities)
		degrees[own] -= g.degrees[node]
		best := s.best(own, g.degrees[node], degrees, nil)
		degrees[best] += g.degrees[node]
		if best == own {
			continue
		}
		communities[node] = best
		for _, e := range g.edgesOf(node) {
			if !queued[e.to] && communities[e.to] != best {
				queue, queued[e.to] = append(queue, e.to), true
			}
		}
	}
}

// refine starts from single nodes, and lets each that is still alone join a subcommunity of its own community.
func (s *search) refine(g *Graph, communities, order []int32) (subcommunities []int32) {
	subcommunities, degrees, joined := matrix.Count(g.nodes()), slices.Clone(g.degrees), make([]bool, g.nodes())
	for _, node := range order {
		if joined[node] {
			continue
		}
		s.add(g.edgesOf(node), subcommunities)
		degrees[node] = 0
		best := s.best(node, g.degrees[node], degrees, communities) // a subcommunity is named by one of its nodes
		degrees[best] += g.degrees[node]
		subcommunities[node], joined[best] = best, true
	}
	return subcommunities
}

// aggregate returns the graph whose nodes are the subcommunities.
func (s *search) aggregate(g *Graph, subcommunities []int32, members numbering.Members) *Graph {
	coarse := &Graph{starts: make([]int32, 1, members.Len()+1), degrees: make([]float64, members.Len()), total: g.total}
	for subcommunity := range int32(members.Len()) {
		for _, node := range members.Of(int(subcommunity)) {
			coarse.degrees[subcommunity] += g.degrees[node]
			s.add(g.edgesOf(node), subcommunities)
		}
		for _, other := range s.touched[:s.n] {
			if other != subcommunity {
				coarse.edges = append(coarse.edges, edge{other, s.weights[other]})
			}
			s.weights[other] = 0
		}
		s.n = 0
		coarse.starts = append(coarse.starts, int32(len(coarse.edges)))
	}
	return coarse
}

// renumber numbers labels, which are below their count, from 0 in order of appearance. It returns how many there are.
func renumber(labels []int32) (k int) {
	numbers := make([]int32, len(labels))
	for i, label := range labels {
		if numbers[label] == 0 {
			k++
			numbers[label] = int32(k)
		}
		labels[i] = numbers[label] - 1
	}
	return k
}
