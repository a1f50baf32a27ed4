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

// ReadModel decodes the input outputModel.
func ReadModel(ctx context.Context, t *plan.Task) (*wire.StoredModel, error) {
	parts := t.Input(plan.OutputModel)
	file, err := wire.ReadBlob(t.Blobs.Get).AppendFile(ctx, memory.Make[byte](int(plan.TotalSize(parts)))[:0], parts)
	if err != nil {
		return nil, err
	}
	return wire.DecodeModel(file)
}
