package job

import (
	"cmp"
	"context"
	"strconv"

	"github.com/concord/concord/internal/method/model"
	"github.com/concord/concord/internal/num/numbering"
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
	Finest   numbering.Tally // of the finest level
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
	all := &concordv1.Labels{Clusters: make([]int32, 0, l.source.Rows()), Confidences: make([]float32, 0, l.source.Rows())}
	block := &nodev1.LabelBlock{All: all, Outliers: &concordv1.Labels{}}
	note, err := l.labelChunks(ctx, func(ids []string, labels model.Labels) error {
		appendOutliers(block.Outliers, ids, labels, l.source.Starts[0]+len(all.Clusters))
		all.Ids, all.Clusters, all.Confidences = append(all.Ids, ids...), append(all.Clusters, labels.Clusters...), append(all.Confidences, labels.Confidences...)
		if t.spec().GetCluster().GetLevels() {
			block.Finest = append(block.Finest, labels.Finer...)
		}
		return nil
	})
	if err != nil {
		return note, err
	}
	return note, t.write(ctx, blobBlock, block)
}

// appendOutliers takes the outliers of a chunk that follows so many rows.
func appendOutliers(outliers *concordv1.Labels, ids []string, labels model.Labels, firstRow int) {
	for i, novelty := range labels.Novelties {
		if novelty <= 1 {
			continue
		}
		id := strconv.Itoa(firstRow + i + 1)
		if len(ids) > 0 {
			id = ids[i]
		}
		outliers.Ids, outliers.Clusters = append(outliers.Ids, id), append(outliers.Clusters, labels.Clusters[i])
		outliers.Confidences, outliers.Novelties = append(outliers.Confidences, labels.Confidences[i]), append(outliers.Novelties, novelty)
	}
}

// total adds up the notes of all blocks.
func total(notes []labelNote) (all labelNote) {
	for _, note := range notes {
		all.Append(note.Tally)
		all.Finest.Append(note.Finest)
		all.Outliers += note.Outliers
	}
	return all
}

type numberArguments struct {
	Numbers []int32
	Levels  []numberedLevel
	First   bool
}

// numberTasks follows the label tasks that left the given blocks.
func numberTasks(blocks []*nodev1.Blob, numbers []int32, levels []numberedLevel) []taskPlan {
	tasks := make([]taskPlan, len(blocks))
	for i, block := range blocks {
		tasks[i] = taskPlan{step: stepNumber, inputs: inputs{blobBlock: {block}}, memory: 8 * block.GetSize(), arguments: numberArguments{numbers, levels, i == 0}}
	}
	return tasks
}

// numberBlock writes a block's labels and outliers. The first also completes the model.
func numberBlock(ctx context.Context, t *task, a numberArguments) (none, error) {
	var block nodev1.LabelBlock
	if err := t.read(ctx, t.input(blobBlock)[0], &block); err != nil {
		return none{}, err
	}
	if err := t.writeLevels(ctx, block.GetAll().GetIds(), block.GetFinest(), a.Levels); err != nil {
		return none{}, err
	}
	write := func(output string, labels *concordv1.Labels) error {
		labels.Clusters = numbering.Apply(a.Numbers, labels.GetClusters())
		return t.writeLabels(ctx, output, labels)
	}
	if err := cmp.Or(write(outputLabels, block.GetAll()), write(outputOutliers, block.GetOutliers())); err != nil || !a.First {
		return none{}, err
	}
	return none{}, t.writeModelPart(ctx, outputModel, &nodev1.Model{Numbers: a.Numbers})
}
