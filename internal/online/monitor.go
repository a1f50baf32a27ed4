package online

import (
	"math"

	"github.com/concord/concord/internal/model"
)

// unlikely is how many standard errors make a difference real. A stream is tested
// without end, so it is far out: chance gets there once in two million tries.
const unlikely = 5

// Monitor compares the labels of new items with those of the items that their model was trained on.
type Monitor struct {
	lineage  *Lineage
	counts   []int
	rows     int
	outliers int
}

// NewMonitor returns a monitor that has seen nothing.
func NewMonitor(l *Lineage) *Monitor {
	return &Monitor{lineage: l, counts: make([]int, len(l.Clusters))}
}

// Rows returns how many labelled items it has seen.
func (m *Monitor) Rows() int { return m.rows }

// See counts the labels from a row on.
func (m *Monitor) See(labels model.Labels, from int) {
	for i := from; i < len(labels.Clusters); i++ {
		if cluster := labels.Clusters[i]; cluster >= 0 {
			m.rows++
			m.counts[cluster]++
			if labels.Novelties[i] > 1 {
				m.outliers++
			}
		}
	}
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
	for c, count := range m.counts {
		share := float64(m.lineage.Clusters[c].Rows) / float64(m.lineage.Rows)
		expected := share * float64(m.rows)
		if math.Abs(m.excess(count, share)) > unlikely && math.Abs(float64(count)-expected) > expected/4 {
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
