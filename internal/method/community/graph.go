// Package community finds the communities of a graph of nearest neighbours.
package community

import (
	"slices"

	"github.com/concord/concord/internal/core/memory"
	"github.com/concord/concord/internal/num/matrix"
)

// Graph is undirected and weighted. Each edge is listed at both of its ends.
type Graph struct {
	starts []int32 // of each node's edges, and then the end of the last
	edges  []edge
	// degrees sum each node's edges, and those within it if it stands for several nodes.
	degrees []float64
	total   float64 // of the degrees
}

type edge struct {
	to     int32
	weight float32
}

func (g *Graph) nodes() int { return len(g.degrees) }

func (g *Graph) edgesOf(node int32) []edge { return g.edges[g.starts[node]:g.starts[node+1]] }

// SharedNeighbours joins each point to the first k of its nearest. An edge weighs the
// Jaccard index of its ends' neighbourhoods, each of which includes the point itself.
func SharedNeighbours(nearest matrix.Dense[int32], k int) *Graph {
	n := nearest.Rows
	type pair struct {
		from int32
		edge
	}
	pairs, starts := memory.Table[pair](n, k)[:0], make([]int32, n+2)
	marks := make([]uint8, n)
	for from := range int32(n) {
		own := nearest.Row(int(from))[:k]
		marks[from] = 1
		for _, to := range own {
			marks[to] = 1
		}
		for _, to := range own {
			theirs := nearest.Row(int(to))[:k]
			if to < from && slices.Contains(theirs, from) {
				continue // listed from the other end
			}
			shared := 1
			for _, other := range theirs {
				shared += int(marks[other])
			}
			pairs = append(pairs, pair{from, edge{to, float32(shared) / float32(2*(k+1)-shared)}})
			starts[from+2]++
			starts[to+2]++
		}
		marks[from] = 0
		for _, to := range own {
			marks[to] = 0
		}
	}
	for node := range n {
		starts[node+2] += starts[node+1]
	}
	g := &Graph{starts: starts[:n+1], edges: make([]edge, 2*len(pairs)), degrees: make([]float64, n)}
	add := func(from int32, e edge) {
		g.edges[starts[from+1]] = e
		starts[from+1]++
		g.degrees[from] += float64(e.weight)
	}
	for _, p := range pairs {
		add(p.from, p.edge)
		add(p.to, edge{p.from, p.weight})
	}
	g.total = matrix.Sum(g.degrees)
	return g
}

// Modularity is Σ over communities of (within / total − resolution · (degree / total)²), for
// labels below the number of nodes (Reichardt and Bornholdt 2006).
func (g *Graph) Modularity(labels []int32, resolution float64) float64 {
	within, degrees := 0.0, make([]float64, g.nodes())
	for node, label := range labels {
		degrees[label] += g.degrees[node] / g.total
		for _, e := range g.edgesOf(int32(node)) {
			if labels[e.to] == label {
				within += float64(e.weight)
			}
		}
	}
	return within/g.total - float64(resolution*matrix.SumOfSquares(degrees))
}
