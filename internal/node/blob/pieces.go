package blob

import (
	"errors"
	"fmt"
	"io"
	"slices"

	nodev1 "github.com/concord/concord/proto/concord/node/v1"
)

// PieceBytes is how much of a blob travels in one message.
const PieceBytes = 1 << 20

// Send passes a blob's data to send, piece by piece.
func Send(data []byte, send func(piece []byte) error) error {
	for piece := range slices.Chunk(data, PieceBytes) {
		if err := send(piece); err != nil {
			return err
		}
	}
	return nil
}

// Receive joins the data in the rest of a stream's messages, and checks that it is the blob.
func Receive[M interface{ GetData() []byte }](receive func() (M, error), blob *nodev1.Blob) ([]byte, error) {
	const trusted = 256 << 20 // a size beyond this must show itself before it is allocated
	data := make([]byte, 0, max(0, min(blob.GetSize(), trusted)))
	for int64(len(data)) <= blob.GetSize() {
		message, err := receive()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return nil, err
		}
		data = append(data, message.GetData()...)
	}
	if !Matches(blob, data) {
		return nil, fmt.Errorf("blob %s was changed on its way", blob.GetName())
	}
	return data, nil
}
