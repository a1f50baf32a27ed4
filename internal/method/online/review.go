package online

import (
	"math"
	"slices"

	"github.com/concord/concord/internal/method/model"
	"github.com/concord/concord/internal/num/matrix"
	"github.com/concord/concord/internal/num/numbering"
)

// Review is what a model's own labels say about the items that have come since it was trained.
type Review struct {
	Unfamiliar, Surprised bool   // as a Monitor finds
	Moved                 []bool // by cluster
}

// Changed reports whether the review found anything.
func (r Review) Changed() bool { return r.Surprised || slices.Contains(r.Moved, true) }

// Review takes points in order of arrival, with their offsets and labels. The model
// was trained on those before the row fresh. A move that has been reported is left out.
func (l *Lineage) Review(points matrix.Dense[float32], offsets []int64, labels model.Labels, fresh int) Review {
	monitor := NewMonitor(l)
	monitor.See(points, labels, fresh)
	r := Review{Unfamiliar: monitor.Unfamiliar(), Surprised: monitor.Surprised(), Moved: make([]bool, len(l.Clusters))}
	familiar := slices.Clone(labels.Clusters)
	for i, c := range familiar {
		if c >= 0 && (labels.Novelties[i] > 1 || offsets[i] < l.Clusters[c].Drifted) {
			familiar[i] = -1
		}
	}
	members := numbering.Group(familiar, len(l.Clusters))
	for c := range r.Moved {
		rows := members.Of(c)
		r.Moved[c] = !l.Clusters[c].Vague && meansDiffer(points, rows[:len(rows)/2], rows[len(rows)/2:])
	}
	return r
}

// TrainFrom returns the offset of the first item to train on, given the labels of a
// window's sample. A cluster that has had no item for three quarters of the window
// is over, and training then begins after its last.
func (l *Lineage) TrainFrom(r Retention, items int64, offsets []int64, clusters []int32) int64 {
	const minRows = 10 // by chance, so many all lie in the first quarter once in a million
	from, rows, lasts := l.From, make([]int, len(l.Clusters)), make([]int64, len(l.Clusters))
	for i, c := range clusters {
		if c >= 0 && offsets[i] >= l.From {
			rows[c], lasts[c] = rows[c]+1, offsets[i]
		}
	}
	for c, last := range lasts {
		if r.Window > 0 && rows[c] >= minRows && 4*(items-last) > 3*int64(r.Window) && last < offsets[len(offsets)-1] {
			from = max(from, last+1)
		}
	}
	if from > offsets[len(offsets)-1] { // the later items have been removed
		return 0
	}
	return from
}

// meansDiffer is a two-sample z-test that also asks for a difference of half a standard deviation. Every other row
// estimates the direction of the difference, and the rest are tested along it, so that many features raise no false
// alarm.
func meansDiffer(points matrix.Dense[float32], older, newer []int32) bool {
	const minRows = 20
	if len(older) < minRows {
		return false
	}
	direction := make([]float64, points.Cols)
	for i := 0; i < len(older); i += 2 {
		from, to := points.Row(int(older[i])), points.Row(int(newer[i]))
		for j := range direction {
			direction[j] += float64(to[j] - from[j])
		}
	}
	before, beforeVariance := momentsAlong(direction, points, older)
	after, afterVariance := momentsAlong(direction, points, newer)
	deviation := math.Sqrt((beforeVariance + afterVariance) / 2)
	standardError := deviation * math.Sqrt(2/float64(len(older)/2))
	return after-before > max(deviation/2, criticalZ*standardError)
}

// momentsAlong returns the mean and the variance, in a direction, of the second, fourth, … of some rows.
func momentsAlong(direction []float64, points matrix.Dense[float32], rows []int32) (mean, variance float64) {
	n := 0.0
	for i := 1; i < len(rows); i += 2 {
		place := 0.0
		for j, x := range points.Row(int(rows[i])) {
			place += float64(direction[j] * float64(x))
		}
		n++
		step := place - mean
		mean += step / n
		variance += float64(step * (place - mean))
	}
	return mean, variance / (n - 1)
}
