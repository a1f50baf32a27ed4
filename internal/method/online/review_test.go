package online

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/concord/concord/internal/method/model"
	"github.com/concord/concord/internal/num/matrix"
)

// reviewAfter reviews 2,000 known rows and 1,000 new ones, of three round clusters. change edits each new row.
func reviewAfter(seed uint64, features int, change func(point []float32, cluster *int32, novelty *float32)) Review {
	const known, rows = 2000, 3000
	r, l := rand.New(rand.NewPCG(seed, 1)), &Lineage{Clusters: make([]Cluster, 3), Rows: known}
	points, labels, offsets, pointOf := matrix.New[float32](rows, features), model.NewLabels(rows), make([]int64, rows), make([]int32, known)
	for i := range rows {
		labels.Clusters[i], offsets[i] = r.Int32N(3), int64(i)
		for j := range features {
			points.Row(i)[j] = float32(r.NormFloat64())
		}
		if i < known {
			pointOf[i] = int32(i)
			l.Clusters[labels.Clusters[i]].Rows++
		} else {
			change(points.Row(i), &labels.Clusters[i], &labels.Novelties[i])
		}
	}
	l.locate(points, pointOf, labels.Clusters)
	return l.Review(points, offsets, labels, known)
}

func TestSteadyDataRaisesNoAlarm(t *testing.T) {
	for seed := range uint64(150) {
		if r := reviewAfter(seed, []int{1, 3, 40}[seed%3], func([]float32, *int32, *float32) {}); r.Changed() {
			t.Errorf("seed %d: %+v", seed, r)
		}
	}
}

func TestReviewFindsEachChange(t *testing.T) {
	moved := reviewAfter(1, 16, func(point []float32, cluster *int32, _ *float32) {
		if *cluster == 1 {
			point[3] += 2
		}
	})
	if !moved.Surprised || moved.Unfamiliar || !slices.Equal(moved.Moved, []bool{false, true, false}) {
		t.Errorf("a move: %+v", moved)
	}
	vanished := reviewAfter(1, 16, func(_ []float32, cluster *int32, _ *float32) { *cluster %= 2 })
	if !vanished.Surprised || vanished.Unfamiliar || slices.Contains(vanished.Moved, true) {
		t.Errorf("a cluster that vanishes: %+v", vanished)
	}
	strangers := reviewAfter(1, 16, func(point []float32, _ *int32, novelty *float32) {
		if point[0] > 1.7 {
			*novelty = 2
		}
	})
	if !strangers.Unfamiliar {
		t.Errorf("4%% outliers: %+v", strangers)
	}
}

func TestTrainingBeginsAfterAClusterThatIsOver(t *testing.T) {
	l, offsets := &Lineage{Clusters: make([]Cluster, 2)}, make([]int64, 400)
	for last, want := range map[int]int64{98: 1099, 102: 0, 8: 0} {
		clusters := make([]int32, len(offsets))
		for i := range offsets {
			if offsets[i] = int64(1000 + i); i <= last && i%2 == 0 {
				clusters[i] = 1
			}
		}
		if got := l.TrainFrom(Retention{Window: 400}, 1400, offsets, clusters); got != want {
			t.Errorf("with the last item at %d: %d, want %d", offsets[last], got, want)
		}
	}
}
