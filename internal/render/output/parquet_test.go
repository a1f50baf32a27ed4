package output

import (
	"bytes"
	"slices"
	"strconv"
	"testing"

	"github.com/concord/concord/internal/core/packed"
	"github.com/concord/concord/internal/data/table"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

func TestAMatrixSurvivesParquetWhereverItsChunksEnd(t *testing.T) {
	const n = 2100 // more than a row group
	ids, cells := make([]string, n), make([]float32, n*n)
	for i := range cells {
		ids[i%n], cells[i] = strconv.Itoa(i%n%2000), float32(i) // some ids repeat
	}
	var file bytes.Buffer
	encoder := &Parquet{To: &file, IDs: IDType{signed: true}}
	messages := []*concordv1.Numbers{{Ids: ids}}
	for part := range slices.Chunk(cells, 500_001) {
		messages = append(messages, &concordv1.Numbers{Shape: []int64{n, n}, Float32S: packed.Bytes(part)})
	}
	for _, numbers := range messages {
		if err := encoder.Encode(t.Context(), &concordv1.ResultChunk{Content: &concordv1.ResultChunk_Numbers{Numbers: numbers}}); err != nil {
			t.Fatal(err)
		}
	}
	if file.Len() < n*n {
		t.Errorf("only %d bytes were written before the end", file.Len())
	}
	if err := encoder.Finish(); err != nil {
		t.Fatal(err)
	}
	opened, err := table.Open([]string{"-"}, table.Options{Stdin: &file})
	if err != nil {
		t.Fatal(err)
	}
	all, err := table.ReadAll(opened)
	same := func(read float64, written float32) bool { return read == float64(written) }
	if err != nil || !slices.Equal(all.IDs, ids) || !slices.EqualFunc(all.Float64, cells, same) {
		t.Errorf("the matrix has changed (%v)", err)
	}
}

func TestOneLateWordMakesIDsText(t *testing.T) {
	found, err := FindIDType(func(handle func(*concordv1.ResultChunk) error) (err error) {
		for _, id := range []string{"1", "2", "+3"} {
			if err == nil {
				err = handle(&concordv1.ResultChunk{Content: &concordv1.ResultChunk_Labels{Labels: &concordv1.Labels{Ids: []string{id}}}})
			}
		}
		return err
	})
	if found != (IDType{}) || err != nil {
		t.Errorf("got %+v, %v", found, err)
	}
}
