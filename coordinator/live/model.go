package live

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"sync"

	"github.com/concord/concord/internal/core/memory"

	"github.com/concord/concord/coordinator"
	"github.com/concord/concord/internal/data/dataset"
	"github.com/concord/concord/internal/data/prepare"
	"github.com/concord/concord/internal/method/model"
	"github.com/concord/concord/internal/method/online"
	"github.com/concord/concord/internal/node/wire"
	"github.com/concord/concord/internal/num/matrix"
	"github.com/concord/concord/internal/num/numbering"
	nodev1 "github.com/concord/concord/proto/concord/node/v1"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

// models caches what a stream's calls decode. Its zero value is empty.
type models struct {
	mutex  sync.Mutex
	schema *dataset.Schema
	recent []*labeller // the last used first
}

// labeller is a version's model, decoded.
type labeller struct {
	blob    string
	lineage *online.Lineage
	ids     []int32
	// A stream of items has a model, and one of clusterings a consensus.
	model     *wire.StoredModel
	binding   *prepare.Binding // to the stream's schema; nil while it has none
	consensus *concordv1.Labels
}

// Schema returns the stream's, or nil before its first batch.
func (s *Stream) Schema(ctx context.Context) (*dataset.Schema, error) {
	s.models.mutex.Lock()
	defer s.models.mutex.Unlock()
	if s.models.schema != nil {
		return s.models.schema, nil
	}
	var stored *nodev1.Blob
	if err := s.peek(func(_ coordinator.View, stream *nodev1.StreamRecord) { stored = stream.GetSchema() }); err != nil || stored == nil {
		return nil, err
	}
	var message concordv1.Schema
	if err := s.read().Into(ctx, stored, &message); err != nil {
		return nil, err
	}
	s.models.schema = wire.DecodeSchema(&message)
	return s.models.schema, nil
}

// model returns the labeller of a version. The caller has just seen the version in the state, so its blob exists.
func (s *Stream) model(ctx context.Context, version *nodev1.StoredVersion) (*labeller, error) {
	if l := s.models.use(version.GetModel().GetName(), nil); l != nil {
		return l, nil
	}
	schema, err := s.Schema(ctx)
	if err != nil {
		return nil, err
	}
	l := &labeller{blob: version.GetModel().GetName()}
	if l.lineage, err = wire.DecodeLineage(version); err != nil {
		return nil, err
	}
	if l.ids = l.lineage.IDs(); s.options.GetClusterings() {
		l.consensus = &concordv1.Labels{Ids: itemNames(schema)}
		var stored concordv1.Labels
		err = s.read().Into(ctx, version.GetModel(), &stored)
		l.consensus.Clusters, l.consensus.Confidences = stored.GetClusters(), stored.GetConfidences()
	} else {
		err = s.Leader.WithMemory(ctx, 0, nil, func(ctx context.Context) error { return l.load(ctx, s.read(), version.GetModel(), schema) })
	}
	if err != nil || schema == nil {
		return l, err
	}
	return s.models.use(l.blob, l), nil
}

func (l *labeller) load(ctx context.Context, read wire.ReadBlob, stored *nodev1.Blob, schema *dataset.Schema) error {
	if err := memory.Expect(2 * stored.GetSize()); err != nil { // as stored, and decoded
		return err
	}
	file, err := read(ctx, stored)
	if err == nil {
		l.model, err = wire.DecodeModel(file)
	}
	if err == nil && schema != nil {
		l.binding, err = l.model.Recipe.Bind(schema)
	}
	return err
}

// use returns the cached labeller of a blob or else, after caching it, the one given, which may be nil.
func (m *models) use(blob string, l *labeller) *labeller {
	const kept = 3 // the coming version, the current one, and the one before it for batches on their way
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if i := slices.IndexFunc(m.recent, func(l *labeller) bool { return l.blob == blob }); i >= 0 {
		l = m.recent[i]
		m.recent = slices.Delete(m.recent, i, i+1)
	}
	if l != nil {
		m.recent = slices.Insert(m.recent[:min(len(m.recent), kept-1)], 0, l)
	}
	return l
}

// itemNames returns what the items of a stream of clusterings are called.
func itemNames(schema *dataset.Schema) []string {
	names := make([]string, len(schema.Columns))
	for i, column := range schema.Columns {
		if names[i] = column.Name; column.Name == "" {
			names[i] = strconv.Itoa(i + 1)
		}
	}
	return names
}

// label labels a chunk, whose rows messages count from first, and shows each piece of it to see, unless
// that is nil. It needs the schema only if the stream has none.
func (s *Stream) label(ctx context.Context, l *labeller, schema *dataset.Schema, chunk *dataset.Chunk, first int, see func(labelled)) (*concordv1.Labels, error) {
	binding := l.binding
	if binding == nil {
		var err error
		if binding, err = l.model.Recipe.Bind(schema); err != nil {
			return nil, err
		}
	}
	all := model.NewLabels(chunk.Rows)
	for lo, piece := range chunk.Pieces(l.model.Recipe.Width()) {
		hi := lo + piece.Rows
		part := labelled{Labels: model.Labels{Clusters: all.Clusters[lo:hi], Confidences: all.Confidences[lo:hi], Novelties: all.Novelties[lo:hi]}}
		err := s.Leader.WithMemory(ctx, 0, nil, func(ctx context.Context) error {
			block, err := binding.Prepare(piece, first+lo)
			if err = cmp.Or(err, ctx.Err()); err != nil {
				return err
			}
			part.points = block.Dense
			return l.model.LabelUsable(ctx, block, 0, piece.Rows, part.Labels)
		})
		if err != nil {
			return nil, err
		}
		if see != nil {
			see(part)
		}
	}
	return &concordv1.Labels{Clusters: numbering.Apply(l.ids, all.Clusters), Confidences: all.Confidences, Novelties: all.Novelties}, nil
}

// labelled is some points and their labels.
type labelled struct {
	points matrix.Dense[float32]
	model.Labels
}

// observe shows the monitor a batch's labels. It counts an eighth of a sample at
// a time, so that a change is not averaged away by a long time without one.
func (s *Stream) observe(version *nodev1.StoredVersion, l *labeller, labels labelled) {
	const minBlock = 256
	number, block := version.GetVersion().GetNumber(), max(minBlock, l.lineage.Rows/8)
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if number < s.watched {
		return
	}
	if number > s.watched || s.monitor.Rows() >= block {
		s.watched, s.monitor, s.surprised = number, online.NewMonitor(l.lineage), s.surprised && number == s.watched
	}
	s.monitor.See(labels.points, labels.Labels, 0)
	s.surprised = s.surprised || s.monitor.Surprised()
}
