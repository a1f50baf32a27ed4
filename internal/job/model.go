package job

import (
	"context"

	"github.com/concord/concord/internal/core/memory"

	"github.com/concord/concord/internal/node/wire"
	nodev1 "github.com/concord/concord/proto/concord/node/v1"
)

// writeModelPart appends some of a model's fields to an output. The parts, one
// after another, are a model file.
func (t *task) writeModelPart(ctx context.Context, name string, part *nodev1.Model) error {
	data, err := encode(part)
	if err != nil {
		return err
	}
	return t.writeFile(ctx, name, data)
}

// model decodes the input outputModel.
func (t *task) model(ctx context.Context) (*wire.StoredModel, error) {
	parts := t.input(outputModel)
	file, err := wire.ReadBlob(t.blobs.Get).AppendFile(ctx, memory.Make[byte](int(totalSize(parts)))[:0], parts)
	if err != nil {
		return nil, err
	}
	return wire.DecodeModel(file)
}

func totalSize(blobs []*nodev1.Blob) (size int64) {
	for _, blob := range blobs {
		size += blob.GetSize()
	}
	return size
}
