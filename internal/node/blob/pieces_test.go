package blob

import (
	"bytes"
	"io"
	"testing"

	nodev1 "github.com/concord/concord/proto/concord/node/v1"
)

// recording is a stream that keeps its pieces.
type recording struct{ pieces [][]byte }

func (r *recording) send(piece []byte) error {
	r.pieces = append(r.pieces, piece)
	return nil
}

func (r *recording) receive() (*nodev1.ReadBlobResponse, error) {
	if len(r.pieces) == 0 {
		return nil, io.EOF
	}
	first := r.pieces[0]
	r.pieces = r.pieces[1:]
	return &nodev1.ReadBlobResponse{Data: first}, nil
}

func TestPiecesMakeTheBlob(t *testing.T) {
	for _, size := range []int{0, 1, PieceBytes, 2*PieceBytes + 1} {
		data, stream := bytes.Repeat([]byte("1234567"), size/7+1)[:size], &recording{}
		if err := Send(data, stream.send); err != nil {
			t.Fatal(err)
		}
		if got, err := Receive(stream.receive, &nodev1.Blob{Size: int64(size), Checksum: Checksum(data)}); err != nil || !bytes.Equal(got, data) {
			t.Errorf("%d bytes came as %d (%v)", size, len(got), err)
		}
	}
}

func TestAnythingButTheBlobIsRefused(t *testing.T) {
	for _, piece := range []string{"", "a", "ax", "abc"} {
		stream := &recording{[][]byte{[]byte(piece)}}
		if _, err := Receive(stream.receive, &nodev1.Blob{Size: 2, Checksum: Checksum([]byte("ab"))}); err == nil {
			t.Errorf("%q was taken", piece)
		}
	}
}
