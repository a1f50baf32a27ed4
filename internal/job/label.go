package job

import (
	"context"
	"strconv"

	"github.com/concord/concord/internal/model"
	"github.com/concord/concord/internal/numbering"
	"github.com/concord/concord/internal/packed"
	nodev1 "github.com/concord/concord/proto/concord/node/v1"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

// Items are labelled in blocks. Clusters are numbered by size, which is known
// only after the last block, so a second step writes the results.
const (
	stepLabel      = "label"
	stepNumber     = "number"
	blobBlock      = "block"
	outputLabels   = "labels"
	outputTree     = "tree"
	outputOutliers = "outliers"
)

type labelNote struct {
	numbering.Tally
	Outliers int
	Filled   int // missing cells
}

// blockTasks runs a step on each block of the main dataset. A block is large
// enough to be worth loading the inputs for.
func blockTasks(p *planner, step string, blobs inputs) []taskPlan {
	const leastBytes = 4 << 20
	stored, loaded := p.work.GetDatasets()[Main], totalSize(blobs[outputModel])
	var tasks []taskPlan
	first := stored.GetFirstRow()
	for chunks := stored.GetChunks(); len(chunks) > 0; {
		block := &nodev1.StoredDataset{Schema: stored.GetSchema(), FirstRow: first, NumberColumns: stored.GetNumberColumns(), TextColumns: stored.GetTextColumns()}
		var size int64
		for len(chunks) > 0 && size < max(leastBytes, 2*loaded) {
			size, first = size+chunks[0].GetBlob().GetSize(), first+int64(chunks[0].GetRows())
			block.Chunks, chunks = append(block.Chunks, chunks[0]), chunks[1:]
		}
		tasks = append(tasks, taskPlan{
			step: step, datasets: map[string]*nodev1.StoredDataset{Main: block}, inputs: blobs,
			memory: 32<<20 + 3*loaded + 64*(first-block.GetFirstRow()),
		})
	}
	return tasks
}

func labelBlock(ctx context.Context, t *task, _ none) (labelNote, error) {
	l, err := t.labeller(ctx)
	if err != nil {
		return labelNote{}, err
	}
	block := &nodev1.LabelBlock{}
	note, err := l.labelChunks(ctx, func(ids []string, labels model.Labels) error {
		block.Ids = append(block.Ids, ids...)
		block.Clusters = append(block.Clusters, packed.Bytes(labels.Clusters)...)
		block.Confidences = append(block.Confidences, packed.Bytes(labels.Confidences)...)
		block.Novelties = append(block.Novelties, packed.Bytes(labels.Novelties)...)
		return nil
	})
	if err != nil {
		return note, err
	}
	return note, t.write(ctx, blobBlock, block)
}

// total adds up the notes of all blocks.
func total(notes []labelNote) (all labelNote) {
	for _, note := range notes {
		all.Append(note.Tally)
		all.Outliers += note.Outliers
	}
	return all
}

type numberArguments struct {
	Numbers  []int32
	FirstRow int
}

// numberTasks follows the given label tasks, which left the given blocks.
func numberTasks(labelled []taskPlan, blocks []*nodev1.Blob, numbers []int32) []taskPlan {
	tasks := make([]taskPlan, len(blocks))
	for i, block := range blocks {
		tasks[i] = taskPlan{
			step: stepNumber, inputs: inputs{blobBlock: {block}}, memory: 8 * block.GetSize(),
			arguments: numberArguments{numbers, int(labelled[i].datasets[Main].GetFirstRow())},
		}
	}
	return tasks
}

// numberBlock writes a block's labels and outliers. The first also completes the model.
func numberBlock(ctx context.Context, t *task, a numberArguments) (none, error) {
	var block nodev1.LabelBlock
	if err := t.read(ctx, t.input(blobBlock)[0], &block); err != nil {
		return none{}, err
	}
	labels := &concordv1.Labels{
		Ids: block.GetIds(), Confidences: packed.Values[float32](block.GetConfidences()),
		Clusters: numbering.Apply(a.Numbers, packed.Values[int32](block.GetClusters())),
	}
	if err := t.writeLabels(ctx, outputLabels, labels); err != nil {
		return none{}, err
	}
	outliers := outliersOf(labels, packed.Values[float32](block.GetNovelties()), a.FirstRow)
	if err := t.writeLabels(ctx, outputOutliers, outliers); err != nil || a.FirstRow > 0 {
		return none{}, err
	}
	return none{}, t.writeModelPart(ctx, outputModel, &nodev1.Model{Numbers: a.Numbers})
}

func outliersOf(labels *concordv1.Labels, novelties []float32, firstRow int) *concordv1.Labels {
	outliers := &concordv1.Labels{}
	for i, novelty := range novelties {
		if novelty <= 1 {
			continue
		}
		id := strconv.Itoa(firstRow + i + 1)
		if len(labels.GetIds()) > 0 {
			id = labels.GetIds()[i]
		}
		outliers.Ids, outliers.Clusters = append(outliers.Ids, id), append(outliers.Clusters, labels.GetClusters()[i])
		outliers.Confidences, outliers.Novelties = append(outliers.Confidences, labels.GetConfidences()[i]), append(outliers.Novelties, novelty)
	}
	return outliers
}
