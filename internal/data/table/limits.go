package table

import (
	"math"

	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/data/dataset"
)

const (
	maxRows          = math.MaxInt32
	maxColumns       = 500_000 // so that one row of doubles fits in a message
	maxSparseItems   = 50_000_000
	maxItemNotes     = 1000
	maxWorkbookBytes = 4 << 30
	maxLineBytes     = 256 << 20
	// maxMessageBytes leaves room, under gRPC's 4 MiB, for what wraps a chunk or a schema.
	maxMessageBytes = 4<<20 - 64<<10
	// chunkBytes is what readers aim at; a chunk of over twice that is split.
	chunkBytes = 1 << 20

	// Packed input may unpack to freeUnpackedBytes and then maxExpansion times its
	// size. Tables of counts that are nearly all zeros reach about 200.
	freeUnpackedBytes = 32 << 20
	maxExpansion      = 500
)

func checkColumns(n int) error {
	if n > maxColumns {
		return fault.TooLargef("the table has too many columns: the limit is %d", maxColumns)
	}
	return nil
}

func checkExpansion(packed, unpacked int64) error {
	if unpacked > freeUnpackedBytes+maxExpansion*packed {
		return fault.TooLargef("the file unpacks to over %d times its size; if it really is a table, unpack it first", maxExpansion)
	}
	return nil
}

func checkSchemaSize(s *dataset.Schema) error {
	size := len(s.IDName)
	for _, column := range s.Columns {
		size += textBytes(column.Name) + 4
	}
	if size > maxMessageBytes {
		return fault.TooLargef("the names of the %d columns take %d bytes, and the limit is %d", len(s.Columns), size, maxMessageBytes)
	}
	return checkColumns(len(s.Columns))
}

// textBytes bounds the size of a string in a message.
func textBytes(text string) int {
	if len(text) < 128 {
		return len(text) + 2
	}
	return len(text) + 6
}

// rowsPerChunk is how many rows of the given size make a chunk.
func rowsPerChunk(rowBytes int) int { return max(1, chunkBytes/max(1, rowBytes)) }

// limitChunks halves chunks until each fits in a message.
func limitChunks(next func() (*dataset.Chunk, error)) func() (*dataset.Chunk, error) {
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
		for ; size > 2*chunkBytes && c.Rows > 1; size = encodedBytes(c) {
			waiting = append(waiting, c.Slice(c.Rows/2, c.Rows))
			c = c.Slice(0, c.Rows/2)
		}
		if size > maxMessageBytes {
			return nil, fault.TooLargef("item %d takes %d bytes, and the limit is %d", rows+1, size, maxMessageBytes)
		}
		if rows += c.Rows; rows > maxRows {
			return nil, fault.TooLargef("the table has over %d rows, which is the limit", maxRows)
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
		size += textBytes(id)
	}
	for _, cells := range c.Texts {
		for _, cell := range cells {
			size += textBytes(cell)
		}
	}
	return size
}
