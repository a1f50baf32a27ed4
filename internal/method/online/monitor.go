package online

import (
	"math"

	"github.com/concord/concord/internal/method/model"
	"github.com/concord/concord/internal/num/matrix"
)

// criticalZ is the number of standard errors from which a difference is significant. A stream is tested without end,
// so it is high: chance reaches it about once in two million tests.
const criticalZ = 5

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
		novel := labels.Novelties[i] > 1
		if cluster >= 0 || novel { // background has no cluster
			m.rows++
		}
		if novel {
			m.outliers++
		}
		if cluster < 0 {
			continue
		}
		t, center := &m.clusters[cluster], m.lineage.Clusters[cluster].Center
		t.rows++
		if t.offsets == nil {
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

// Displaced reports whether the mean of some cluster's n new items has left its center, which was the mean of n₀. That
// is so if ‖mean − center‖² > total variance · max(criticalZ²·(1/n + 1/n₀), 1/(4·features)). The first bound holds
// even if all the variance lies along one line; the second ignores shifts under half a standard deviation.
func (m *Monitor) Displaced() bool {
	const minRows = 50
	for c, t := range m.clusters {
		if t.rows < minRows || len(t.offsets) == 0 || m.lineage.Clusters[c].Vague {
			continue
		}
		n := float64(t.rows)
		shift := matrix.SumOfSquares(t.offsets) / (n * n)
		spread := t.squares/n - shift
		chance := criticalZ * criticalZ * (1/n + 1/float64(m.lineage.Clusters[c].Rows))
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
	return m.zScore(m.outliers, share) > criticalZ
}

// Uneven reports whether some cluster's share has clearly changed, and by a quarter.
func (m *Monitor) Uneven() bool {
	if m.lineage.Rows == 0 {
		return false
	}
	for c, t := range m.clusters {
		share := float64(m.lineage.Clusters[c].Rows) / float64(m.lineage.Rows)
		expected := share * float64(m.rows)
		if !m.lineage.Clusters[c].Vague && math.Abs(m.zScore(t.rows, share)) > criticalZ && math.Abs(float64(t.rows)-expected) > expected/4 {
			return true
		}
	}
	return false
}

// zScore is 2·(√count − √(share·n)) / √(1 + n/n₀), for n new rows and a share estimated from n₀. The square root
// stabilises the variance of a Poisson count at 1/4.
func (m *Monitor) zScore(count int, share float64) float64 {
	variance := 1.0
	if m.lineage.Rows > 0 {
		variance += float64(m.rows) / float64(m.lineage.Rows)
	}
	return 2 * (math.Sqrt(float64(count)) - math.Sqrt(share*float64(m.rows))) / math.Sqrt(variance)
}
