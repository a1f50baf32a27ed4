package job

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/concord/concord/internal/core/packed"
	"github.com/concord/concord/internal/data/dataset"
	"github.com/concord/concord/internal/data/prepare"
	"github.com/concord/concord/internal/method/model"
	"github.com/concord/concord/internal/node/wire"
	"github.com/concord/concord/internal/num/numbering"
	nodev1 "github.com/concord/concord/proto/concord/node/v1"
)

// labeller labels a dataset's chunks: a fitted point as the consensus did, and
// any other by the model, which is loaded only then.
type labeller struct {
	source  *dataset.Source
	binding *prepare.Binding
	width   int // of a prepared row
	model   func() (*wire.StoredModel, error)
	fit     *nodev1.Fit
	fitted  map[uint64]int32 // by key
}

func (t *task) labeller(ctx context.Context) (l *labeller, err error) {
	fit := &nodev1.Fit{} // read before the model is, if the task has one
	l = &labeller{fit: fit, model: sync.OnceValues(func() (*wire.StoredModel, error) {
		m, err := t.model(ctx)
		if votes := fit.GetFinestVotes(); err == nil && votes != nil {
			m.Finer = &model.Finer{Votes: wire.DecodeVotes(votes), Within: fit.GetFinestWithin()}
		}
		return m, err
	})}
	if l.source, err = t.source(ctx, Main); err != nil {
		return nil, err
	}
	recipe, err := l.load(ctx, t)
	if err != nil {
		return nil, err
	}
	l.width = recipe.Width()
	l.binding, err = recipe.Bind(l.source.Schema)
	return l, err
}

// load reads the task's fit, if it has one, and returns the recipe.
func (l *labeller) load(ctx context.Context, t *task) (*prepare.Recipe, error) {
	if len(t.input(blobFit)) == 0 {
		m, err := l.model()
		if err != nil {
			return nil, err
		}
		return m.Recipe, nil
	}
	if err := t.read(ctx, t.input(blobFit)[0], l.fit); err != nil {
		return nil, err
	}
	l.fitted = fittedPoints(l.fit)
	return t.recipe(ctx)
}

// fittedPoints returns the point of each key.
func fittedPoints(fit *nodev1.Fit) map[uint64]int32 {
	return placeByKey(packed.Values[uint64](fit.GetKeys()))
}

func placeByKey(keys []uint64) map[uint64]int32 {
	points := make(map[uint64]int32, len(keys))
	for point, key := range keys {
		points[key] = int32(point)
	}
	return points
}

// matchedChunk is a chunk, with its others prepared.
type matchedChunk struct {
	prepare.Block
	ids    []string
	points []int32 // each row's fitted point, or -1
	others []int32 // the usable rows that are no fitted point
}

// pieceVisitor is shown some rows, of which the first has the given place in the dataset.
type pieceVisitor func(piece matchedChunk, firstRow int) error

// eachMatched visits the task's rows in order.
func (l *labeller) eachMatched(ctx context.Context, visit pieceVisitor) error {
	for i := range l.source.Chunks() {
		if err := l.match(ctx, i, visit); err != nil {
			return err
		}
	}
	return nil
}

// match visits chunk i in pieces that stay small once they are prepared.
func (l *labeller) match(ctx context.Context, i int, visit pieceVisitor) error {
	chunk, err := l.source.Chunk(ctx, i)
	if err != nil {
		return err
	}
	for lo, piece := range chunk.Pieces(l.width) {
		matched, err := l.matchRows(piece, l.source.Starts[i]+lo)
		if err = cmp.Or(err, ctx.Err()); err == nil {
			err = visit(matched, l.source.Starts[i]+lo)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (l *labeller) matchRows(chunk *dataset.Chunk, firstRow int) (m matchedChunk, err error) {
	if m.Block, err = l.binding.PrepareNew(chunk, firstRow, l.fitted); err != nil {
		return m, err
	}
	m.ids, m.points = chunk.IDs, slices.Repeat([]int32{-1}, chunk.Rows)
	for row, key := range m.Keys {
		if !m.Usable[row] {
			continue
		}
		if point, ok := l.fitted[key]; ok {
			m.points[row] = point
		} else {
			m.others = append(m.others, int32(row))
		}
	}
	return m, nil
}

// label gives a row that is not usable the cluster -1.
func (l *labeller) label(ctx context.Context, chunk matchedChunk) (model.Labels, error) {
	labels := model.NewLabels(chunk.Rows)
	clusters, confidences := packed.Values[int32](l.fit.GetClusters()), packed.Values[float32](l.fit.GetConfidences())
	novelties := packed.Values[float32](l.fit.GetNovelties())
	for row, point := range chunk.points {
		if labels.Clusters[row] = -1; point >= 0 {
			labels.Clusters[row], labels.Confidences[row], labels.Novelties[row] = clusters[point], confidences[point], novelties[point]
		}
	}
	// Without a finer level, the result is the finest.
	if labels.Finer = labels.Clusters; l.fit.GetFinestVotes() != nil {
		labels.Finer = byRow(itemRows{of: chunk.points}, packed.Values[int32](l.fit.GetFinest()), 1, -1).Data
	}
	if len(chunk.others) == 0 {
		return labels, nil
	}
	m, err := l.model()
	if err != nil {
		return labels, err
	}
	return labels, m.Label(ctx, chunk.Dense, chunk.others, labels)
}

// labelChunks labels the task's block, chunk by chunk.
func (l *labeller) labelChunks(ctx context.Context, visit func(ids []string, labels model.Labels) error) (note labelNote, err error) {
	err = l.eachMatched(ctx, func(chunk matchedChunk, firstRow int) error {
		labels, err := l.label(ctx, chunk)
		if err != nil {
			return err
		}
		note.Append(numbering.Count(labels.Clusters, firstRow))
		note.Finest.Append(numbering.Count(labels.Finer, firstRow))
		note.Filled += chunk.Filled
		for _, novelty := range labels.Novelties {
			if novelty > 1 {
				note.Outliers++
			}
		}
		return visit(chunk.ids, labels)
	})
	return note, err
}
