package stability

import (
	"context"
	"fmt"

	"github.com/concord/concord/internal/core/packed"
	"github.com/concord/concord/internal/job/ensemble"
	"github.com/concord/concord/internal/job/input"
	"github.com/concord/concord/internal/job/plan"
	"github.com/concord/concord/internal/method/base"
	"github.com/concord/concord/internal/method/choose"
	"github.com/concord/concord/internal/method/consensus"
	"github.com/concord/concord/internal/method/stability"
	"github.com/concord/concord/internal/num/matrix"
	"github.com/concord/concord/internal/num/numbering"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

const outputItemConsensus = "item_consensus"

// studyArguments names runs First to End-1, or trial First, or the k at First.
type studyArguments struct {
	Ks         []int
	First, End int
}

// readStudy returns the job's study of some values of k, and its items.
func readStudy(ctx context.Context, t *plan.Task, ks []int) (stability.Study, base.Items, error) {
	items, err := ensemble.ReadItems(ctx, t)
	if err != nil {
		return stability.Study{}, items, err
	}
	study, err := studyOf(t.Spec(), ks)
	if err != nil {
		return study, items, err
	}
	if items.Odds, err = placedOdds(ctx, t, ItemOdds); err != nil {
		return study, items, err
	}
	study.FeatureOdds, err = placedOdds(ctx, t, FeatureOdds)
	return study, items, err
}

var stepRuns = plan.NewStep("stability runs", runForEveryK)

func runForEveryK(ctx context.Context, t *plan.Task, a studyArguments) (plan.None, error) {
	study, items, err := readStudy(ctx, t, a.Ks)
	if err != nil {
		return plan.None{}, err
	}
	fitted, _ := study.Fitted(items)
	labels, err := study.Run(ctx, fitted, a.First, a.End)
	for i := 0; i < len(labels) && err == nil; i++ {
		err = t.WriteBytes(ctx, ofK(blobRuns, a.Ks[i]), packed.Bytes(labels[i]))
	}
	return plan.None{}, err
}

// referenceNote is that of a trial, or of the test for structure.
type referenceNote struct {
	Trial     stability.Trial
	Structure *choose.Structure
}

var stepTrial = plan.NewStep("trial", runTrial)

func runTrial(ctx context.Context, t *plan.Task, a studyArguments) (note referenceNote, err error) {
	study, items, err := readStudy(ctx, t, a.Ks)
	if err != nil {
		return note, err
	}
	note.Trial, err = study.Trial(ctx, items, runsOf(t.Spec().GetStability()), a.First)
	return note, err
}

// testMemory covers the points' coordinates, and the runs and trees of the search for valleys.
func testMemory(space input.Prepared) int64 {
	return 32<<20 + int64(space.Points)*int64(16<<10+16*space.Width)
}

var stepStructure = plan.NewStep("structure", testStructure)

func testStructure(ctx context.Context, t *plan.Task, a studyArguments) (note referenceNote, err error) {
	study, items, err := readStudy(ctx, t, a.Ks)
	if err != nil {
		return note, err
	}
	items, _ = study.Fitted(items)
	points, err := items.Coordinates(ctx, base.ManyLandmarks)
	if err != nil {
		return note, err
	}
	note.Structure, err = choose.Test(ctx, points, items.Weights, t.Spec().GetSeed())
	return note, err
}

type analysisNote struct {
	stability.Distribution
	Ambiguity float64
	Sizes     []int32   // by cluster number
	Consensus []float64 // likewise
}

var stepAnalyse = plan.NewStep("analyse", analyseK)

func analyseK(ctx context.Context, t *plan.Task, arguments studyArguments) (note analysisNote, err error) {
	k := arguments.Ks[arguments.First]
	study, items, err := readStudy(ctx, t, arguments.Ks)
	if err != nil {
		return note, err
	}
	ensemble, err := ensembleOfK(ctx, t, study, items, k)
	if err != nil {
		return note, err
	}
	a, err := study.Analyse(ctx, ensemble, items, k)
	if err != nil {
		return note, err
	}
	return writeAnalysis(ctx, t, a, k)
}

// ensembleOfK returns the input that holds the runs for k.
func ensembleOfK(ctx context.Context, t *plan.Task, study stability.Study, items base.Items, k int) (*consensus.Ensemble, error) {
	var batches [][]uint16
	for _, blob := range t.Input(ofK(blobRuns, k)) {
		data, err := t.Blobs.Get(ctx, blob)
		if err != nil {
			return nil, err
		}
		batches = append(batches, packed.Values[uint16](data))
	}
	fitted, _ := study.Fitted(items)
	return study.Ensemble(k, fitted.Weights, batches...), nil
}

func writeAnalysis(ctx context.Context, t *plan.Task, a *stability.Analysis, k int) (analysisNote, error) {
	note := analysisNote{Distribution: a.Distribution, Ambiguity: a.Ambiguity, Consensus: make([]float64, k)}
	rows, err := ensemble.ReadItemRows(ctx, t)
	if err != nil {
		return note, err
	}
	labels, n := ensemble.ByRow(rows, a.Labels, 1, -1).Data, len(rows.Of)
	tally := numbering.Count(labels, 0)
	numbers, sizes := tally.Numbers()
	order, confidences := make([]int32, k), make([]float32, len(a.Labels))
	for cluster, number := range numbers {
		order[number-1], note.Consensus[number-1] = int32(cluster), a.ClusterConsensus[cluster]
	}
	for item, label := range a.Labels {
		confidences[item] = a.ItemConsensus.Row(item)[label]
	}
	note.Sizes = sizes
	numbered := &concordv1.Labels{Ids: rows.IDs, Clusters: numbering.Apply(numbers, labels), Confidences: ensemble.ByRow(rows, confidences, 1, 0).Data}
	if err := t.WriteLabels(ctx, ofK(plan.OutputLabels, k), numbered); err != nil {
		return note, err
	}
	matrices := t.Spec().GetStability().GetMatrices()
	if matrices || n <= ensemble.MaxTreeItems {
		itemConsensus := ensemble.ByRow(rows, a.ItemConsensus.SelectColumns(order).Data, k, 0)
		if err := writeItemConsensus(ctx, t, rows.IDs, itemConsensus); err != nil {
			return note, err
		}
	}
	if a.Tree != nil && n <= ensemble.MaxTreeItems {
		if err := t.WriteTree(ctx, ofK(plan.OutputTree, k), consensus.SpreadTree(consensus.Edges(a.Tree), rows.Of)); err != nil {
			return note, err
		}
	}
	if !matrices || n > maxPairedItems {
		return note, nil
	}
	return note, ensemble.WriteMatrix(ctx, t, matrixOfK(t.Spec().GetStability(), k, n), n, rows.IDs, ensemble.MatrixArguments{Count: n}, func(dst []float32, row int) {
		clear(dst)
		for j, item := range rows.Of {
			if own := rows.Of[row]; item >= 0 && own == item {
				dst[j] = 1
			} else if item >= 0 && own >= 0 {
				dst[j] = float32(a.Consensus.At(int(own), int(item)))
			}
		}
		dst[row] = 1
	})
}

// writeItemConsensus names the rows and the columns only if the items have ids.
func writeItemConsensus(ctx context.Context, t *plan.Task, ids []string, table matrix.Dense[float32]) error {
	name, shape := ofK(outputItemConsensus, table.Cols), []int64{int64(table.Rows), int64(table.Cols)}
	if err := t.WriteIDs(ctx, name, ids, shape...); err != nil {
		return err
	}
	var columns []string
	for cluster := 1; cluster <= table.Cols && len(ids) > 0; cluster++ {
		columns = append(columns, fmt.Sprint("cluster_", cluster))
	}
	return plan.WriteNumbers(ctx, t, name, table.Data, columns, shape...)
}

var stepChoose = plan.NewStep("choose", writeChosenLabels)

// writeChosenLabels copies the labels that it is given or, without any, puts every usable row in cluster 1.
func writeChosenLabels(ctx context.Context, t *plan.Task, _ plan.None) (plan.None, error) {
	for _, blob := range t.Input(plan.OutputLabels) {
		data, err := t.Blobs.Get(ctx, blob)
		if err == nil {
			err = t.WriteBytes(ctx, plan.OutputLabels, data)
		}
		if err != nil {
			return plan.None{}, err
		}
	}
	if len(t.Input(plan.OutputLabels)) > 0 {
		return plan.None{}, nil
	}
	rows, err := ensemble.ReadItemRows(ctx, t)
	if err != nil {
		return plan.None{}, err
	}
	labels := &concordv1.Labels{Ids: rows.IDs}
	for _, item := range rows.Of {
		cluster := min(item+1, 1)
		labels.Clusters, labels.Confidences = append(labels.Clusters, cluster), append(labels.Confidences, float32(cluster))
	}
	return plan.None{}, t.WriteLabels(ctx, plan.OutputLabels, labels)
}
