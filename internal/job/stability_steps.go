package job

import (
	"context"

	"github.com/concord/concord/internal/core/packed"
	"github.com/concord/concord/internal/method/base"
	"github.com/concord/concord/internal/method/choose"
	"github.com/concord/concord/internal/method/consensus"
	"github.com/concord/concord/internal/method/stability"
	"github.com/concord/concord/internal/num/numbering"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

const outputItemConsensus = "item_consensus"

// studyArguments names runs First to End-1, or trial First, or the k at First.
type studyArguments struct {
	Ks         []int
	First, End int
}

// study returns the job's study of some values of k, and its items.
func (t *task) study(ctx context.Context, ks []int) (stability.Study, base.Items, error) {
	items, err := t.items(ctx)
	if err != nil {
		return stability.Study{}, items, err
	}
	study, err := studyOf(t.spec(), ks)
	return study, items, err
}

func runForEveryK(ctx context.Context, t *task, a studyArguments) (none, error) {
	study, items, err := t.study(ctx, a.Ks)
	if err != nil {
		return none{}, err
	}
	fitted, _ := study.Fitted(items)
	labels, err := study.Run(ctx, fitted, a.First, a.End)
	for i := 0; i < len(labels) && err == nil; i++ {
		err = t.writeBytes(ctx, ofK(stepRuns, a.Ks[i]), packed.Bytes(labels[i]))
	}
	return none{}, err
}

// referenceNote is that of a trial, or of the test for structure.
type referenceNote struct {
	Trial     stability.Trial
	Structure *choose.Structure
}

func runTrial(ctx context.Context, t *task, a studyArguments) (note referenceNote, err error) {
	study, items, err := t.study(ctx, a.Ks)
	if err != nil {
		return note, err
	}
	note.Trial, err = study.Trial(ctx, items, stabilityRuns(t.spec().GetStability()), a.First)
	return note, err
}

// testMemory covers the points' coordinates, and the runs and trees of the search for valleys.
func testMemory(space spaceNote) int64 {
	return 32<<20 + int64(space.Points)*int64(16<<10+16*space.Width)
}

func testStructure(ctx context.Context, t *task, a studyArguments) (note referenceNote, err error) {
	study, items, err := t.study(ctx, a.Ks)
	if err != nil {
		return note, err
	}
	items, _ = study.Fitted(items)
	points, err := items.Coordinates(ctx, base.ManyLandmarks)
	if err != nil {
		return note, err
	}
	note.Structure, err = choose.Test(ctx, points, items.Weights, t.spec().GetSeed())
	return note, err
}

type analysisNote struct {
	stability.Distribution
	Ambiguity float64
	Sizes     []int32   // by cluster number
	Consensus []float64 // likewise
}

func analyseK(ctx context.Context, t *task, arguments studyArguments) (note analysisNote, err error) {
	k := arguments.Ks[arguments.First]
	study, items, err := t.study(ctx, arguments.Ks)
	if err != nil {
		return note, err
	}
	ensemble, err := t.ensembleOfK(ctx, study, items, k)
	if err != nil {
		return note, err
	}
	a, err := study.Analyse(ctx, ensemble, items, k)
	if err != nil {
		return note, err
	}
	return t.writeAnalysis(ctx, a, k)
}

// ensembleOfK returns the input that holds the runs for k.
func (t *task) ensembleOfK(ctx context.Context, study stability.Study, items base.Items, k int) (*consensus.Ensemble, error) {
	var batches [][]uint16
	for _, blob := range t.input(ofK(stepRuns, k)) {
		data, err := t.blobs.Get(ctx, blob)
		if err != nil {
			return nil, err
		}
		batches = append(batches, packed.Values[uint16](data))
	}
	fitted, _ := study.Fitted(items)
	return study.Ensemble(k, fitted.Weights, batches...), nil
}

func (t *task) writeAnalysis(ctx context.Context, a *stability.Analysis, k int) (analysisNote, error) {
	note := analysisNote{Distribution: a.Distribution, Ambiguity: a.Ambiguity, Consensus: make([]float64, k)}
	rows, err := t.itemRows(ctx)
	if err != nil {
		return note, err
	}
	labels, n := byRow(rows, a.Labels, 1, -1).Data, len(rows.of)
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
	numbered := &concordv1.Labels{Ids: rows.ids, Clusters: numbering.Apply(numbers, labels), Confidences: byRow(rows, confidences, 1, 0).Data}
	if err := t.writeLabels(ctx, ofK(outputLabels, k), numbered); err != nil {
		return note, err
	}
	matrices := t.spec().GetStability().GetMatrices()
	if matrices || n <= mostTreeItems {
		itemConsensus := byRow(rows, a.ItemConsensus.SelectColumns(order).Data, k, 0)
		if err := writeNumbers(ctx, t, ofK(outputItemConsensus, k), itemConsensus.Data, int64(n), int64(k)); err != nil {
			return note, err
		}
	}
	if a.Tree != nil && n <= mostTreeItems {
		if err := t.writeTree(ctx, ofK(outputTree, k), consensus.SpreadTree(consensus.Edges(a.Tree), rows.of)); err != nil {
			return note, err
		}
	}
	if !matrices || n > mostPairedItems {
		return note, nil
	}
	return note, t.writeMatrix(ctx, matrixOfK(k, n), n, matrixArguments{Count: n}, func(dst []float32, row int) {
		clear(dst)
		for j, item := range rows.of {
			if own := rows.of[row]; item >= 0 && own == item {
				dst[j] = 1
			} else if item >= 0 && own >= 0 {
				dst[j] = float32(a.Consensus.At(int(own), int(item)))
			}
		}
		dst[row] = 1
	})
}

// writeChosenLabels copies the labels that it is given or, without any, puts every usable row in cluster 1.
func writeChosenLabels(ctx context.Context, t *task, _ none) (none, error) {
	for _, blob := range t.input(outputLabels) {
		data, err := t.blobs.Get(ctx, blob)
		if err == nil {
			err = t.writeBytes(ctx, outputLabels, data)
		}
		if err != nil {
			return none{}, err
		}
	}
	if len(t.input(outputLabels)) > 0 {
		return none{}, nil
	}
	rows, err := t.itemRows(ctx)
	if err != nil {
		return none{}, err
	}
	labels := &concordv1.Labels{Ids: rows.ids}
	for _, item := range rows.of {
		cluster := min(item+1, 1)
		labels.Clusters, labels.Confidences = append(labels.Clusters, cluster), append(labels.Confidences, float32(cluster))
	}
	return none{}, t.writeLabels(ctx, outputLabels, labels)
}
