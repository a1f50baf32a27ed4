package cluster

import (
	"cmp"
	"context"
	"strconv"

	"github.com/concord/concord/internal/job/ensemble"
	"github.com/concord/concord/internal/job/plan"
	"github.com/concord/concord/internal/method/model"
	"github.com/concord/concord/internal/num/numbering"
	nodev1 "github.com/concord/concord/proto/concord/node/v1"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

// Items are labelled in blocks. Clusters are numbered by size, which is known
// only after the last block, so a second step writes the results.
const (
	blobBlock      = "block"
	outputOutliers = "outliers"
)

type labelNote struct {
	numbering.Tally
	Finest      numbering.Tally // of the finest level
	Unexplained int             // the rows that were kept for a second look
	Outliers    int
	Noise       int // the outliers that got no cluster
	Filled      int // missing cells
	Unbatched   int // rows of no batch that the model knows
}

// blockTasks runs a step on each block of the main dataset. A block is large
// enough to be worth loading the inputs for.
func blockTasks[Arguments, Note any](p *plan.Planner, step plan.Step[Arguments, Note], a Arguments, blobs plan.Inputs) []plan.Call[Note] {
	const minBytes = 4 << 20
	stored, loaded := p.Work.GetDatasets()[plan.Main], plan.TotalSize(blobs[plan.OutputModel])
	var tasks []plan.Call[Note]
	first := stored.GetFirstRow()
	for chunks := stored.GetChunks(); len(chunks) > 0; {
		block := &nodev1.StoredDataset{Schema: stored.GetSchema(), FirstRow: first, NumberColumns: stored.GetNumberColumns(), TextColumns: stored.GetTextColumns()}
		var size int64
		for len(chunks) > 0 && size < max(minBytes, 2*loaded) {
			size, first = size+chunks[0].GetBlob().GetSize(), first+int64(chunks[0].GetRows())
			block.Chunks, chunks = append(block.Chunks, chunks[0]), chunks[1:]
		}
		tasks = append(tasks, step.Call(a, plan.Needs{
			Datasets: map[string]*nodev1.StoredDataset{plan.Main: block},
			Inputs:   blobs,
			Memory:   32<<20 + 3*loaded + 64*(first-block.GetFirstRow()),
		}))
	}
	return tasks
}

var stepLabel = plan.NewStep("label", labelBlock)

func labelBlock(ctx context.Context, t *plan.Task, a secondLook) (labelNote, error) {
	l, err := ensemble.NewLabeller(ctx, t)
	if err != nil {
		return labelNote{}, err
	}
	all := &concordv1.Labels{Clusters: make([]int32, 0, l.Source.Rows()), Confidences: make([]float32, 0, l.Source.Rows())}
	block := &nodev1.LabelBlock{All: all, Outliers: &concordv1.Labels{}}
	var worst unexplained
	limit := a.limit(l.Source.Rows())
	note, err := labelChunks(ctx, l, func(chunk ensemble.MatchedChunk, labels model.Labels) error {
		ids := chunk.IDs
		if err := worst.gather(l, chunk, labels, limit); err != nil {
			return err
		}
		appendOutliers(block.Outliers, l, ids, labels, l.Source.Starts[0]+len(all.Clusters))
		all.Ids, all.Clusters, all.Confidences = append(all.Ids, ids...), append(all.Clusters, labels.Clusters...), append(all.Confidences, labels.Confidences...)
		if wantsLevels(t.Spec()) {
			block.Finest = append(block.Finest, labels.Finer...)
		}
		return nil
	})
	if worst.keep(limit); err == nil && worst.Points.Rows > 0 {
		note.Unexplained, err = worst.Points.Rows, t.Write(ctx, blobUnexplained, worst)
	}
	if err != nil {
		return note, err
	}
	return note, t.Write(ctx, blobBlock, block)
}

// isOutlier reports whether item i is background or far out. Without a fit, as in predict, a novelty above 1 is far.
func isOutlier(l *ensemble.Labeller, labels model.Labels, i int) bool {
	novelty := labels.Novelties[i]
	return novelty > max(1, l.Fit.GetOutlierNovelty()) || labels.Clusters[i] < 0 && novelty > 0
}

// appendOutliers takes the outliers of a chunk that follows so many rows.
func appendOutliers(outliers *concordv1.Labels, l *ensemble.Labeller, ids []string, labels model.Labels, firstRow int) {
	for i, novelty := range labels.Novelties {
		if !isOutlier(l, labels, i) {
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
		all.Unexplained += note.Unexplained
		all.Noise += note.Noise
	}
	return all
}

type numberArguments struct {
	Numbers []int32
	Levels  []numberedLevel
	First   bool
}

// numberTasks follows the label tasks that left the given blocks.
func numberTasks(blocks []*nodev1.Blob, numbers []int32, levels []numberedLevel) []plan.Call[plan.None] {
	tasks := make([]plan.Call[plan.None], len(blocks))
	for i, block := range blocks {
		tasks[i] = stepNumber.Call(numberArguments{numbers, levels, i == 0}, plan.Needs{
			Inputs: plan.Inputs{blobBlock: {block}},
			Memory: 8 * block.GetSize(),
		})
	}
	return tasks
}

var stepNumber = plan.NewStep("number", numberBlock)

// numberBlock writes a block's labels and outliers. The first also completes the model.
func numberBlock(ctx context.Context, t *plan.Task, a numberArguments) (plan.None, error) {
	var block nodev1.LabelBlock
	if err := t.ReadOnce(ctx, t.Input(blobBlock)[0], &block); err != nil {
		return plan.None{}, err
	}
	if err := writeLevels(ctx, t, block.GetAll().GetIds(), block.GetFinest(), a.Levels); err != nil {
		return plan.None{}, err
	}
	write := func(output string, labels *concordv1.Labels) error {
		labels.Clusters = numbering.Apply(a.Numbers, labels.GetClusters())
		return t.WriteLabels(ctx, output, labels)
	}
	if err := cmp.Or(write(plan.OutputLabels, block.GetAll()), write(outputOutliers, block.GetOutliers())); err != nil || !a.First {
		return plan.None{}, err
	}
	return plan.None{}, ensemble.WriteModelPart(ctx, t, plan.OutputModel, &nodev1.Model{Numbers: a.Numbers})
}

// labelChunks labels the task's block, chunk by chunk.
func labelChunks(ctx context.Context, l *ensemble.Labeller, visit func(chunk ensemble.MatchedChunk, labels model.Labels) error) (note labelNote, err error) {
	err = l.EachMatched(ctx, func(chunk ensemble.MatchedChunk, firstRow int) error {
		labels, err := l.Label(ctx, chunk)
		if err != nil {
			return err
		}
		note.Append(numbering.Count(labels.Clusters, firstRow))
		note.Finest.Append(numbering.Count(labels.Finer, firstRow))
		note.Filled += chunk.Filled
		note.Unbatched += chunk.Unbatched
		for i, cluster := range labels.Clusters {
			if isOutlier(l, labels, i) {
				note.Outliers++
			}
			if cluster < 0 && chunk.Usable[i] {
				note.Noise++
			}
		}
		return visit(chunk, labels)
	})
	return note, err
}
