package kmeans

import (
	"github.com/concord/concord/internal/core/memory"
	"github.com/concord/concord/internal/num/matrix"
)

// means keeps each cluster's weighted sum, and touches only points that change cluster.
type means struct {
	counted []int32 // by point: the cluster whose sum holds it, or -1
	sums    matrix.Dense[float64]
	weights []float64
	members []int32
	changed []bool
}

func (m *means) reset(points, k, features int) {
	m.counted = memory.Resize(m.counted, points)
	for i := range m.counted {
		m.counted[i] = -1
	}
	m.sums = matrix.Dense[float64]{Rows: k, Cols: features, Data: memory.Resize(m.sums.Data, k*features)}
	clear(m.sums.Data)
	m.weights, m.members, m.changed = make([]float64, k), make([]int32, k), make([]bool, k)
}

// update brings the sums up to date with the solver's labels.
func (m *means) update(s *Solver) {
	counted := m.counted
	for i, label := range s.labels[:len(counted)] {
		if label != counted[i] {
			m.transfer(i, label, s.point(i), s.weights[i])
		}
	}
}

// transfer moves point i into a cluster.
func (m *means) transfer(i int, to int32, point []float32, weight float64) {
	if from := m.counted[i]; from >= 0 {
		m.add(from, point, -weight)
		m.members[from]--
		if m.members[from] == 0 { // leave no rounding error behind
			clear(m.sums.Row(int(from)))
			m.weights[from] = 0
		}
	}
	m.add(to, point, weight)
	m.members[to]++
	m.counted[i] = to
}

func (m *means) add(c int32, point []float32, weight float64) {
	sum := m.sums.Row(int(c))[:len(point)]
	for j, x := range point {
		sum[j] += float64(weight * float64(x))
	}
	m.weights[c] += weight
	m.changed[c] = true
}

// place moves the centroids to the means and tells b how far.
func (m *means) place(centroids matrix.Dense[float32], b *bounds) {
	for c := range centroids.Rows {
		var moved float64
		if m.changed[c] && m.weights[c] > 0 {
			centroid := centroids.Row(c)
			for j, sum := range m.sums.Row(c) {
				mean := float32(sum / m.weights[c])
				step := float64(mean) - float64(centroid[j])
				moved += float64(step * step)
				centroid[j] = mean
			}
		}
		m.changed[c] = false
		b.move(c, moved)
	}
}
