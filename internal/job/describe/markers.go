package describe

import (
	"context"
	"fmt"
	"maps"

	"github.com/concord/concord/internal/core/parallel"
	"github.com/concord/concord/internal/job/plan"
	nodev1 "github.com/concord/concord/proto/concord/node/v1"
)

// Data is stored by item, ranked by feature and listed by cluster, so markers take three rounds.
// Each task leaves a blob for each task of the next round.
const (
	blobSample  = "marker sample"
	blobWeights = "marker weights"
	blobBlocks  = "marker blocks"
	blobFigures = "marker figures"
)

// toTask names the blobs that are left for task i of the next round.
func toTask(name string, i int) string { return fmt.Sprint(name, " ", i) }

// markerShape is the size of the work.
type markerShape struct {
	Items, Features, Counts, Clusters int
	Partial                           bool // the items are a sample
}

// span is the items, features or clusters from Lo to Hi−1.
type span struct{ Lo, Hi int }

// divide cuts 0 to n−1 into about so many even spans, none of them empty.
func divide(n int, parts int64) []span {
	spans := make([]span, max(1, min(int64(n), parts)))
	for i := range spans {
		spans[i] = span{i * n / len(spans), (i + 1) * n / len(spans)}
	}
	return spans
}

func writeMarkerSample(ctx context.Context, t *plan.Task, data table, labels labelling, n int) (markerShape, error) {
	names, counts := data.recipe.Features(true)
	s, _, err := labels.draw(ctx, labels.largest(max(1, maxMarkerRows/len(names))), n)
	if err != nil {
		return markerShape{}, err
	}
	return markerShape{len(s.Rows), len(names), counts, len(s.Numbers), isPartial(s.StandsFor)}, t.Write(ctx, blobSample, s)
}

// planMarkers returns the best markers of the featured clusters, and the output.
func planMarkers(p *plan.Planner, shape markerShape, featured []int32, inputs plan.Inputs) (bestMarkers, []*nodev1.Blob, error) {
	const (
		taskBytes   = 16 << 20 // of stored rows
		taskFigures = 250_000
		maxTasks    = 64
		perItem     = 64  // in each task, and again in each of its threads
		perFigures  = 300 // as numbers, encoded, and as rows of the output
	)
	stored := p.Work.GetDatasets()[plan.Main]
	bytes, figures := int64(shape.Items)*rowBytes(stored), int64(shape.Features*shape.Clusters)
	parts := divide(shape.Items, min(maxTasks, 1+max(bytes, plan.StoredSize(stored)/8)/taskBytes))
	stripes := divide(shape.Features, min(maxTasks/2, 1+max(bytes/2/taskBytes, figures/taskFigures)))
	batches := divide(shape.Clusters, 1+figures/taskFigures)
	fixed := 16<<20 + perItem*int64(shape.Items)

	var gathers []plan.Call[plan.None]
	for _, part := range parts {
		values := valuesOf(stored, part.Hi-part.Lo)
		gathers = append(gathers, stepGather.Call(gatherArguments{part, stripes}, plan.Needs{
			Datasets: p.MainData(),
			Inputs:   inputs.Only(plan.BlobRecipe, blobSample),
			Memory:   fixed + bytesPerValue*values,
			Extra:    readingMemory(stored) + bytesPerValue*values, // for the blobs, and for sparse rows that are fuller than most
		}))
	}
	gathered, err := plan.Run(p, stage, gathers...)
	if err != nil {
		return nil, nil, err
	}

	var ranks []plan.Call[plan.None]
	for i, stripe := range stripes {
		blocks := gathered.Blobs[toTask(blobBlocks, i)]
		ranks = append(ranks, stepRank.Call(rankArguments{shape.Counts - stripe.Lo, batches}, plan.Needs{
			Inputs: plan.Inputs{blobSample: inputs[blobSample], blobWeights: gathered.Blobs[blobWeights], blobBlocks: blocks},
			Memory: fixed + plan.TotalSize(blocks) + perFigures*int64(shape.Clusters*(stripe.Hi-stripe.Lo)),
			Extra:  perItem * int64(parallel.Cores()*(shape.Items+shape.Clusters)),
		}))
	}
	ranked, err := plan.Run(p, stage, ranks...)
	if err != nil {
		return nil, nil, err
	}

	var lists []plan.Call[bestMarkers]
	for i, batch := range batches {
		lists = append(lists, stepList.Call(listArguments{batch, featured}, plan.Needs{
			Inputs: plan.Inputs{blobSample: inputs[blobSample], plan.BlobRecipe: inputs[plan.BlobRecipe], blobFigures: ranked.Blobs[toTask(blobFigures, i)]},
			Memory: fixed + perFigures*int64(shape.Features*(batch.Hi-batch.Lo)),
		}))
	}
	listed, err := plan.Run(p, stage, lists...)
	best := bestMarkers{}
	for _, note := range listed.Notes {
		maps.Copy(best, note)
	}
	return best, listed.Blobs[OutputMarkers], err
}
