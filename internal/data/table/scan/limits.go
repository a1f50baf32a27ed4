package scan

import (
	"math"

	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/data/dataset"
)

const (
	MaxRows          = math.MaxInt32
	MaxColumns       = 500_000 // so that one row of doubles fits in a message
	MaxSparseItems   = 50_000_000
	MaxItemNotes     = 1000
	MaxWorkbookBytes = 4 << 30
	maxLineBytes     = 256 << 20
	// MaxMessageBytes leaves room, under gRPC's 4 MiB, for what wraps a chunk or a schema.
	MaxMessageBytes = 4<<20 - 64<<10
	// ChunkBytes is what readers aim at; a chunk of over twice that is split.
	ChunkBytes = 1 << 20

	// Packed input may unpack to freeUnpackedBytes and then maxExpansion times its
	// size. Tables of counts that are nearly all zeros reach about 200.
	freeUnpackedBytes = 32 << 20
	maxExpansion      = 500
)

func CheckColumns(n int) error {
	if n > MaxColumns {
		return fault.TooLargef("the table has too many columns: the limit is %d", MaxColumns)
	}
	return nil
}

func CheckExpansion(packed, unpacked int64) error {
	if unpacked > freeUnpackedBytes+maxExpansion*packed {
		return fault.TooLargef("the file unpacks to over %d times its size; if it really is a table, unpack it first", maxExpansion)
	}
	return nil
}

func CheckSchemaSize(s *dataset.Schema) error {
	size := len(s.IDName)
	for _, column := range s.Columns {
		size += TextBytes(column.Name) + 4
	}
	if size > MaxMessageBytes {
		return fault.TooLargef("the names of the %d columns take %d bytes, and the limit is %d", len(s.Columns), size, MaxMessageBytes)
	}
	return CheckColumns(len(s.Columns))
}

// TextBytes bounds the size of a string in a message.
func TextBytes(text string) int {
	if len(text) < 128 {
		return len(text) + 2
	}
	return len(text) + 6
}

// RowsPerChunk is how many rows of the given size make a chunk.
func RowsPerChunk(rowBytes int) int { return max(1, ChunkBytes/max(1, rowBytes)) }
