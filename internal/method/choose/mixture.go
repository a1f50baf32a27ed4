package choose

import (
	"math"

	"github.com/concord/concord/internal/method/consensus"
	"github.com/concord/concord/internal/num/hierarchy"
	"github.com/concord/concord/internal/num/matrix"
)

// mixture is some regions as Gaussians that share one diagonal covariance.
type mixture struct {
	means   matrix.Dense[float64] // in standard deviations
	weights []float64             // in items of mean weight
}

// newMixture takes each item's piece, or consensus.Aside.
func newMixture(p consensus.Problem, of []int32, pieces int) mixture {
	m := mixture{matrix.New[float64](pieces, p.Points.Cols), make([]float64, pieces)}
	unit, variances := matrix.Sum(p.Weights)/float64(p.Items()), make([]float64, p.Points.Cols)
	for item, piece := range of { // Welford's update
		if piece == consensus.Aside {
			continue
		}
		weight, mean := p.Weights[item]/unit, m.means.Row(int(piece))
		m.weights[piece] += weight
		for j, x := range p.Points.Row(item) {
			step := float64(x) - mean[j]
			mean[j] += float64(step * (weight / m.weights[piece]))
			variances[j] += float64(weight * step * (float64(x) - mean[j]))
		}
	}
	// A feature that is constant within the pieces must not decide everything.
	least := max(matrix.Sum(variances)/float64(len(variances))/100, math.SmallestNonzeroFloat32)
	freedom := float64(max(1, p.Items()-pieces))
	for cell := range m.means.Data {
		m.means.Data[cell] /= math.Sqrt(max(variances[cell%len(variances)], least) / freedom)
	}
	return m
}

// loss is the classification log-likelihood that merging regions of weights u and v gives up: half of Ward's cost,
// less u·log(1 + v/u) + v·log(1 + u/v). Slices of one Gaussian lose nothing, however large.
func (m mixture) loss(a, b int32) float64 {
	u, v := m.weights[a], m.weights[b]
	ward := u * v / (u + v) * matrix.SquaredDistance(m.means.Row(int(a)), m.means.Row(int(b)))
	return ward/2 - float64(u*math.Log(1+v/u)) - float64(v*math.Log(1+u/v))
}

// link takes over the edges, which connect all pieces, and merges across the one of least loss each time.
func (m mixture) link(g *regionGraph) hierarchy.Tree {
	var edges []hierarchy.Edge
	for q := newQueue(g, func(e *edge) float64 { return -m.loss(e.a, e.b) }); len(edges) < len(m.weights)-1; {
		e := q.first()
		edges = append(edges, hierarchy.Edge{A: int(e.a), B: int(e.b), Height: float64(len(edges))})
		m.weights[e.a] += m.weights[e.b]
		mean, share := m.means.Row(int(e.a)), m.weights[e.b]/m.weights[e.a]
		for j, x := range m.means.Row(int(e.b)) {
			mean[j] += float64(share * (x - mean[j]))
		}
		q.merge(e)
	}
	return hierarchy.FromEdges(edges)
}
