// Package toolbox has the jobs of one step: inspect, kmeans, linkage, pdist, score and tree.
package toolbox

import (
	"context"
	"fmt"
	"math"

	"google.golang.org/protobuf/types/known/structpb"

	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/data/prepare"
	"github.com/concord/concord/internal/job/input"
	"github.com/concord/concord/internal/job/plan"
	"github.com/concord/concord/internal/node/wire"
	"github.com/concord/concord/internal/num/kmeans"
	"github.com/concord/concord/internal/num/matrix"
	"github.com/concord/concord/internal/num/numbering"
	"github.com/concord/concord/internal/num/score"
	nodev1 "github.com/concord/concord/proto/concord/node/v1"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

// The roles of the datasets that a kmeans job may start from.
const (
	roleStart     = "start"
	roleCentroids = "centroids"
)

const (
	updateMacQueen = "macqueen"
	updatePAM      = "pam"

	defaultSteps = 300
	maxRestarts  = 10_000
	// summaryCells is the most values of centroids that a summary holds.
	summaryCells = 10_000
	// fewCells is the most cells of a sparse table that are simply made dense.
	fewCells = 1 << 22
)

// Kmeans is the job that makes one partition by K-means or PAM.
var Kmeans = plan.Kind{Check: checkKmeans, Plan: planKmeans, Roles: []string{roleStart, roleCentroids}}

func planKmeans(p *plan.Planner) (*nodev1.Outcome, error) {
	if p.Work.GetSpec().GetKmeans().GetUpdate() == updatePAM {
		return planMedoids(p)
	}
	call := stepKmeans.Call(plan.None{}, plan.Needs{Datasets: p.Work.GetDatasets(), Memory: kmeansMemory(p.Work), Extra: kmeansExtra(p)})
	note, blobs, err := plan.RunOne(p, "kmeans", call)
	if err != nil {
		return nil, err
	}
	return plan.Outcome(note, blobs, "labels", "centroids"), nil
}

var stepKmeans = plan.NewStep("kmeans", fitKmeans)

func fitKmeans(ctx context.Context, t *plan.Task, _ plan.None) (*concordv1.Summary, error) {
	source, err := t.Source(ctx, plan.Main)
	if err != nil {
		return nil, err
	}
	table, err := prepare.Open(ctx, source, input.Preparation(t))
	if err != nil {
		return nil, err
	}
	items, err := input.ListItems(ctx, "the data", source)
	if err != nil {
		return nil, err
	}
	summary := &concordv1.KmeansSummary{Items: int32(source.Rows()), Features: int32(table.Report.Features), Preparation: wire.EncodeReport(table.Report)}
	o := t.Spec().GetKmeans()
	options := kmeansOptions(t.Spec())
	if err := readStart(ctx, t, table, items, &options, summary); err != nil {
		return nil, err
	}
	result, err := partitionTable(ctx, table, options, o)
	if err != nil {
		return nil, err
	}
	if found := result.Centroids.Rows; found < options.K && options.Isodata == (kmeans.Isodata{}) {
		summary.Warnings = append(summary.Warnings, fmt.Sprintf("only %d of the %d clusters have items", found, options.K))
	}
	if result.Rounded {
		summary.Warnings = append(summary.Warnings, "some clusters lie so far from the rest that the search, which keeps 7 digits, could not see within them; cluster those apart")
	}
	summary.Steps, summary.Stopped, summary.Restarts = int32(result.Steps), result.Stopped, int32(result.Restarts)
	if o.GetValidate() {
		if summary.Validation, err = input.Validate(ctx, table.Stream(), score.Clustering{Labels: result.Labels, Weights: table.Weights}, options.Seed); err != nil {
			return nil, err
		}
	}
	order, err := writePartition(ctx, t, items, table.Kept, result.Labels, result.Errors, summary)
	if err != nil {
		return nil, err
	}
	if err := writeCentroids(ctx, t, result.Centroids.Select(order), table.Names, summary); err != nil {
		return nil, err
	}
	return &concordv1.Summary{Kind: &concordv1.Summary_Kmeans{Kmeans: summary}}, nil
}

// partitionTable sweeps over a table that is large, and else fits its distinct rows in memory.
func partitionTable(ctx context.Context, table *prepare.Table, options kmeans.Options, o *concordv1.KmeansOptions) (_ *kmeans.Result, err error) {
	large := kmeans.Table{X: table.Stream(), Singles: table.Singles(), Weights: table.Weights}
	if table.Rows*table.Cols > fewCells {
		if large.Sparse, err = table.Sparse(ctx); err != nil {
			return nil, err
		}
	}
	var distinct int
	if large.Sample, large.SampleWeights, distinct, err = table.Sample(ctx, large.SampleSize(options.K), options.Seed); err != nil {
		return nil, err
	}
	if options.K > distinct {
		return nil, input.TooFewItems(options.K, distinct, "distinct items", table.Report.Items, table.Report.Columns)
	}
	if options.Stop = kmeansStop(o, distinct); options.Sweeps(distinct, table.Cols, large.Sparse != nil) {
		return kmeans.Sweep(ctx, large, options)
	}
	d, err := table.Distinct(ctx)
	if err != nil {
		return nil, err
	}
	return kmeans.Fit(ctx, kmeans.Data{X: large.X, Weights: table.Weights, Distinct: d.Rows, DistinctWeights: d.Weights, Of: d.Of}, options)
}

// writePartition numbers the clusters of the kept rows, writes their labels and
// puts their sizes and errors in the summary. It returns the clusters in their new order.
func writePartition(ctx context.Context, t *plan.Task, items input.ItemList, kept, labels []int32, errors []float64, summary *concordv1.KmeansSummary) ([]int32, error) {
	summary.Outliers = int32(len(labels))
	labels = input.OfAllRows(labels, kept, items.Rows, -1)
	tally := numbering.Count(labels, 0)
	numbers, sizes := tally.Numbers()
	order := make([]int32, len(numbers))
	for cluster, number := range numbers {
		order[number-1] = int32(cluster)
	}
	summary.K, summary.Sizes = int32(len(sizes)), sizes
	for i, size := range sizes {
		summary.ClusterSse = append(summary.ClusterSse, errors[order[i]])
		summary.Sse += errors[order[i]]
		summary.Outliers -= size
	}
	if math.IsInf(summary.GetSse(), 0) {
		return nil, fault.Invalidf("the squared error is too large to hold: scale the values or the weights down")
	}
	summary.Warnings = append(summary.Warnings, input.ValidationWarnings(summary.GetValidation())...)
	if summary.GetStopped() == kmeans.BySteps {
		summary.Warnings = append(summary.Warnings, "labels were still changing at the last step; --iters allows more")
	}
	return order, t.WriteLabels(ctx, "labels", &concordv1.Labels{Ids: items.IDs, Clusters: numbering.Apply(numbers, labels)})
}

func writeCentroids(ctx context.Context, t *plan.Task, centroids matrix.Dense[float64], names []string, summary *concordv1.KmeansSummary) error {
	for c := 0; c < centroids.Rows && len(centroids.Data) <= summaryCells; c++ {
		list := &structpb.ListValue{}
		for _, value := range centroids.Row(c) {
			list.Values = append(list.Values, structpb.NewNumberValue(value))
		}
		summary.Centroids = append(summary.Centroids, list)
	}
	if len(names) > summaryCells { // every chunk would repeat them
		names = nil
	}
	return t.WriteColumns(ctx, "centroids", centroids, names...)
}
