package live

import (
	"cmp"
	"context"
	"strings"

	"github.com/concord/concord/coordinator"
	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/core/memory"
	"github.com/concord/concord/internal/data/dataset"
	"github.com/concord/concord/internal/data/prepare"
	streamjob "github.com/concord/concord/internal/job/stream"
	"github.com/concord/concord/internal/node/wire"
	nodev1 "github.com/concord/concord/proto/concord/node/v1"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

// These keep the skipped rows' part of a response under 2 MiB.
const maxProblems, maxProblemBytes = 4096, 300

func checkFinite(chunk *dataset.Chunk, first int, schema *dataset.Schema) error {
	return wire.CheckFinite(chunk, first, func() *concordv1.Schema { return wire.EncodeSchema(schema) })
}

// findBadRows returns the rows for which a chunk would be refused. It finds them by bisection.
// What is wrong with the columns or the options, and so with every row, is its error.
func (s *Stream) findBadRows(ctx context.Context, schema *dataset.Schema, chunk *dataset.Chunk, first int) (bad []*concordv1.SkippedRow, err error) {
	err = s.Leader.WithMemory(ctx, 0, nil, func(ctx context.Context) error {
		check, err := s.rowCheck(ctx, chunk.Source(schema, first))
		if err != nil {
			return err
		}
		bad = nil
		var search func(lo, hi int) error
		search = func(lo, hi int) error {
			err := check(chunk.Slice(lo, hi), first+lo)
			_, short := memory.Refused(err)
			switch middle := (lo + hi) / 2; {
			case short || !fault.IsInput(err):
				return err
			case hi-lo > 1:
				return cmp.Or(search(lo, middle), search(middle, hi))
			}
			row := &concordv1.SkippedRow{Row: int32(lo)}
			if problem := err.Error(); len(bad) < maxProblems {
				row.Problem = strings.ToValidUTF8(problem[:min(len(problem), maxProblemBytes)], "")
			}
			bad = append(bad, row)
			return nil
		}
		return search(0, chunk.Rows)
	})
	return bad, err
}

// rowCheck returns a function that refuses the rows which admit would.
func (s *Stream) rowCheck(ctx context.Context, source *dataset.Source) (func(rows *dataset.Chunk, first int) error, error) {
	schema, options := source.Schema, streamjob.Preparation(s.options)
	if s.options.GetClusterings() {
		return func(rows *dataset.Chunk, first int) error { return checkFinite(rows, first, schema) }, nil
	}
	binding, err := s.currentBinding(ctx, source, options)
	return func(rows *dataset.Chunk, first int) error {
		if err := checkFinite(rows, first, schema); err != nil {
			return err
		}
		return cmp.Or(prepare.CheckWeights(rows.Source(schema, first), rows, options), binding.Check(ctx, rows, first))
	}, err
}

func (s *Stream) currentBinding(ctx context.Context, source *dataset.Source, options prepare.Options) (*prepare.Binding, error) {
	var current *nodev1.StoredVersion
	if err := s.peek(func(_ coordinator.View, stream *nodev1.StreamRecord) { current = wire.CurrentVersion(stream) }); err != nil {
		return nil, err
	}
	if current == nil {
		return bindUnfitted(ctx, source, options)
	}
	l, err := s.model(ctx, current)
	if err != nil {
		return nil, err
	}
	if l.binding != nil {
		return l.binding, nil
	}
	return l.model.Recipe.Bind(source.Schema)
}
