package reshape

import (
	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/data/dataset"
	"github.com/concord/concord/internal/data/table/scan"
)

// LimitChunks halves chunks until each fits in a message.
func LimitChunks(next func() (*dataset.Chunk, error)) func() (*dataset.Chunk, error) {
	var waiting []*dataset.Chunk // a stack, with the earliest rows on top
	rows := 0
	return func() (*dataset.Chunk, error) {
		if len(waiting) == 0 {
			c, err := next()
			if err != nil {
				return nil, err
			}
			waiting = append(waiting, c)
		}
		c := waiting[len(waiting)-1]
		waiting = waiting[:len(waiting)-1]
		size := encodedBytes(c)
		for ; size > 2*scan.ChunkBytes && c.Rows > 1; size = encodedBytes(c) {
			waiting = append(waiting, c.Slice(c.Rows/2, c.Rows))
			c = c.Slice(0, c.Rows/2)
		}
		if size > scan.MaxMessageBytes {
			return nil, fault.TooLargef("item %d takes %d bytes, and the limit is %d", rows+1, size, scan.MaxMessageBytes)
		}
		rows += c.Rows
		if rows > scan.MaxRows {
			return nil, fault.TooLargef("the table has over %d rows, which is the limit", scan.MaxRows)
		}
		return c, nil
	}
}

// encodedBytes bounds the size of a chunk's message.
func encodedBytes(c *dataset.Chunk) int {
	size := 64 + 4*len(c.Float32) + 8*len(c.Float64) + 6*len(c.Texts)
	if c.Sparse != nil {
		size += 4*len(c.Sparse.Starts) + 8*len(c.Sparse.Values)
	}
	for _, id := range c.IDs {
		size += scan.TextBytes(id)
	}
	for _, cells := range c.Texts {
		for _, cell := range cells {
			size += scan.TextBytes(cell)
		}
	}
	return size
}
