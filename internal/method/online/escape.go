package online

import (
	"slices"

	"github.com/concord/concord/internal/method/consensus"
	"github.com/concord/concord/internal/num/matrix"
	"github.com/concord/concord/internal/num/score"
)

// escapes returns each of k clusters' escape probability: the chance that a random member of an item's base cluster,
// in a random run, is in another cluster. Items without a cluster do not count.
func escapes(runs matrix.Dense[uint16], labels []int32, k int) []float32 {
	chances, bases := make([]float32, k), make([]int32, runs.Rows)
	for run := range runs.Cols {
		for i := range bases {
			bases[i] = int32(runs.Row(i)[run])
		}
		table := score.Cross(labels, bases, nil)
		for _, cell := range table.Cells {
			chances[cell.Row] += float32(cell.Count * (1 - cell.Count/table.Cols[cell.Col]) / table.Rows[cell.Row] / float64(runs.Cols))
		}
	}
	return chances
}

// Escapes returns the escape probabilities of k clusters in an ensemble's RunsToCompare.
func Escapes(e *consensus.Ensemble, labels []int32, k int) []float32 {
	return escapes(e.Labels.SelectColumns(RunsToCompare(e.Clusters)), labels, k)
}

// mixing is the sum of the escape probabilities of two groups of items, taken alone.
// It is 0 if no base cluster has items of both, and near 1 if the runs do not tell them apart.
func mixing(runs matrix.Dense[uint16], some, others []int32) float32 {
	labels := append(make([]int32, len(some)), slices.Repeat([]int32{1}, len(others))...)
	both := escapes(runs.Select(slices.Concat(some, others)), labels, 2)
	return both[0] + both[1]
}

// clearlyAbove reports whether one figure of a border exceeds another by more than two ensembles of the same n items
// differ: whether high > 2·low + max(0.05, 1/√n).
func clearlyAbove(high, low float32, n int) bool {
	return high > low+low+max(0.05, 1/matrix.Sqrt32(float32(max(1, n))))
}

// RunsToCompare takes each run's number of clusters, and picks a few runs from the middle and the finer part of that range.
// Coarser ones join whole clusters, and the finest hardly cross any border.
func RunsToCompare(clusters []int) []int32 {
	const most = 12
	order := matrix.Count(len(clusters))
	slices.SortStableFunc(order, func(a, b int32) int { return clusters[a] - clusters[b] })
	order = order[2*len(order)/5 : (4*len(order)+4)/5]
	picked := make([]int32, min(most, len(order)))
	for i := range picked {
		picked[i] = order[i*len(order)/len(picked)]
	}
	return picked
}

// runsLike returns the labels of the runs whose numbers of clusters are nearest to the given ones.
func runsLike(e *consensus.Ensemble, clusters []int) matrix.Dense[uint16] {
	var picked []int32
	for _, wanted := range clusters {
		gap := func(run int32) int { return max(e.Clusters[run]-wanted, wanted-e.Clusters[run]) }
		picked = append(picked, slices.MinFunc(matrix.Count(e.Runs()), func(a, b int32) int { return gap(a) - gap(b) }))
	}
	return e.Labels.SelectColumns(picked)
}
