package ensemble

import (
	"context"

	"github.com/concord/concord/internal/core/memory"
	"github.com/concord/concord/internal/job/plan"

	"github.com/concord/concord/internal/node/wire"
	nodev1 "github.com/concord/concord/proto/concord/node/v1"
)

// WriteModelPart appends some of a model's fields to an output. The parts, one
// after another, are a model file.
func WriteModelPart(ctx context.Context, t *plan.Task, name string, part *nodev1.Model) error {
	data, err := plan.Encode(part)
	if err != nil {
		return err
	}
	return t.WriteFile(ctx, name, data)
}

// readModel decodes the task's model. One that the job names by its id is likely to be
// wanted again, so it is shared with other tasks, and must not be changed.
func readModel(ctx context.Context, t *plan.Task) (*wire.StoredModel, error) {
	if t.Spec().GetPredict() != nil && t.Spec().GetModel() != "" {
		return SharedModel(ctx, t.Blobs, t.Input(plan.OutputModel))
	}
	return decodeModel(ctx, t.Blobs, t.Input(plan.OutputModel))
}

// SharedModel returns the model in some blobs, from the cache if there is one. It must not be changed.
func SharedModel(ctx context.Context, blobs plan.Blobs, parts []*nodev1.Blob) (*wire.StoredModel, error) {
	cache, ok := blobs.(plan.Cache)
	if !ok {
		return decodeModel(ctx, blobs, parts)
	}
	key := "the model in"
	for _, part := range parts {
		key += " " + part.GetName()
	}
	value, err := cache.Load(ctx, key, func() (any, int64, error) {
		m, err := decodeModel(ctx, blobs, parts)
		return m, plan.TotalSize(parts), err
	})
	m, _ := value.(*wire.StoredModel)
	return m, err
}

func decodeModel(ctx context.Context, blobs plan.Blobs, parts []*nodev1.Blob) (*wire.StoredModel, error) {
	file, err := wire.ReadBlob(blobs.Get).AppendFile(ctx, memory.Make[byte](int(plan.TotalSize(parts)))[:0], parts)
	if err != nil {
		return nil, err
	}
	return wire.DecodeModel(file)
}
