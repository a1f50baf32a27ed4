// Package combine is the job that finds the consensus of clusterings made elsewhere.
package combine

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"google.golang.org/protobuf/proto"

	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/data/dataset"
	"github.com/concord/concord/internal/data/prepare"
	"github.com/concord/concord/internal/job/ensemble"
	"github.com/concord/concord/internal/job/input"
	"github.com/concord/concord/internal/job/plan"
	"github.com/concord/concord/internal/method/consensus"
	"github.com/concord/concord/internal/node/wire"
	"github.com/concord/concord/internal/num/kernel"
	"github.com/concord/concord/internal/num/matrix"
	"github.com/concord/concord/internal/render/view"
	nodev1 "github.com/concord/concord/proto/concord/node/v1"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

// UsualSample is the default of --sample: the most distinct rows that a method sees.
const UsualSample = 20_000

// Kind is the combine job.
var Kind = plan.Kind{Check: checkCombine, Plan: planCombine}

func checkCombine(work *nodev1.Work) error {
	o, stored := work.GetSpec().GetCombine(), work.GetDatasets()[plan.Main]
	p := cmp.Or(work.GetSpec().GetPreparation(), &concordv1.Preparation{})
	err := cmp.Or(plan.CheckCount("k", o.GetK(), ensemble.MaxK), plan.CheckCount("min-size", o.GetMinSize(), math.MaxInt32), plan.CheckCount("sample", o.GetSample(), ensemble.MaxSample))
	switch {
	case err != nil:
		return err
	case plan.RowCount(stored) == 0 || plan.ColumnCount(stored) == 0:
		return fault.Invalidf("there is nothing to combine: %s", prepare.Shape(plan.RowCount(stored), plan.ColumnCount(stored)))
	case int(o.GetK()) > sampleOf(o):
		return fault.Invalidf("k = %d exceeds --sample %d", o.GetK(), sampleOf(o))
	case !(o.GetBalance() >= 0):
		return fault.Invalidf("--balance must be 0 or more, not %v", o.GetBalance())
	case !proto.Equal(p, &concordv1.Preparation{Columns: p.GetColumns(), Drop: p.GetDrop()}):
		return fault.Invalidf("labels are names, so of the options that prepare data only --columns and --drop apply to them")
	}
	if o.GetMatrix() {
		if err := ensemble.CheckMatrixItems(plan.RowCount(stored)); err != nil {
			return err
		}
	}
	_, err = MethodOf(o)
	return cmp.Or(err, input.CheckRowsForK(work, int(o.GetK())))
}

func sampleOf(o *concordv1.CombineOptions) int { return int(cmp.Or(o.GetSample(), UsualSample)) }

// MethodOf returns the method that the options name, or nil for auto.
func MethodOf(o *concordv1.CombineOptions) (*consensus.Method, error) {
	if o.GetMethod() == "" || o.GetMethod() == "auto" {
		return nil, nil
	}
	method, err := consensus.MethodNamed(o.GetMethod(), "auto")
	return &method, err
}

func planCombine(p *plan.Planner) (*nodev1.Outcome, error) {
	o, stored := p.Work.GetSpec().GetCombine(), p.Work.GetDatasets()[plan.Main]
	note, blobs, err := plan.RunOne(p, "combine", stepCombine.Call(plan.None{}, plan.Needs{
		Datasets: p.MainData(),
		Memory:   combineMemory(p.Work),
		Extra:    ExtraMemory(int64(min(plan.RowCount(stored), sampleOf(o))), int64(plan.ColumnCount(stored)), o.GetK()),
	}))
	if err != nil {
		return nil, err
	}
	if o.GetMatrix() {
		written, err := plan.Run(p, "matrix", ensemble.MatrixTasks(blobs, plan.RowCount(stored))...)
		if err != nil {
			return nil, err
		}
		blobs.Add(written.Blobs)
	}
	return plan.Outcome(note, blobs, plan.OutputLabels, ensemble.OutputMatrix, ensemble.OutputMap, ensemble.OutputView), nil
}

// combineMemory counts three copies of the labels, the methods' lists for the
// sample, and the condensed matrix that a linkage needs if there are gaps.
func combineMemory(work *nodev1.Work) int64 {
	const perItem, perLabel, perSampledLabel = 100, 6, 120
	o, stored := work.GetSpec().GetCombine(), work.GetDatasets()[plan.Main]
	rows, columns, sampled := int64(plan.RowCount(stored)), int64(plan.ColumnCount(stored)), int64(min(plan.RowCount(stored), sampleOf(o)))
	memory := rows*(perItem+perLabel*columns) + perSampledLabel*sampled*columns
	if method, _ := MethodOf(o); method == nil || method.Linkage != nil { // the name has been checked
		memory += 2 * sampled * sampled
	}
	if ensemble.WantsPicture(work.GetSpec()) {
		memory += ensemble.PictureMemory(int(rows), 0)
	}
	return memory
}

var stepCombine = plan.NewStep("combine", runCombine)

func runCombine(ctx context.Context, t *plan.Task, _ plan.None) (*concordv1.Summary, error) {
	o, summary := t.Spec().GetCombine(), &concordv1.CombineSummary{}
	source, err := t.Source(ctx, plan.Main)
	if err != nil {
		return nil, err
	}
	given, err := ReadClusterings(ctx, t, source, summary)
	if err != nil {
		return nil, err
	}
	k, rows := int(o.GetK()), min(given.Items(), sampleOf(o))
	if k == 0 {
		k = min(given.TypicalK(), rows, ensemble.MaxK)
		summary.Warnings = append(summary.Warnings, fmt.Sprintf("k = %d follows the median of the clusterings' own; -k sets another", k))
	}
	if k > given.Items() {
		return nil, input.TooFewItems(k, given.Items(), "items that the clusterings tell apart", source.Rows(), len(source.Schema.Columns))
	}
	combined, err := Combine(ctx, given, o, k, t.Spec().GetSeed())
	if err != nil {
		return nil, err
	}
	labels, err := describeCombined(ctx, summary, given, combined, k)
	if err != nil {
		return nil, err
	}
	if o.GetMatrix() {
		if err := t.Write(ctx, ensemble.BlobEnsemble, wire.EncodeEnsemble(given.ByItem())); err != nil {
			return nil, err
		}
	}
	if ensemble.WantsPicture(t.Spec()) {
		runs := ensemble.RunsOfRows(given.Ensemble, given.Of)
		result := view.Level{Clusters: labels.GetClusters(), Confidences: labels.GetConfidences(), Runs: runs}
		if err := ensemble.WritePicture(ctx, t, view.Clustering{Source: source, OfLabels: true, Level: result}, runs); err != nil {
			return nil, err
		}
	}
	if err := t.WriteItemLabels(ctx, plan.OutputLabels, source, labels); err != nil {
		return nil, err
	}
	return &concordv1.Summary{Kind: &concordv1.Summary_Combine{Combine: summary}}, nil
}

// Combine runs the options' method, or the best one.
func Combine(ctx context.Context, given *consensus.Given, o *concordv1.CombineOptions, k int, seed uint64) (*consensus.Combined, error) {
	method, err := MethodOf(o)
	if err != nil {
		return nil, err
	}
	problem, rows := consensus.Problem{K: k, MinSize: float64(o.GetMinSize()), Balance: o.Balance, Seed: seed}, min(given.Items(), sampleOf(o))
	if method == nil {
		return given.Auto(ctx, problem, rows)
	}
	return given.Combine(ctx, problem, *method, rows)
}

// ReadClusterings loads the columns that have labels, and warns of odd ones.
func ReadClusterings(ctx context.Context, t *plan.Task, source *dataset.Source, summary *concordv1.CombineSummary) (*consensus.Given, error) {
	columns, err := prepare.LabelColumns(source.Schema, input.Preparation(t))
	if err != nil {
		return nil, err
	}
	if len(columns) > consensus.MaxRuns {
		return nil, fault.TooLargef("%d clusterings are over the limit of %d; if the rows are the clusterings, add --transpose", len(columns), consensus.MaxRuns)
	}
	labels, err := prepare.LoadLabels[uint16](ctx, source, columns)
	if err != nil {
		return nil, err
	}
	var filled []int32
	var empty, distinct []string
	for j, count := range labels.Counts {
		if count == 0 {
			empty = append(empty, labels.Names[j])
			continue
		}
		if filled = append(filled, int32(j)); mostlyDistinct(count, source.Rows()) {
			distinct = append(distinct, labels.Names[j])
		}
	}
	if len(filled) == 0 {
		return nil, fault.Invalidf("there is nothing to combine: no column has any label")
	}
	if len(empty) > 0 {
		labels.Codes, labels.Counts = labels.Codes.Select(filled), matrix.Pick(labels.Counts, filled)
		summary.Warnings = append(summary.Warnings, fmt.Sprintf("columns without a label are left out: %s", prepare.Listed(empty)))
	}
	if len(distinct) > 0 {
		summary.Warnings = append(summary.Warnings, fmt.Sprintf("all or most items have a label of their own in column %s; --id or --drop leaves out a column that is no clustering", prepare.Listed(distinct)))
	}
	return consensus.NewGiven(ctx, labels.Codes, labels.Counts)
}

// mostlyDistinct reports whether so many labels suggest ids or measurements.
func mostlyDistinct(labels, rows int) bool {
	return labels == rows && rows > 2 || labels > 20 && 4*labels > 3*rows
}

// ExtraMemory takes k, if it is not given, to be anything up to the items.
func ExtraMemory(items, clusterings int64, k int32) int64 {
	const perLabel = 200 // in the coarser graphs of a partition
	return linkMemory(items, cmp.Or(int64(k), min(items, 1000))) + perLabel*items*clusterings
}

// linkMemory is for a consensus of so many items whose base clusters may be large, which makes their
// rows of neighbours long, and for the k vectors that spectral methods keep in several copies.
func linkMemory(items, k int64) int64 { return 5*items*items + 16*items*min(k+k/8+kernel.Lanes, items) }
