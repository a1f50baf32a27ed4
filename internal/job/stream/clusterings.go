package stream

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strconv"

	"github.com/concord/concord/internal/data/dataset"
	"github.com/concord/concord/internal/job/combine"
	"github.com/concord/concord/internal/method/consensus"
	"github.com/concord/concord/internal/method/online"
	"github.com/concord/concord/internal/num/matrix"
	"github.com/concord/concord/internal/num/numbering"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

// combine writes the consensus of a sample of clusterings as the model: a Labels with the clusters' ids.
func (f *fold) combine(ctx context.Context) error {
	given, err := combine.ReadClusterings(ctx, f.Task, f.byColumn(), &concordv1.CombineSummary{})
	if err != nil {
		return err
	}
	o := f.stream.GetOptions()
	k := min(cmp.Or(int(o.GetK()), given.TypicalK()), given.Items(), maxStreamK)
	combined, err := combine.Combine(ctx, given, &concordv1.CombineOptions{Method: o.GetMethod()}, k, o.GetSeed())
	if err != nil {
		return err
	}
	c := online.Comparison{New: slices.Repeat([]int32{-1}, len(given.Of)), K: k}
	labels := &concordv1.Labels{Confidences: make([]float32, len(given.Of))}
	for item, row := range given.Of {
		if row != consensus.Aside {
			c.New[item], labels.Confidences[item] = combined.Labels[row], combined.Confidences[row]
		}
	}
	if c.Old, err = f.previousConsensus(ctx); err != nil {
		return err
	}
	next := f.lineage.Succeed(c)
	labels.Clusters = numbering.Apply(next.IDs(), c.New)
	if err := f.Write(ctx, OutputModel, labels); err != nil {
		return err
	}
	return writeVersion(ctx, f.Task, next, f.seen.Rows-f.fresh, nil)
}

// previousConsensus returns each item's place among the lineage's clusters, or -1.
func (f *fold) previousConsensus(ctx context.Context) ([]int32, error) {
	places := slices.Repeat([]int32{-1}, len(f.schema.Columns))
	if len(f.Input(blobPrevious)) == 0 {
		return places, nil
	}
	var previous concordv1.Labels
	err := f.Read(ctx, f.Input(blobPrevious)[0], &previous)
	ids := f.lineage.IDs()
	for item, id := range previous.GetClusters() {
		if id > 0 {
			places[item] = int32(slices.Index(ids, id))
		}
	}
	return places, err
}

// byColumn returns the sample as combine takes it: a row for each item, and a
// column for each clustering. If any label is text, all become text.
func (f *fold) byColumn() *dataset.Source {
	items, slots := len(f.schema.Columns), f.schema.Slots()
	text := f.width < items
	schema := &dataset.Schema{Columns: slices.Repeat([]dataset.Column{{Text: text}}, f.sample.Rows)}
	chunk, numbers := &dataset.Chunk{Rows: items}, make([]float64, f.width)
	var cells matrix.Dense[float64]
	if !text {
		cells = matrix.New[float64](items, f.sample.Rows)
		chunk.Float64 = cells.Data
	}
	for run := range f.sample.Rows {
		f.sample.Numbers(numbers, run)
		if !text {
			for item, label := range numbers {
				cells.Row(item)[run] = label
			}
			continue
		}
		labels := make([]string, items)
		for item, column := range f.schema.Columns {
			if column.Text {
				labels[item] = f.sample.Texts[slots[item]][run]
			} else if label := numbers[slots[item]]; !math.IsNaN(label) {
				labels[item] = strconv.FormatFloat(label, 'f', -1, 64)
			}
		}
		chunk.Texts = append(chunk.Texts, labels)
	}
	return chunk.Source(schema, 0)
}
