package toolbox

import (
	"context"
	"fmt"
	"slices"

	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/data/dataset"
	"github.com/concord/concord/internal/data/prepare"
	"github.com/concord/concord/internal/job/input"
	"github.com/concord/concord/internal/job/plan"
	"github.com/concord/concord/internal/num/kmeans"
	"github.com/concord/concord/internal/num/matrix"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

// readStart puts the labels or centroids that the job was given, and their k, in options.
func readStart(ctx context.Context, t *plan.Task, table *prepare.Table, items input.ItemList, options *kmeans.Options, summary *concordv1.KmeansSummary) (err error) {
	var k int
	switch datasets := t.GetWork().GetDatasets(); {
	case datasets[roleStart] != nil:
		options.Labels, k, err = startLabels(ctx, t, items, table.Kept, summary)
	case datasets[roleCentroids] != nil:
		options.Centroids, err = startCentroids(ctx, t, table)
		k = options.Centroids.Rows
	default:
		return nil
	}
	switch {
	case err != nil:
		return err
	case options.K != 0 && options.K != k:
		return fault.Invalidf("k is %d, but the start has %d clusters", options.K, k)
	case k > kmeans.MaxClusters:
		return fault.TooLargef("the start has %d clusters, over the limit of %d", k, kmeans.MaxClusters)
	}
	options.K = k
	return nil
}

// startLabels returns a label under k, or -1, for each kept item.
func startLabels(ctx context.Context, t *plan.Task, items input.ItemList, kept []int32, summary *concordv1.KmeansSummary) (labels []int32, k int, err error) {
	given, labels, err := input.LabelColumn(ctx, t, roleStart, "the start", "start-column", t.Spec().GetKmeans().GetStartColumn())
	if err != nil {
		return nil, 0, err
	}
	labels, warning, err := given.Carry(labels, items)
	if err != nil {
		return nil, 0, err
	}
	if warning != "" {
		summary.Warnings = append(summary.Warnings, warning)
	}
	if kept != nil {
		labels = matrix.Pick(labels, kept)
	}
	numbers := slices.Repeat([]int32{-1}, int(slices.Max(labels))+1)
	for i, label := range labels {
		if label >= 0 {
			if numbers[label] < 0 {
				numbers[label] = int32(k)
				k++
			}
			labels[i] = numbers[label]
		}
	}
	if k == 0 {
		return nil, 0, fault.Invalidf("the start labels none of the items")
	}
	return labels, k, nil
}

// startCentroids takes the columns that are named as the features are, or else all, in order.
func startCentroids(ctx context.Context, t *plan.Task, table *prepare.Table) (centroids matrix.Dense[float64], err error) {
	source, err := t.Source(ctx, roleCentroids)
	if err != nil {
		return centroids, err
	}
	given, err := prepare.Load(ctx, source, prepare.Options{Input: dataset.Observations})
	if err != nil {
		return centroids, fmt.Errorf("the centroids: %w", err)
	}
	places := map[string]int{}
	for place, name := range given.Names {
		places[name] = place
	}
	absent := func(name string) bool { _, found := places[name]; return !found }
	if table.Names != nil && len(places) == given.Cols && !slices.ContainsFunc(table.Names, absent) {
		centroids = matrix.New[float64](given.Rows, table.Cols)
		for i := range centroids.Data {
			centroids.Data[i] = given.Row(i / table.Cols)[places[table.Names[i%table.Cols]]]
		}
		return centroids, nil
	}
	if given.Cols != table.Cols {
		return centroids, fault.Invalidf("the centroids have %d features and the data has %d", given.Cols, table.Cols)
	}
	return given.Dense, nil
}
