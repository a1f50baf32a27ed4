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
		checkPreparation(work), distance.Metric{Name: o.GetMetric(), P: o.GetP()}.Check(),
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
	const bytesPerCell, bytesPerRow, fixed = 20, 140, 64 << 20
	stored, o := p.work.GetDatasets()[Main], p.work.GetSpec().GetKmeans()
	if o.GetUpdate() == updatePAM {
		return planMedoids(p)
	}
	rows := int64(rowCount(stored))
	plan := taskPlan{step: "kmeans", datasets: p.work.GetDatasets()}
	plan.memory = fixed + rows*(bytesPerRow+bytesPerCell*int64(columnCount(stored))) + min(256<<20, rows*int64(o.GetK())/8)
	note, blobs, err := runSerial[summaryNote](p, plan.step, plan)
	if err != nil {
		return nil, err
	}
	return note.outcome(blobs, "labels", "centroids")
}

func fitKmeans(ctx context.Context, t *task, _ none) (summaryNote, error) {
	source, err := t.source(ctx, Main)
	if err != nil {
		return nil, err
	}
	table, x, err := prepare.Stream(ctx, source, t.preparation())
	if err != nil {
		return nil, err
	}
	items, err := listItems(ctx, "the data", source)
	if err != nil {
		return nil, err
	}
	distinct, err := table.Distinct(ctx)
	if err != nil {
		return nil, err
	}
	summary := &concordv1.KmeansSummary{Items: int32(source.Rows()), Features: int32(table.Report.Features), Preparation: wire.EncodeReport(table.Report)}
	o := t.spec().GetKmeans()
	options := kmeans.Options{
		K: int(o.GetK()), Init: cmp.Or(o.GetInit(), kmeans.InitMerge), Spacing: o.GetSpacing(), ByItem: o.GetUpdate() == updateMacQueen,
		Isodata: kmeans.Isodata{SplitAbove: o.GetSplitAbove(), MergeBelow: o.GetMergeBelow(), MinWeight: o.GetMinSize(), OutlierDistance: o.GetOutlierDistance()},
		Seed:    t.spec().GetSeed(),
	}
	if err := t.readStart(ctx, table, items, &options, summary); err != nil {
		return nil, err
	}
	if options.K > len(distinct.Rows) {
		return nil, tooFewItems(options.K, len(distinct.Rows), "distinct items", source.Rows(), table.Report.Columns)
	}
	options.Restarts, options.Stop = int(o.GetRestarts()), kmeansStop(o, len(distinct.Rows))
	data := kmeans.Data{X: x, Weights: table.Weights, Distinct: distinct.Rows, DistinctWeights: distinct.Weights, Of: distinct.Of}
	result, err := kmeans.Fit(ctx, data, options)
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
		all := matrix.New[float64](x.Rows, x.Cols)
		x.Read(all, 0)
		if summary.Validation, err = validate(ctx, all, score.Clustering{Labels: result.Labels, Weights: table.Weights}, options.Seed); err != nil {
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
