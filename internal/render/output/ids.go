package output

import (
	"errors"
	"strconv"

	"github.com/parquet-go/parquet-go"

	concordv1 "github.com/concord/concord/proto/concord/v1"
)

// IDType is the type of a Parquet file's ids. The zero value is text.
type IDType struct{ signed, unsigned bool }

// FindIDType returns a type of integers if every id of an output is one, and is written as that integer
// would be: 007 and +7 are text. read hands over the output's chunks, and is stopped once the answer is known.
func FindIDType(read func(handle func(*concordv1.ResultChunk) error) error) (IDType, error) {
	found, known := IDType{signed: true, unsigned: true}, errors.New("the type is known")
	var digits []byte
	err := read(func(chunk *concordv1.ResultChunk) error {
		ids := idsOf(chunk)
		for _, id := range ids {
			if id == "" { // a missing one
				continue
			}
			if found.signed {
				n, _ := strconv.ParseInt(id, 10, 64) // what fails is not written back the same
				digits = strconv.AppendInt(digits[:0], n, 10)
				found.signed = string(digits) == id
			}
			if found.unsigned {
				n, _ := strconv.ParseUint(id, 10, 64)
				digits = strconv.AppendUint(digits[:0], n, 10)
				found.unsigned = string(digits) == id
			}
		}
		if len(ids) == 0 || found == (IDType{}) {
			return known
		}
		return nil
	})
	if errors.Is(err, known) {
		err = nil
	}
	return found, err
}

func idsOf(chunk *concordv1.ResultChunk) []string {
	switch content := chunk.GetContent().(type) {
	case *concordv1.ResultChunk_Labels:
		return content.Labels.GetIds()
	case *concordv1.ResultChunk_Levels:
		return content.Levels.GetIds()
	case *concordv1.ResultChunk_Numbers:
		return content.Numbers.GetIds()
	}
	for _, record := range chunk.GetRecords().GetColumns() {
		if record.GetName() == "id" {
			return record.GetTexts()
		}
	}
	return nil
}

// column returns some items' ids or, without any, their numbers among those after the first so many.
func (t IDType) column(ids []string, first int) column {
	switch {
	case len(ids) == 0:
		return column{"id", parquet.Int64Type, func(i int) parquet.Value { return parquet.Int64Value(int64(first + i + 1)) }}
	case t.signed:
		return column{"id", parquet.Int64Type, func(i int) parquet.Value {
			n, err := strconv.ParseInt(ids[i], 10, 64)
			return nullUnless(err == nil, parquet.Int64Value(n))
		}}
	case t.unsigned:
		return column{"id", parquet.Uint(64).Type(), func(i int) parquet.Value {
			n, err := strconv.ParseUint(ids[i], 10, 64)
			return nullUnless(err == nil, parquet.Int64Value(int64(n)))
		}}
	default:
		return texts("id", ids)
	}
}
