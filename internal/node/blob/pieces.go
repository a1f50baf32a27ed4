package blob

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"

	"google.golang.org/grpc/encoding"
	"google.golang.org/grpc/encoding/proto"
	"google.golang.org/grpc/mem"
	"google.golang.org/protobuf/encoding/protowire"

	"github.com/concord/concord/internal/core/memory"
	nodev1 "github.com/concord/concord/proto/concord/node/v1"
)

// PieceBytes is how much of a blob travels in one message.
const PieceBytes = 1 << 20

// piece stands for a ReadBlobResponse or a WriteBlobRequest that holds only data.
// Receiving one appends to its data.
type piece struct{ data []byte }

// dataField is the number of that field in both messages.
const dataField = 1

// Send sends a blob in pieces, on a stream that has the Codec.
func Send(stream interface{ SendMsg(any) error }, data []byte) error {
	for part := range slices.Chunk(data, PieceBytes) {
		if err := stream.SendMsg(&piece{part}); err != nil {
			return err
		}
	}
	return nil
}

// Receive joins the rest of a stream that has the Codec, and checks that it is the blob.
func Receive(stream interface{ RecvMsg(any) error }, blob *nodev1.Blob) ([]byte, error) {
	const trusted = 256 << 20 // a size beyond this must show itself before it is allocated
	whole := &piece{memory.Piece[byte](int(max(0, min(blob.GetSize(), trusted))))[:0]}
	for int64(len(whole.data)) <= blob.GetSize() {
		if err := stream.RecvMsg(whole); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
	}
	if !Matches(blob, whole.data) {
		return nil, fmt.Errorf("blob %s was changed on its way", blob.GetName())
	}
	return whole.data, nil
}

// Codec returns gRPC's usual codec, but that it sends a piece from where it lies and
// receives it where it belongs. The usual one copies it once to send, and twice to receive.
func Codec() encoding.CodecV2 { return codec{encoding.GetCodecV2(proto.Name)} }

type codec struct{ encoding.CodecV2 }

func (c codec) Marshal(message any) (mem.BufferSlice, error) {
	p, ok := message.(*piece)
	if !ok {
		return c.CodecV2.Marshal(message)
	}
	head := protowire.AppendVarint(protowire.AppendTag(nil, dataField, protowire.BytesType), uint64(len(p.data)))
	return mem.BufferSlice{mem.SliceBuffer(head), mem.SliceBuffer(p.data)}, nil
}

func (c codec) Unmarshal(encoded mem.BufferSlice, message any) error {
	p, ok := message.(*piece)
	if !ok {
		return c.CodecV2.Unmarshal(encoded, message)
	}
	reader := encoded.Reader()
	defer reader.Close()
	tag, _ := reader.ReadByte() // without one, there is no size either
	size, err := binary.ReadUvarint(reader)
	if err != nil || uint64(tag) != protowire.EncodeTag(dataField, protowire.BytesType) || size != uint64(reader.Remaining()) {
		return errors.New("a piece of a blob must hold data and nothing else")
	}
	had := len(p.data)
	p.data = slices.Grow(p.data, int(size))[:had+int(size)]
	_, err = io.ReadFull(reader, p.data[had:])
	return err
}
