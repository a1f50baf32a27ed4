package job

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"google.golang.org/protobuf/types/known/structpb"

	"github.com/concord/concord/internal/distance"
	"github.com/concord/concord/internal/fault"
	"github.com/concord/concord/internal/kmeans"
	"github.com/concord/concord/internal/matrix"
	"github.com/concord/concord/internal/numbering"
	"github.com/concord/concord/internal/prepare"
	"github.com/concord/concord/internal/score"
	"github.com/concord/concord/internal/wire"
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
	mostRestarts = 10_000
	// summaryCells is the most values of centroids that a summary holds.
	summaryCells = 10_000
	// fewCells is the most cells of a sparse table that are simply made dense.
	fewCells = 1 << 22
)

func kmeansKind() kind {
	return kind{
		check: checkKmeans, plan: planKmeans, roles: []string{roleStart, roleCentroids},
		steps: map[string]step{
			"kmeans": stepOf(fitKmeans), updatePAM: stepOf(fitMedoids), stepHolds: holdsStep(),
		},
	}
}

func checkKmeans(work *nodev1.Work) error {
	o := work.GetSpec().GetKmeans()
	labels, centroids := work.GetDatasets()[roleStart] != nil, work.GetDatasets()[roleCentroids] != nil
	if err := cmp.Or(
		checkPreparation(work), metricOf(o).Check(),
		checkChoice("init", cmp.Or(o.GetInit(), kmeans.InitMerge), kmeans.Inits()...),
		checkChoice("update", cmp.Or(o.GetUpdate(), "batch"), "batch", "lloyd", "forgy", updateMacQueen, updatePAM),
		checkCount("k", o.GetK(), kmeans.MostClusters), checkCount("restarts", o.GetRestarts(), mostRestarts), checkCount("iters", o.GetIters(), math.MaxInt32),
	); err != nil {
		return err
	}
	for _, limit := range []struct {
		name  string
		value float64
	}{
		{"tolerance", o.GetTolerance()}, {"target-sse", o.GetTargetSse()}, {"spacing", o.GetSpacing()},
		{"split-above", o.GetSplitAbove()}, {"merge-below", o.GetMergeBelow()}, {"min-size", o.GetMinSize()},
		{"outlier-distance", o.GetOutlierDistance()},
	} {
		if !(limit.value >= 0) || math.IsInf(limit.value, 1) {
			return fault.Invalidf("%s must be a finite number from 0, not %v", limit.name, limit.value)
		}
	}
	switch {
	case labels && centroids || (labels || centroids) && o.GetInit() != "":
		return fault.Invalidf("give only one of --init, --start and --start-centroids")
	case o.GetK() == 0 && !labels && !centroids:
		return fault.Invalidf("give the number of clusters with -k; 'concord cluster' and 'concord stability' can choose it")
	case o.GetSpacing() > 0 && o.GetInit() != kmeans.InitSpaced:
		return fault.Invalidf("--spacing belongs to --init spaced")
	case o.GetUpdate() != updatePAM && (distance.Metric{Name: o.GetMetric()}).Canonical() != prepare.Euclidean:
		return fault.Invalidf("K-means has means only for the euclidean metric; --update pam takes %s", o.GetMetric())
	}
	if o.GetUpdate() == updatePAM {
		return checkMedoids(work)
	}
	return checkRowsForK(work, int(o.GetK()))
}

func planKmeans(p *planner) (*nodev1.Outcome, error) {
	if p.work.GetSpec().GetKmeans().GetUpdate() == updatePAM {
		return planMedoids(p)
	}
	plan := taskPlan{step: "kmeans", datasets: p.work.GetDatasets(), memory: kmeansMemory(p.work)}
	note, blobs, err := runSerial[summaryNote](p, plan.step, plan)
	if err != nil {
		return nil, err
	}
	return note.outcome(blobs, "labels", "centroids")
}

// kmeansMemory counts the table as stored, the rows that a fit holds, and several copies of the centroids.
func kmeansMemory(work *nodev1.Work) int64 {
	const fixed, perRow, perHeldRow, perHeldCell, perCentroidCell = 64 << 20, 80, 100, 12, 80
	stored, o, preparation := work.GetDatasets()[Main], work.GetSpec().GetKmeans(), wire.DecodePreparation(work.GetSpec().GetPreparation())
	rows, columns, size, options := rowCount(stored), int64(columnCount(stored)), storedSize(stored), kmeansOptions(work.GetSpec())
	if options.Stop = kmeansStop(o, rows); len(work.GetDatasets()) > 1 { // a given start, whose k may not be known yet
		options.Labels, options.K = []int32{}, cmp.Or(options.K, 100)
	}
	memory := fixed + size + perRow*int64(rows) + perCentroidCell*int64(options.K)*columns
	asRead := preparation.KeepsZeros()
	if !asRead {
		memory += prepareMemory(stored, 0)
	}
	if components := preparation.Components(); components > 0 {
		columns = min(columns, int64(components))
	}
	if o.GetValidate() || cmp.Or(preparation.PCA, prepare.Off) != prepare.Off {
		memory += 12 * int64(rows) * columns
	}
	sparse := asRead && size < 2*int64(rows)*columns
	if sparse {
		memory += size + perHeldCell*fewCells
	}
	held, width := options.HeldCells(rows, int(columns), sparse)
	return memory + int64(held)*(perHeldRow+perHeldCell*int64(width)) + min(256<<20, int64(held)*int64(options.K)/8)
}

func fitKmeans(ctx context.Context, t *task, _ none) (summaryNote, error) {
	source, err := t.source(ctx, Main)
	if err != nil {
		return nil, err
	}
	table, err := prepare.Open(ctx, source, t.preparation())
	if err != nil {
		return nil, err
	}
	items, err := listItems(ctx, "the data", source)
	if err != nil {
		return nil, err
	}
	summary := &concordv1.KmeansSummary{Items: int32(source.Rows()), Features: int32(table.Report.Features), Preparation: wire.EncodeReport(table.Report)}
	o := t.spec().GetKmeans()
	options := kmeansOptions(t.spec())
	if err := t.readStart(ctx, table, items, &options, summary); err != nil {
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
		if summary.Validation, err = validate(ctx, table.Stream(), score.Clustering{Labels: result.Labels, Weights: table.Weights}, options.Seed); err != nil {
			return nil, err
		}
	}
	order, err := t.writePartition(ctx, items, table.Kept, result.Labels, result.Errors, summary)
	if err != nil {
		return nil, err
	}
	if err := t.writeCentroids(ctx, result.Centroids.Select(order), table.Names, summary); err != nil {
		return nil, err
	}
	return noteOf(&concordv1.Summary{Kind: &concordv1.Summary_Kmeans{Kmeans: summary}})
}

// kmeansOptions lacks a given start, and the rules for stopping.
func kmeansOptions(spec *concordv1.JobSpec) kmeans.Options {
	o := spec.GetKmeans()
	return kmeans.Options{
		K: int(o.GetK()), Init: cmp.Or(o.GetInit(), kmeans.InitMerge), Spacing: o.GetSpacing(), ByItem: o.GetUpdate() == updateMacQueen,
		Isodata:  kmeans.Isodata{SplitAbove: o.GetSplitAbove(), MergeBelow: o.GetMergeBelow(), MinWeight: o.GetMinSize(), OutlierDistance: o.GetOutlierDistance()},
		Restarts: int(o.GetRestarts()), Seed: spec.GetSeed(),
	}
}

// partitionTable sweeps over a table that is large, and else fits its distinct rows in memory.
func partitionTable(ctx context.Context, table *prepare.Table, options kmeans.Options, o *concordv1.KmeansOptions) (_ *kmeans.Result, err error) {
	large, distinct := kmeans.Table{X: table.Stream(), Singles: table.Singles(), Weights: table.Weights}, 0
	if table.Rows*table.Cols > fewCells {
		if large.Sparse, err = table.Sparse(ctx); err != nil {
			return nil, err
		}
	}
	if large.Sample, large.SampleWeights, distinct, err = table.Sample(ctx, large.SampleSize(options.K), options.Seed); err != nil {
		return nil, err
	}
	if options.K > distinct {
		return nil, tooFewItems(options.K, distinct, "distinct items", table.Report.Items, table.Report.Columns)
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

// kmeansStop goes on to stable labels, unless asked not to or the items are many.
func kmeansStop(o *concordv1.KmeansOptions, items int) kmeans.Stop {
	const fewItems, tolerance = 10_000, 1e-4
	stop := kmeans.Stop{Steps: int(cmp.Or(o.GetIters(), defaultSteps)), Tolerance: o.GetTolerance(), Target: o.GetTargetSse()}
	if o.Tolerance == nil && items > fewItems {
		stop.Tolerance = tolerance
	}
	return stop
}

// writePartition numbers the clusters of the kept rows, writes their labels and
// puts their sizes and errors in the summary. It returns the clusters in their new order.
func (t *task) writePartition(ctx context.Context, items itemList, kept, labels []int32, errors []float64, summary *concordv1.KmeansSummary) ([]int32, error) {
	summary.Outliers = int32(len(labels))
	labels = ofAllRows(labels, kept, items.rows)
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
	summary.Warnings = append(summary.Warnings, validationWarnings(summary.GetValidation())...)
	if summary.GetStopped() == kmeans.BySteps {
		summary.Warnings = append(summary.Warnings, "labels were still changing at the last step; --iters allows more")
	}
	return order, t.writeLabels(ctx, "labels", &concordv1.Labels{Ids: items.ids, Clusters: numbering.Apply(numbers, labels)})
}

// ofAllRows gives -1 to the rows that were not kept. Nil keeps all.
func ofAllRows(labels, kept []int32, rows int) []int32 {
	if kept == nil {
		return labels
	}
	all := slices.Repeat([]int32{-1}, rows)
	for i, row := range kept {
		all[row] = labels[i]
	}
	return all
}

func (t *task) writeCentroids(ctx context.Context, centroids matrix.Dense[float64], names []string, summary *concordv1.KmeansSummary) error {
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
	return t.writeColumns(ctx, "centroids", centroids, names...)
}
