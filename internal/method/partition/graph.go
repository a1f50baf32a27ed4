package partition

import "github.com/concord/concord/internal/num/numbering"

// Link leads to a vertex or a net. Its weight is positive.
type Link struct {
	To     int32
	Weight float32
}

// Lists holds a list of links for each of 0, 1, … The zero value has no lists.
type Lists struct {
	Ends  []int // list i ends before Links[Ends[i]]
	Links []Link
}

// Of returns list i, in place.
func (l *Lists) Of(i int32) []Link {
	if i == 0 {
		return l.Links[:l.Ends[0]]
	}
	return l.Links[l.Ends[i-1]:l.Ends[i]]
}

// Close makes a list of the links that were appended since the last one.
func (l *Lists) Close() { l.Ends = append(l.Ends, len(l.Links)) }

// Transposed returns, for each of n targets, the lists that lead to it, in order.
func (l *Lists) Transposed(n int) Lists {
	t := Lists{Ends: make([]int, n), Links: make([]Link, len(l.Links))}
	for _, link := range l.Links {
		t.Ends[link.To]++
	}
	start := 0
	for i, count := range t.Ends {
		t.Ends[i], start = start, start+count
	}
	for i := range int32(len(l.Ends)) {
		for _, link := range l.Of(i) {
			t.Links[t.Ends[link.To]] = Link{i, link.Weight}
			t.Ends[link.To]++
		}
	}
	return t
}

// Graph is undirected: each edge is in the lists of both its ends, and none is
// a loop. Its cut is the weight of the edges that join different parts.
type Graph struct {
	Weights []float64 // of the vertices; positive
	Edges   Lists
}

func (g *Graph) vertexWeights() []float64 { return g.Weights }

func (g *Graph) size() int { return len(g.Weights) + len(g.Edges.Links) }

func (g *Graph) gather(v int32, group []int32, sums *sparseSums) {
	sums.addLinks(g.Edges.Of(v), group, 1)
}

func (g *Graph) contract(group []int32, weights []float64) Network {
	return contractToGraph(g, group, weights)
}

// contractToGraph joins two groups by the sum of the links between their members.
func contractToGraph(network Network, group []int32, weights []float64) *Graph {
	members := numbering.Group(group, len(weights))
	coarse, sums := &Graph{Weights: weights}, newSums(len(weights))
	coarse.Edges.Links = make([]Link, 0, min(network.size()/2, len(weights)*len(weights)))
	for c := range int32(len(weights)) {
		for _, member := range members.Of(int(c)) {
			network.gather(member, group, sums)
		}
		for _, other := range sums.keys {
			if other != c {
				coarse.Edges.Links = append(coarse.Edges.Links, Link{other, float32(sums.of[other])})
			}
		}
		coarse.Edges.Close()
		sums.clear()
	}
	return coarse
}

// side returns the subgraph of one part, and its vertices.
func (g *Graph) side(parts []int32, part int32) (*Graph, []int32) {
	sub, index := &Graph{}, make([]int32, len(parts))
	var vertices []int32
	edges := 0
	for v, p := range parts {
		if p == part {
			index[v] = int32(len(vertices))
			vertices, sub.Weights = append(vertices, int32(v)), append(sub.Weights, g.Weights[v])
			edges += len(g.Edges.Of(int32(v)))
		}
	}
	sub.Edges.Links = make([]Link, 0, edges)
	for _, v := range vertices {
		for _, edge := range g.Edges.Of(v) {
			if parts[edge.To] == part {
				sub.Edges.Links = append(sub.Edges.Links, Link{index[edge.To], edge.Weight})
			}
		}
		sub.Edges.Close()
	}
	return sub, vertices
}

func (g *Graph) track(parts []int32, _ int) tracker { return graphTracker{g, parts} }

type graphTracker struct {
	*Graph
	parts []int32
}

func (t graphTracker) cut() float64 {
	twice := 0.0
	for v, part := range t.parts {
		for _, edge := range t.Edges.Of(int32(v)) {
			if t.parts[edge.To] != part {
				twice += float64(edge.Weight)
			}
		}
	}
	return twice / 2
}

func (t graphTracker) connectivity(v int32, sums *sparseSums) { t.gather(v, t.parts, sums) }

func (t graphTracker) move(v, to int32) float64 {
	from, gain := t.parts[v], 0.0
	for _, edge := range t.Edges.Of(v) {
		switch t.parts[edge.To] {
		case to:
			gain += float64(edge.Weight)
		case from:
			gain -= float64(edge.Weight)
		}
	}
	t.parts[v] = to
	return gain
}
