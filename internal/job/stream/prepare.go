package stream

import (
	"context"
	"slices"

	"github.com/concord/concord/internal/core/parallel"
	"github.com/concord/concord/internal/data/dataset"
	"github.com/concord/concord/internal/data/prepare"
	"github.com/concord/concord/internal/job/ensemble"
	"github.com/concord/concord/internal/job/input"
	"github.com/concord/concord/internal/job/plan"
	"github.com/concord/concord/internal/method/model"
	"github.com/concord/concord/internal/method/online"
	"github.com/concord/concord/internal/node/wire"
	"github.com/concord/concord/internal/num/kmeans"
	"github.com/concord/concord/internal/num/matrix"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

// Preparation returns how a stream with these options prepares its items.
func Preparation(o *concordv1.StreamOptions) prepare.Options {
	options := wire.DecodePreparation(o.GetPreparation())
	options.Input, options.Metric, options.Clusters = dataset.Observations, o.GetMetric(), int(o.GetK())
	return options
}

// trail is what the consensus needs to know of each row of the sample.
type trail struct {
	Points []int32 // its point, or -1
	Old    []int32 // its cluster in the old model, or -1
	Novel  []bool  // whether it is an outlier there
}

// prepare reviews the items with the old model, and writes the points for the new one.
func (f *fold) prepare(ctx context.Context) (note foldNote, err error) {
	previous, err := previousModel(ctx, f.Task)
	if err != nil {
		return note, err
	}
	trail := trail{Old: slices.Repeat([]int32{-1}, f.sample.Rows), Novel: make([]bool, f.sample.Rows)}
	var review online.Review
	var keys []uint64
	var from int64
	if previous.Recipe != nil {
		block, labels, err := f.labelSeen(ctx, previous)
		if err != nil {
			return note, err
		}
		review = f.lineage.Review(block.Dense, f.seen.Offsets, labels, f.fresh)
		from = f.lineage.TrainFrom(wire.DecodeRetention(f.stream.GetOptions()), f.stream.GetItems(), f.sample.Offsets, matrix.Pick(labels.Clusters, f.rows))
		f.sample = f.sample.Filter(f.width, func(offset int64) bool { return offset >= from })
		rows := f.rows[len(f.rows)-f.sample.Rows:]
		keys, trail.Old, trail.Novel = matrix.Pick(block.Keys, rows), matrix.Pick(labels.Clusters, rows), trail.Novel[:len(rows)]
		for i, row := range rows {
			trail.Novel[i] = labels.Novelties[row] > 1
		}
	}
	projected := previous.Recipe != nil && previous.Recipe.Basis.Rows > 0
	note.Renewal = f.lineage.Renew(review, from, f.sample.Rows, int(f.Spec().GetCluster().GetRuns()), len(previous.AllRuns), projected)
	note.Moved = review.Moved
	fitted, err := f.fitRecipe(ctx, previous.Recipe, note.Renewal.Rebuild)
	if err != nil {
		return note, err
	}
	if fitted.Recipe != previous.Recipe {
		block, err := prepareAll(ctx, fitted.Recipe, f.schema, f.sample.Chunk)
		if err != nil {
			return note, err
		}
		keys, note.NewRecipe = block.Keys, true
	}
	order, err := kmeans.Arrange(ctx, fitted.Points.Dense)
	if err != nil {
		return note, err
	}
	points := fitted.Points.Reorder(order)
	trail.Points = placesOf(keys, points.Keys)
	note.Prepared = input.Prepared{Report: fitted.Report, Points: points.Rows, Width: points.Cols}
	if err := f.Write(ctx, plan.BlobRecipe, wire.EncodeRecipe(fitted.Recipe)); err != nil {
		return note, err
	}
	if err := f.Write(ctx, blobTrail, trail); err != nil {
		return note, err
	}
	return note, input.WritePoints(ctx, f.Task, input.BlobPoints, points)
}

// previousModel returns an empty model if the stream has none.
func previousModel(ctx context.Context, t *plan.Task) (*wire.StoredModel, error) {
	if len(t.Input(blobPrevious)) == 0 {
		return &wire.StoredModel{}, nil
	}
	file, err := t.Blobs.Get(ctx, t.Input(blobPrevious)[0])
	if err != nil {
		return nil, err
	}
	return wire.DecodeModel(file)
}

func (f *fold) labelSeen(ctx context.Context, m *wire.StoredModel) (prepare.Block, model.Labels, error) {
	block, err := prepareAll(ctx, m.Recipe, f.schema, f.seen.Chunk)
	if err != nil {
		return block, model.Labels{}, err
	}
	labels := model.NewLabels(block.Rows)
	return block, labels, parallel.Try(ctx, (block.Rows+labelSpan-1)/labelSpan, func(i int) error {
		return m.LabelUsable(ctx, block, i*labelSpan, min(block.Rows, (i+1)*labelSpan), labels)
	})
}

// fitRecipe keeps the recipe until a rebuild. Of a borrowed model's, only the projection changes even then.
// The columns are chosen once there are enough items to tell a counter by.
func (f *fold) fitRecipe(ctx context.Context, previous *prepare.Recipe, rebuild bool) (*prepare.Fitted, error) {
	const enough = 50
	source, options, seed := f.sample.Source(f.schema, 0), Preparation(f.stream.GetOptions()), f.Spec().GetSeed()
	borrowed := f.stream.GetOptions().GetModel() != ""
	if rebuild && borrowed && previous.Basis.Rows > 0 && previous.Batches == nil { // whose shifts lie along those axes
		return prepare.Reproject(ctx, source, options, previous, seed)
	}
	if !rebuild || borrowed {
		return prepare.Apply(ctx, source, options, previous, seed)
	}
	if previous != nil && f.lineage.FirstRows >= enough {
		return prepare.Refit(ctx, source, options, previous, seed)
	}
	head, err := f.head(ctx)
	if err != nil {
		return nil, err
	}
	draft, err := prepare.Draft(ctx, head, options)
	if err != nil {
		return nil, err
	}
	fitted, err := prepare.Refit(ctx, source, options, draft.Recipe, seed)
	if err == nil {
		fitted.Report.Steps = slices.Concat(draft.Report.Steps, fitted.Report.Steps)
	}
	return fitted, err
}

// labelSpan is how many rows of a sample one goroutine takes at a time.
const labelSpan = 1024

// prepareAll is Binding.Prepare on all cores. A row that is not usable has the key 0.
func prepareAll(ctx context.Context, recipe *prepare.Recipe, schema *dataset.Schema, chunk *dataset.Chunk) (prepare.Block, error) {
	binding, err := recipe.Bind(schema)
	if err != nil {
		return prepare.Block{}, err
	}
	n := chunk.Rows
	all := prepare.Block{Dense: matrix.New[float32](n, recipe.Width()), Keys: make([]uint64, n), Usable: make([]bool, n), Residuals: recipe.NewResiduals(n)}
	return all, parallel.Try(ctx, (n+labelSpan-1)/labelSpan, func(i int) error {
		lo := i * labelSpan
		block, err := binding.Prepare(chunk.Slice(lo, min(n, lo+labelSpan)), lo)
		copy(all.Data[lo*all.Cols:], block.Data)
		if block.Residuals != nil {
			copy(all.Residuals[lo:], block.Residuals)
		}
		for row, usable := range block.Usable {
			if usable {
				all.Keys[lo+row], all.Usable[lo+row] = block.Keys[row], true
			}
		}
		return err
	})
}

// placesOf returns where each key stands among others, or -1.
func placesOf(keys, among []uint64) []int32 {
	index, places := ensemble.PlaceByKey(among), slices.Repeat([]int32{-1}, len(keys))
	for i, key := range keys {
		if place, ok := index[key]; ok {
			places[i] = place
		}
	}
	return places
}
