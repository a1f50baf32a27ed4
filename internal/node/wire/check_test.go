package wire

import (
	"errors"
	"math"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/core/packed"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

// checkTwoNumbers checks rows that follow ten others, in a file with the columns id, x, note and y.
func checkTwoNumbers(rows *concordv1.Rows) error {
	return CheckRows(rows, 10, 2, 1, func() *concordv1.Schema {
		return &concordv1.Schema{IdPosition: 1, Columns: []*concordv1.Column{{Name: "x"}, {Name: "note", Text: true}, {Name: "y"}}}
	})
}

func rowCases() map[string]*concordv1.Rows {
	inf, notes := float32(math.Inf(1)), []*concordv1.TextCells{{Cells: []string{"a", "b"}}}
	dense := func(values ...float32) *concordv1.Rows {
		return &concordv1.Rows{Count: 2, Texts: notes, Float32S: packed.Bytes(values)}
	}
	sparse := func(starts, columns []uint32, values ...float32) *concordv1.Rows {
		return &concordv1.Rows{Count: 2, Texts: notes, Sparse: &concordv1.SparseRows{
			Starts: packed.Bytes(starts), Columns: packed.Bytes(columns), Values: packed.Bytes(values),
		}}
	}
	return map[string]*concordv1.Rows{
		"fine dense":  dense(1, float32(math.NaN()), math.MaxFloat32, 4),
		"fine sparse": sparse([]uint32{0, 0, 2}, []uint32{0, 1}, 1, 2),
		`item 12 has an infinite value in column 4 ("y")`:       dense(1, 2, 3, -inf),
		`item 12 has an infinite value in column 2 ("x")`:       sparse([]uint32{0, 0, 1}, []uint32{0}, inf),
		`item 11 ("p") has an infinite value in column 4 ("y")`: {Count: 2, Texts: notes, Ids: []string{"p", "q"}, Values: []float64{1, math.Inf(1), 3, 4}},
		"rows 11 to 12: there are 3 numbers":                    dense(1, 2, 3),
		"count of rows is -1":                                   {Count: -1},
		"1 ids for 2 rows":                                      {Count: 2, Ids: []string{"p"}},
		"0 text columns":                                        {Count: 2},
		"2 cells for 3 rows":                                    {Count: 3, Texts: notes},
		"only one of":                                           {Count: 2, Texts: notes, Values: []float64{1, 2}, Float32S: make([]byte, 8)},
		"middle of a number":                                    {Count: 2, Texts: notes, Float64S: make([]byte, 31)},
		"2 rows need 12":                                        sparse([]uint32{0, 0}, nil),
		"must go from 0":                                        sparse([]uint32{0, 1, 2}, []uint32{0, 1}, 1),
		"do not ascend at row 1":                                sparse([]uint32{0, 9, 1}, []uint32{0}, 1),
		"row 1 of the chunk must ascend":                        sparse([]uint32{0, 2, 2}, []uint32{1, 1}, 1, 2),
		"row 2 of the chunk must ascend and stay under 2":       sparse([]uint32{0, 0, 1}, []uint32{2}, 1),
	}
}

func TestCheckRows(t *testing.T) {
	for want, rows := range rowCases() {
		err := checkTwoNumbers(rows)
		if strings.HasPrefix(want, "fine") != (err == nil) || err != nil && !(errors.Is(err, fault.ErrInvalid) && strings.Contains(err.Error(), want)) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func FuzzCheckedRowsCanBeRead(f *testing.F) {
	for _, rows := range rowCases() {
		data, _ := proto.Marshal(rows)
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		var rows concordv1.Rows
		if proto.Unmarshal(data, &rows) != nil || checkTwoNumbers(&rows) != nil {
			return
		}
		chunk, cells := DecodeRows(&rows), make([]float64, 2)
		for row := range chunk.Rows {
			if chunk.Numbers(cells, row); math.IsInf(cells[0], 0) || math.IsInf(cells[1], 0) {
				t.Errorf("row %d is %v", row, cells)
			}
		}
	})
}
