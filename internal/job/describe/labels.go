package describe

import (
	"cmp"
	"context"
	"slices"

	"github.com/concord/concord/internal/job/ensemble"
	"github.com/concord/concord/internal/job/plan"
	"github.com/concord/concord/internal/method/marker"
	"github.com/concord/concord/internal/num/matrix"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

// labelling is a task's input labels. They may be too many to hold, so each use reads them again.
type labelling struct {
	task  *plan.Task
	sizes []int // by the number of the cluster; 0 is no cluster
}

func openLabels(ctx context.Context, t *plan.Task) (labelling, error) {
	sizes := []int{0}
	err := ensemble.EachLabels(ctx, t, plan.OutputLabels, func(chunk *concordv1.Labels) {
		for _, cluster := range chunk.GetClusters() {
			for int(cluster) >= len(sizes) {
				sizes = append(sizes, 0)
			}
			sizes[cluster]++
		}
	})
	return labelling{t, sizes}, err
}

// largest returns the numbers of the n largest clusters, ascending. The numbers may have gaps.
func (l labelling) largest(n int) []int32 {
	numbers := slices.DeleteFunc(matrix.Count(len(l.sizes)), func(number int32) bool { return number == 0 || l.sizes[number] == 0 })
	slices.SortStableFunc(numbers, func(a, b int32) int { return cmp.Compare(l.sizes[b], l.sizes[a]) })
	numbers = numbers[:min(len(numbers), n)]
	slices.Sort(numbers)
	return numbers
}

// draw takes about n of the items, and also returns their labels.
func (l labelling) draw(ctx context.Context, described []int32, n int) (sample, *concordv1.Labels, error) {
	groupOf, sizes := groupsOf(matrix.Count(len(l.sizes)), described), make([]int, len(described)+1)
	for number, size := range l.sizes[1:] {
		sizes[groupOf[number+1]] += size
	}
	s, labels, selection, row := sample{Numbers: described}, &concordv1.Labels{}, marker.NewSelection(sizes, n), 0
	err := ensemble.EachLabels(ctx, l.task, plan.OutputLabels, func(chunk *concordv1.Labels) {
		for i, cluster := range chunk.GetClusters() {
			if group := groupOf[cluster]; group >= 0 && selection.Takes(row, group) {
				s.Rows, s.Groups, s.StandsFor = append(s.Rows, int32(row)), append(s.Groups, group), append(s.StandsFor, selection.StandsFor(group))
				labels.Clusters, labels.Confidences = append(labels.Clusters, cluster), append(labels.Confidences, plan.Span(chunk.GetConfidences(), i, i+1)...)
			}
			row++
		}
	})
	return s, labels, err
}
