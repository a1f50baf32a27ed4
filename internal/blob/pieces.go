package blob

import (
	"errors"
	"fmt"
	"io"

	"github.com/concord/concord/internal/memory"
	nodev1 "github.com/concord/concord/proto/concord/node/v1"
)

// Assemble joins the pieces that next returns, up to io.EOF, and checks them.
func Assemble[Piece interface{ GetData() []byte }](blob *nodev1.Blob, next func() (Piece, error)) ([]byte, error) {
	const trusted = 256 << 20 // a size beyond this must show itself before it is allocated
	var data []byte
	for int64(len(data)) <= blob.GetSize() {
		piece, err := next()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return nil, err
		}
		switch {
		case data != nil:
			data = append(data, piece.GetData()...)
		case int64(len(piece.GetData())) >= blob.GetSize():
			data = piece.GetData()
		default:
			data = append(memory.Make[byte](int(min(blob.GetSize(), trusted)))[:0], piece.GetData()...)
		}
	}
	if !Matches(blob, data) {
		return nil, fmt.Errorf("blob %s was changed on its way", blob.GetName())
	}
	return data, nil
}
