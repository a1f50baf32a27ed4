package blob

import (
	"bytes"
	"io"
	"slices"
	"testing"

	"google.golang.org/grpc/mem"
	"google.golang.org/protobuf/proto"

	nodev1 "github.com/concord/concord/proto/concord/node/v1"
)

// recording is a stream that keeps its encoded messages, and returns them in frames of a few bytes.
type recording struct{ messages [][]byte }

func (r *recording) SendMsg(message any) error {
	encoded, err := Codec().Marshal(message)
	r.messages = append(r.messages, encoded.Materialize())
	return err
}

func (r *recording) RecvMsg(message any) error {
	if len(r.messages) == 0 {
		return io.EOF
	}
	first := r.messages[0]
	r.messages = r.messages[1:]
	cut := min(2, len(first))
	return Codec().Unmarshal(mem.BufferSlice{mem.SliceBuffer(first[:cut]), mem.SliceBuffer(first[cut:])}, message)
}

func TestPiecesAreTheDeclaredMessagesAndMakeTheBlob(t *testing.T) {
	for _, size := range []int{0, 1, 128, PieceBytes, 2*PieceBytes + 1} {
		data, stream := bytes.Repeat([]byte("1234567"), size/7+1)[:size], &recording{}
		if err := Send(stream, data); err != nil {
			t.Fatal(err)
		}
		for i, part := range slices.Collect(slices.Chunk(data, PieceBytes)) {
			for _, declared := range []proto.Message{&nodev1.ReadBlobResponse{Data: part}, &nodev1.WriteBlobRequest{Data: part}} {
				if want, _ := proto.Marshal(declared); !bytes.Equal(stream.messages[i], want) {
					t.Errorf("piece %d of %d bytes is no %T", i, size, declared)
				}
			}
		}
		if got, err := Receive(stream, &nodev1.Blob{Size: int64(size), Checksum: Checksum(data)}); err != nil || !bytes.Equal(got, data) {
			t.Errorf("%d bytes came as %d (%v)", size, len(got), err)
		}
	}
}

func TestAnythingButTheBlobIsRefused(t *testing.T) {
	for _, message := range []string{"", "\x0a", "\x0a\x01a", "\x0a\x02ax", "\x0a\x03abc", "\x0a\x03ab", "\x12\x02ab", "\x0a\x02ab\x12\x00"} {
		if _, err := Receive(&recording{[][]byte{[]byte(message)}}, &nodev1.Blob{Size: 2, Checksum: Checksum([]byte("ab"))}); err == nil {
			t.Errorf("%q was taken", message)
		}
	}
}
