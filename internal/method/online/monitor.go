package online

import (
	"math"

	"github.com/concord/concord/internal/method/model"
	"github.com/concord/concord/internal/num/matrix"
)

// unlikely is how many standard errors make a difference real. A stream is tested
// without end, so it is far out: chance gets there once in two million tries.
const unlikely = 5

// Monitor compares new items with those that their model was trained on.
type Monitor struct {
	lineage  *Lineage
	clusters []tally
	rows     int
	outliers int
}

// tally sums up a cluster's new items.
type tally struct {
	rows    int
	offsets []float64 // Σ (x − center)
	squares float64   // Σ ‖x − center‖²
}

// NewMonitor returns a monitor that has seen nothing.
func NewMonitor(l *Lineage) *Monitor {
	return &Monitor{lineage: l, clusters: make([]tally, len(l.Clusters))}
}

// Rows returns how many labelled items it has seen.
func (m *Monitor) Rows() int { return m.rows }

// See counts the points from a row on.
func (m *Monitor) See(points matrix.Dense[float32], labels model.Labels, from int) {
	for i := from; i < points.Rows; i++ {
		cluster := labels.Clusters[i]
		if cluster < 0 {
			continue
		}
		m.rows++
		if labels.Novelties[i] > 1 {
			m.outliers++
		}
		t, center := &m.clusters[cluster], m.lineage.Clusters[cluster].Center
		if t.rows++; t.offsets == nil {
			t.offsets = make([]float64, len(center))
		}
		point, squares := points.Row(i), 0.0
		for j, c := range center {
			offset := float64(point[j] - c)
			t.offsets[j] += offset
			squares += float64(offset * offset)
		}
		t.squares += squares
	}
}

// Surprised reports whether the items are unfamiliar, uneven or displaced.
func (m *Monitor) Surprised() bool { return m.Unfamiliar() || m.Uneven() || m.Displaced() }

// Displaced reports whether the items of some cluster clearly lie off its center.
// The test holds even if all of the cluster's spread is along one line.
func (m *Monitor) Displaced() bool {
	const fewest = 50
	for c, t := range m.clusters {
		if t.rows < fewest || len(t.offsets) == 0 || m.lineage.Clusters[c].Vague {
			continue
		}
		n := float64(t.rows)
		shift := matrix.SumOfSquares(t.offsets) / (n * n)
		spread := t.squares/n - shift
		chance := unlikely * unlikely * (1/n + 1/float64(m.lineage.Clusters[c].Rows))
		if shift > spread*max(chance, 0.25/float64(len(t.offsets))) && spread > 0 {
			return true
		}
	}
	return false
}

// Unfamiliar reports whether outliers are clearly more than twice as common as they were.
func (m *Monitor) Unfamiliar() bool {
	const usual = 0.002 // a model finds fewer among the items that it knows
	share := usual + 2*float64(m.lineage.Outliers)/float64(max(1, m.lineage.Rows))
	return m.excess(m.outliers, share) > unlikely
}

// Uneven reports whether some cluster's share has clearly changed, and by a quarter.
func (m *Monitor) Uneven() bool {
	if m.lineage.Rows == 0 {
		return false
	}
	for c, t := range m.clusters {
		share := float64(m.lineage.Clusters[c].Rows) / float64(m.lineage.Rows)
		expected := share * float64(m.rows)
		if !m.lineage.Clusters[c].Vague && math.Abs(m.excess(t.rows, share)) > unlikely && math.Abs(float64(t.rows)-expected) > expected/4 {
			return true
		}
	}
	return false
}

// excess is how far a count lies above its share of the rows, in standard errors.
// Twice the root of a Poisson count has variance 1, and the share has its own.
func (m *Monitor) excess(count int, share float64) float64 {
	variance := 1.0
	if m.lineage.Rows > 0 {
		variance += float64(m.rows) / float64(m.lineage.Rows)
	}
	return 2 * (math.Sqrt(float64(count)) - math.Sqrt(share*float64(m.rows))) / math.Sqrt(variance)
}
