package job

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"google.golang.org/protobuf/proto"

	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/data/dataset"
	"github.com/concord/concord/internal/data/prepare"
	"github.com/concord/concord/internal/method/consensus"
	"github.com/concord/concord/internal/node/wire"
	"github.com/concord/concord/internal/num/matrix"
	"github.com/concord/concord/internal/render/view"
	nodev1 "github.com/concord/concord/proto/concord/node/v1"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

const (
	stepCombine   = "combine"
	combineSample = 20_000
)

func combineKind() kind {
	return kind{check: checkCombine, plan: planCombine, steps: map[string]step{stepCombine: stepOf(runCombine), stepMatrix: stepOf(writeMatrixRows)}}
}

func checkCombine(work *nodev1.Work) error {
	o, stored := work.GetSpec().GetCombine(), work.GetDatasets()[Main]
	p := cmp.Or(work.GetSpec().GetPreparation(), &concordv1.Preparation{})
	err := cmp.Or(checkCount("k", o.GetK(), mostK), checkCount("min-size", o.GetMinSize(), math.MaxInt32), checkCount("sample", o.GetSample(), mostSample))
	switch {
	case err != nil:
		return err
	case rowCount(stored) == 0 || columnCount(stored) == 0:
		return fault.Invalidf("there is nothing to combine: %s", prepare.Shape(rowCount(stored), columnCount(stored)))
	case int(o.GetK()) > sampleOf(o):
		return fault.Invalidf("k = %d exceeds --sample %d", o.GetK(), sampleOf(o))
	case !(o.GetBalance() >= 0):
		return fault.Invalidf("--balance must be 0 or more, not %v", o.GetBalance())
	case !proto.Equal(p, &concordv1.Preparation{Columns: p.GetColumns(), Drop: p.GetDrop()}):
		return fault.Invalidf("labels are names, so of the options that prepare data only --columns and --drop apply to them")
	}
	if o.GetMatrix() {
		if err := checkMatrixItems(rowCount(stored)); err != nil {
			return err
		}
	}
	_, err = combineMethod(o)
	return cmp.Or(err, checkRowsForK(work, int(o.GetK())))
}

func sampleOf(o *concordv1.CombineOptions) int { return int(cmp.Or(o.GetSample(), combineSample)) }

// combineMethod returns the method that the options name, or nil for auto.
func combineMethod(o *concordv1.CombineOptions) (*consensus.Method, error) {
	if o.GetMethod() == "" || o.GetMethod() == "auto" {
		return nil, nil
	}
	method, err := consensus.MethodNamed(o.GetMethod(), "auto")
	return &method, err
}

func planCombine(p *planner) (*nodev1.Outcome, error) {
	o, stored := p.work.GetSpec().GetCombine(), p.work.GetDatasets()[Main]
	note, blobs, err := runSerial[summaryNote](p, "combine", taskPlan{
		step:     stepCombine,
		datasets: map[string]*nodev1.StoredDataset{Main: stored},
		memory:   combineMemory(p.work),
		extra:    combineExtra(int64(min(rowCount(stored), sampleOf(o))), int64(columnCount(stored)), o.GetK()),
	})
	if err != nil {
		return nil, err
	}
	if o.GetMatrix() {
		written, err := runRound[none](p, "matrix", matrixTasks(blobs[blobEnsemble], rowCount(stored))...)
		if err != nil {
			return nil, err
		}
		blobs.add(written.blobs)
	}
	return note.outcome(blobs, outputLabels, outputMatrix, outputView)
}

// combineMemory counts three copies of the labels, the methods' lists for the
// sample, and the condensed matrix that a linkage needs if there are gaps.
func combineMemory(work *nodev1.Work) int64 {
	const perItem, perLabel, perSampledLabel = 100, 6, 120
	o, stored := work.GetSpec().GetCombine(), work.GetDatasets()[Main]
	rows, columns, sampled := int64(rowCount(stored)), int64(columnCount(stored)), int64(min(rowCount(stored), sampleOf(o)))
	memory := rows*(perItem+perLabel*columns) + perSampledLabel*sampled*columns
	if method, _ := combineMethod(o); method == nil || method.Linkage != nil { // the name has been checked
		memory += 2 * sampled * sampled
	}
	return memory
}

func runCombine(ctx context.Context, t *task, _ none) (summaryNote, error) {
	o, summary := t.spec().GetCombine(), &concordv1.CombineSummary{}
	source, err := t.source(ctx, Main)
	if err != nil {
		return nil, err
	}
	given, err := t.readClusterings(ctx, source, summary)
	if err != nil {
		return nil, err
	}
	k, rows := int(o.GetK()), min(given.Items(), sampleOf(o))
	if k == 0 {
		k = min(given.TypicalK(), rows, mostK)
		summary.Warnings = append(summary.Warnings, fmt.Sprintf("k = %d follows the median of the clusterings' own; -k sets another", k))
	}
	if k > given.Items() {
		return nil, tooFewItems(k, given.Items(), "items that the clusterings tell apart", source.Rows(), len(source.Schema.Columns))
	}
	combined, err := combineGiven(ctx, given, o, k, t.spec().GetSeed())
	if err != nil {
		return nil, err
	}
	labels, err := describeCombined(ctx, summary, given, combined, k)
	if err != nil {
		return nil, err
	}
	if o.GetMatrix() {
		if err := t.write(ctx, blobEnsemble, wire.EncodeEnsemble(given.ByItem())); err != nil {
			return nil, err
		}
	}
	if t.spec().GetView() {
		v, _, err := view.Build(ctx, view.Clustering{
			Source: source, OfLabels: true, Clusters: labels.GetClusters(), Confidences: labels.GetConfidences(), Consensus: consensusOfRows(given.Ensemble, given.Of),
		})
		if err == nil {
			err = t.writeView(ctx, v)
		}
		if err != nil {
			return nil, err
		}
	}
	if err := t.writeItemLabels(ctx, outputLabels, source, labels); err != nil {
		return nil, err
	}
	return noteOf(&concordv1.Summary{Kind: &concordv1.Summary_Combine{Combine: summary}})
}

// combineGiven runs the options' method, or the best one.
func combineGiven(ctx context.Context, given *consensus.Given, o *concordv1.CombineOptions, k int, seed uint64) (*consensus.Combined, error) {
	method, err := combineMethod(o)
	if err != nil {
		return nil, err
	}
	problem, rows := consensus.Problem{K: k, MinSize: float64(o.GetMinSize()), Balance: o.Balance, Seed: seed}, min(given.Items(), sampleOf(o))
	if method == nil {
		return given.Auto(ctx, problem, rows)
	}
	return given.Combine(ctx, problem, *method, rows)
}

// readClusterings loads the columns that have labels, and warns of odd ones.
func (t *task) readClusterings(ctx context.Context, source *dataset.Source, summary *concordv1.CombineSummary) (*consensus.Given, error) {
	columns, err := prepare.LabelColumns(source.Schema, t.preparation())
	if err != nil {
		return nil, err
	}
	if len(columns) > consensus.MostRuns {
		return nil, fault.TooLargef("%d clusterings are over the limit of %d; if the rows are the clusterings, add --transpose", len(columns), consensus.MostRuns)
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
