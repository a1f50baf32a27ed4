package wire

import (
	"math"

	"github.com/concord/concord/internal/core/fault"
	nodev1 "github.com/concord/concord/proto/concord/node/v1"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

// CheckClaims refuses what a client says of a chunk that it stored itself, if a blob of that size cannot hold it.
func CheckClaims(chunk *nodev1.StoredChunk, first int, shape *nodev1.StoredDataset) error {
	count, size, precision := int64(chunk.GetRows()), chunk.GetBlob().GetSize(), int64(chunk.GetPrecision())
	if err := checkRange(first, int(count)); err != nil {
		return err
	}
	const leastRowBytes = 2 // an empty cell of text
	fits := precision == 0 && count*leastRowBytes <= size
	if precision == 4 || precision == 8 {
		fits = count*int64(shape.GetNumberColumns())*precision == size && shape.GetTextColumns() == 0 && !chunk.GetUnchecked().GetHasIds()
	}
	if !fits {
		return fault.Invalidf("an upload of %d bytes with precision %d cannot hold %d rows of this dataset", size, precision, count)
	}
	return nil
}

func checkRange(first, count int) error {
	switch {
	case count <= 0:
		return fault.Invalidf("the count of rows is %d, and must be at least 1", count)
	case first < 0:
		return fault.Invalidf("the first row is %d, and must be at least 0", first)
	case first+count > math.MaxInt32:
		return fault.TooLargef("a dataset has at most %d rows", math.MaxInt32)
	}
	return nil
}

// OpenChunk returns the rows in a stored chunk's blob. If no server has seen them yet, it makes the checks of an upload.
func OpenChunk(data []byte, chunk *nodev1.StoredChunk, first int, shape *nodev1.StoredDataset, schema *concordv1.Schema) (*concordv1.Rows, error) {
	rows, err := UnmarshalRows(data, int(chunk.GetPrecision()), chunk.GetRows())
	if chunk.GetUnchecked() == nil {
		return rows, err
	}
	if err != nil || rows.GetCount() != chunk.GetRows() || (len(rows.GetIds()) > 0) != chunk.GetUnchecked().GetHasIds() {
		return nil, fault.Invalidf("rows %d to %d are not what their upload said they were", first+1, first+int(chunk.GetRows()))
	}
	return rows, CheckRows(rows, first, int(shape.GetNumberColumns()), int(shape.GetTextColumns()), func() *concordv1.Schema { return schema })
}
