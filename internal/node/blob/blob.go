// Package blob names blobs, checks them against their checksums and finds them in messages.
//
// A name is SPACE.WRITER.NUMBER. The space belongs to one leader's epoch or to
// one call; SPACE.WRITER, the scope, to one lease or upload. So no name is used twice.
package blob

import (
	"context"
	"errors"
	"hash/crc32"
	"strconv"
	"strings"
	"sync/atomic"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/concord/concord/internal/node/failure"
	"github.com/concord/concord/internal/node/store"
	nodev1 "github.com/concord/concord/proto/concord/node/v1"
)

// Keeper holds blobs. Nobody changes bytes that have passed through it.
type Keeper interface {
	// Read fails with failure.Damaged if the blob is missing or not as written.
	Read(ctx context.Context, blob *nodev1.Blob) ([]byte, error)
	Write(ctx context.Context, blob *nodev1.Blob, data []byte) error
}

// Checksum returns the CRC-32C of data.
func Checksum(data []byte) uint32 { return crc32.Checksum(data, crc32.MakeTable(crc32.Castagnoli)) }

// Matches reports whether data is what was written as blob.
func Matches(blob *nodev1.Blob, data []byte) bool {
	return int64(len(data)) == blob.GetSize() && Checksum(data) == blob.GetChecksum()
}

// Read gets a blob from a store and checks it.
func Read(ctx context.Context, from store.Store, blob *nodev1.Blob) ([]byte, error) {
	data, err := from.Get(ctx, blob.GetName())
	switch {
	case errors.Is(err, store.ErrNotFound):
		return nil, failure.Damaged.Errorf("blob %s is missing from the store", blob.GetName())
	case err != nil:
		return nil, err
	case !Matches(blob, data):
		return nil, failure.Damaged.Errorf("blob %s does not match its checksum", blob.GetName())
	}
	return data, nil
}

// Writer stores blobs under new names in one scope. It is safe for concurrent use.
type Writer struct {
	Keeper Keeper
	Scope  string
	count  atomic.Int64
}

// Put stores data as a new blob.
func (w *Writer) Put(ctx context.Context, data []byte) (*nodev1.Blob, error) {
	name := w.Scope + "." + strconv.FormatInt(w.count.Add(1), 10)
	blob := &nodev1.Blob{Name: name, Size: int64(len(data)), Checksum: Checksum(data)}
	return blob, w.Keeper.Write(ctx, blob, data)
}

// Space returns the first part of a name.
func Space(name string) string {
	space, _, _ := strings.Cut(name, ".")
	return space
}

// Scope returns a name without its number.
func Scope(name string) string { return name[:max(0, strings.LastIndexByte(name, '.'))] }

// In returns every blob that a message names, at any depth and in no order.
func In(message proto.Message) []*nodev1.Blob { return collect(nil, message.ProtoReflect()) }

func collect(blobs []*nodev1.Blob, message protoreflect.Message) []*nodev1.Blob {
	if blob, ok := message.Interface().(*nodev1.Blob); ok {
		return append(blobs, blob)
	}
	for field, value := range message.Range {
		switch {
		case field.Message() == nil, field.IsMap() && field.MapValue().Message() == nil:
		case field.IsMap():
			for _, entry := range value.Map().Range {
				blobs = collect(blobs, entry.Message())
			}
		case field.IsList():
			for i := range value.List().Len() {
				blobs = collect(blobs, value.List().Get(i).Message())
			}
		default:
			blobs = collect(blobs, value.Message())
		}
	}
	return blobs
}

// Size adds up the sizes of blobs.
func Size(blobs []*nodev1.Blob) (size int64) {
	for _, blob := range blobs {
		size += blob.GetSize()
	}
	return size
}
