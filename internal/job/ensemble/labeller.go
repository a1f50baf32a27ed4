package ensemble

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/concord/concord/internal/core/packed"
	"github.com/concord/concord/internal/data/dataset"
	"github.com/concord/concord/internal/data/prepare"
	"github.com/concord/concord/internal/job/input"
	"github.com/concord/concord/internal/job/plan"
	"github.com/concord/concord/internal/method/model"
	"github.com/concord/concord/internal/node/wire"
	"github.com/concord/concord/internal/num/matrix"
	nodev1 "github.com/concord/concord/proto/concord/node/v1"
)

// BlobFit holds the consensus of the fitted points.
const BlobFit = "fit"

// Labeller labels a dataset's chunks: a fitted point as the consensus did, and
// any other by the model, which is loaded only then.
type Labeller struct {
	Source      *dataset.Source
	binding     *prepare.Binding
	unprojected func() (*prepare.Binding, error)
	Width       int // of a prepared row
	Model       func() (*wire.StoredModel, error)
	Adapted     *Adapted // the model, if the task has no fit
	Fit         *nodev1.Fit
	Fitted      map[uint64]int32 // by key
}

// NewLabeller opens what a task needs to label its rows. The model is read at its first use.
func NewLabeller(ctx context.Context, t *plan.Task) (l *Labeller, err error) {
	fit := &nodev1.Fit{} // read before the model is, if the task has one
	l = &Labeller{Fit: fit, Model: sync.OnceValues(func() (*wire.StoredModel, error) {
		m, err := readModel(ctx, t)
		if votes := fit.GetFinestVotes(); err == nil && votes != nil {
			m.Finer = &model.Finer{Votes: wire.DecodeVotes(votes), Within: fit.GetFinestWithin()}
		}
		return m, err
	})}
	if l.Source, err = t.Source(ctx, plan.Main); err != nil {
		return nil, err
	}
	recipe, err := l.load(ctx, t)
	if err != nil {
		return nil, err
	}
	l.Width = recipe.Width()
	l.unprojected = sync.OnceValues(func() (*prepare.Binding, error) { return recipe.Unprojected().Bind(l.Source.Schema) })
	l.binding, err = recipe.Bind(l.Source.Schema)
	return l, err
}

// NewMatcher returns a Labeller that only matches rows to the points with these keys.
func NewMatcher(ctx context.Context, t *plan.Task, keys []uint64) (*Labeller, error) {
	recipe, err := input.ReadRecipe(ctx, t)
	if err != nil {
		return nil, err
	}
	l := &Labeller{Fitted: PlaceByKey(keys), Width: recipe.Width()}
	if l.Source, err = t.Source(ctx, plan.Main); err != nil {
		return nil, err
	}
	l.binding, err = recipe.Bind(l.Source.Schema)
	return l, err
}

// load reads the task's fit, if it has one, and returns the recipe.
func (l *Labeller) load(ctx context.Context, t *plan.Task) (*prepare.Recipe, error) {
	if len(t.Input(BlobFit)) == 0 {
		m, err := ReadAdapted(ctx, t, l.Source.Schema)
		if err != nil {
			return nil, err
		}
		l.Adapted, l.Model = m, func() (*wire.StoredModel, error) { return &m.StoredModel, nil }
		return m.Recipe, nil
	}
	if err := t.Read(ctx, t.Input(BlobFit)[0], l.Fit); err != nil {
		return nil, err
	}
	l.Fitted = fittedPoints(l.Fit)
	return input.ReadRecipe(ctx, t)
}

// fittedPoints returns the point of each key.
func fittedPoints(fit *nodev1.Fit) map[uint64]int32 {
	return PlaceByKey(packed.Values[uint64](fit.GetKeys()))
}

// PlaceByKey returns the place of each key in keys.
func PlaceByKey(keys []uint64) map[uint64]int32 {
	points := make(map[uint64]int32, len(keys))
	for point, key := range keys {
		points[key] = int32(point)
	}
	return points
}

// MatchedChunk is a chunk, with its others prepared.
type MatchedChunk struct {
	prepare.Block
	Stored *dataset.Chunk
	IDs    []string
	Points []int32 // each row's fitted point, or -1
	Others []int32 // the usable rows that are no fitted point
}

// pieceVisitor is shown some rows, of which the first has the given place in the dataset.
type pieceVisitor func(piece MatchedChunk, firstRow int) error

// EachMatched visits the task's rows in order.
func (l *Labeller) EachMatched(ctx context.Context, visit pieceVisitor) error {
	for i := range l.Source.Chunks() {
		if err := l.match(ctx, i, visit); err != nil {
			return err
		}
	}
	return nil
}

// match visits chunk i in pieces that stay small once they are prepared.
func (l *Labeller) match(ctx context.Context, i int, visit pieceVisitor) error {
	chunk, err := l.Source.Chunk(ctx, i)
	if err != nil {
		return err
	}
	for lo, piece := range chunk.Pieces(l.Width) {
		matched, err := l.MatchRows(piece, l.Source.Starts[i]+lo)
		if err = cmp.Or(err, ctx.Err()); err == nil {
			err = visit(matched, l.Source.Starts[i]+lo)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// MatchRows finds the rows of a chunk that are fitted points, and prepares the others.
func (l *Labeller) MatchRows(chunk *dataset.Chunk, firstRow int) (m MatchedChunk, err error) {
	if m.Block, err = l.binding.PrepareNew(chunk, firstRow, l.Fitted); err != nil {
		return m, err
	}
	m.Stored, m.IDs, m.Points = chunk, chunk.IDs, slices.Repeat([]int32{-1}, chunk.Rows)
	for row, key := range m.Keys {
		if !m.Usable[row] {
			continue
		}
		if point, ok := l.Fitted[key]; ok {
			m.Points[row] = point
		} else {
			m.Others = append(m.Others, int32(row))
		}
	}
	return m, nil
}

// Unprojected prepares some usable rows of a chunk up to the projection.
func (l *Labeller) Unprojected(chunk MatchedChunk, rows []int32) (matrix.Dense[float32], error) {
	binding, err := l.unprojected()
	if err != nil {
		return matrix.Dense[float32]{}, err
	}
	places := make([]int, len(rows))
	for i, row := range rows {
		places[i] = int(row)
	}
	width, _ := l.Source.Schema.Widths()
	block, err := binding.Prepare(chunk.Stored.Select(width, places), 0)
	return block.Dense, err
}

// Label gives a row that is not usable the cluster -1.
func (l *Labeller) Label(ctx context.Context, chunk MatchedChunk) (model.Labels, error) {
	labels := model.NewLabels(chunk.Rows)
	clusters, confidences := packed.Values[int32](l.Fit.GetClusters()), packed.Values[float32](l.Fit.GetConfidences())
	novelties := packed.Values[float32](l.Fit.GetNovelties())
	for row, point := range chunk.Points {
		if labels.Clusters[row] = -1; point >= 0 {
			labels.Clusters[row], labels.Confidences[row], labels.Novelties[row] = clusters[point], confidences[point], novelties[point]
		}
	}
	// Without a finer level, the result is the finest.
	if labels.Finer = labels.Clusters; l.Fit.GetFinestVotes() != nil {
		labels.Finer = ByRow(ItemRows{Of: chunk.Points}, packed.Values[int32](l.Fit.GetFinest()), 1, -1).Data
	}
	if len(chunk.Others) == 0 {
		return labels, nil
	}
	m, err := l.Model()
	if err != nil {
		return labels, err
	}
	return labels, m.LabelRows(ctx, chunk.Block, chunk.Others, labels)
}
