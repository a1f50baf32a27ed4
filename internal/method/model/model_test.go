package model

import (
	"slices"
	"testing"

	"github.com/concord/concord/internal/core/random"
	"github.com/concord/concord/internal/method/consensus"
	"github.com/concord/concord/internal/method/resample"
	"github.com/concord/concord/internal/num/matrix"
)

// cloud returns Gaussian points, and on which side of the first axis' zero each lies.
func cloud(n, seed int) (points matrix.Dense[float32], sides []int32) {
	r := random.New(1, "cloud", seed)
	points, sides = matrix.New[float32](n, 3), make([]int32, n)
	for i := range points.Data {
		points.Data[i] = float32(r.NormFloat64())
	}
	for i := range sides {
		if points.Row(i)[0] > 0 {
			sides[i] = 1
		}
	}
	return points, sides
}

// halves returns a model of a cloud's two sides. Every third run sees only two features.
func halves(t *testing.T) (*Model, *consensus.Ensemble) {
	points, sides := cloud(600, 0)
	m, e := &Model{}, &consensus.Ensemble{Weights: slices.Repeat([]float64{1}, points.Rows)}
	trainer, population := Trainer{Points: points, Steps: 5}, resample.NewPopulation(e.Weights, points.Rows)
	var labels, remoteness [][]uint16
	for run := range 40 {
		r := random.New(1, "run", run)
		trained, err := trainer.Train(t.Context(), population.Draw(resample.Bootstrap, 1, r), [3][]int32{{0, 2}}[run%3], 20+run, r)
		if err != nil {
			t.Fatal(err)
		}
		m.Runs, e.Clusters = append(m.Runs, trained.Run), append(e.Clusters, trained.Centroids.Rows)
		labels, remoteness = append(labels, trained.Labels), append(remoteness, trained.Remoteness)
	}
	e.Labels = consensus.Transpose(labels)
	m.Votes = consensus.NewVotes(e.Members(), e.Weights, sides, 2)
	m.Calibration, _ = Calibrate(HeldOut(remoteness))
	if !slices.Equal(m.BaseLabels(points, matrix.Count(points.Rows)).Data, e.Labels.Data) {
		t.Error("the model gives the fitted points other base labels than the runs did")
	}
	return m, e
}

func label(t *testing.T, m *Model, points matrix.Dense[float32], rows []int32) Labels {
	out := NewLabels(points.Rows)
	if err := m.Label(t.Context(), points, nil, rows, out); err != nil {
		t.Fatal(err)
	}
	return out
}

func TestEarlyPollsAgreeWithTheWholeVote(t *testing.T) {
	m, e := halves(t)
	points, _ := cloud(5000, 1)
	rows, ballot, differ := matrix.Count(points.Rows), m.Votes.Ballot(), 0
	got, bases := label(t, m, points, rows), m.BaseLabels(points, rows)
	for i := range rows {
		ballot.Count(bases.Row(i), e.Offsets())
		if winner, _ := ballot.Winner(); winner != got.Clusters[i] {
			differ++
		}
	}
	if differ > 2 {
		t.Errorf("%d of %d points differ", differ, points.Rows)
	}
}

func TestAPointsLabelDependsOnNoOther(t *testing.T) {
	m, _ := halves(t)
	points, _ := cloud(100, 2)
	together := label(t, m, points, matrix.Count(points.Rows))
	for i := range int32(points.Rows) {
		alone := label(t, m, points, []int32{i})
		if alone.Clusters[i] != together.Clusters[i] || alone.Confidences[i] != together.Confidences[i] || alone.Novelties[i] != together.Novelties[i] {
			t.Errorf("point %d is labelled otherwise when alone", i)
		}
	}
}

func TestOnlyFarPointsAreNovel(t *testing.T) {
	m, _ := halves(t)
	points, _ := cloud(1000, 3)
	points.Row(0)[2] = 9
	novelties := label(t, m, points, matrix.Count(points.Rows)).Novelties
	if others := slices.DeleteFunc(slices.Clone(novelties[1:]), func(n float32) bool { return n <= 1 }); novelties[0] <= 1 || len(others) > points.Rows/50 {
		t.Errorf("the far point has novelty %.2f, and %d others are above 1", novelties[0], len(others))
	}
}
