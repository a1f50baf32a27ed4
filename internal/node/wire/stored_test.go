package wire

import (
	"testing"

	"google.golang.org/protobuf/proto"

	concordv1 "github.com/concord/concord/proto/concord/v1"
)

func TestOnlyNumbersWithNothingBesideThemAreStoredBare(t *testing.T) {
	numbers := []byte("12345678")
	for _, c := range []struct {
		rows      *concordv1.Rows
		precision int
	}{
		{&concordv1.Rows{Count: 2, Float32S: numbers}, 4},
		{&concordv1.Rows{Count: 1, Float64S: numbers}, 8},
		{&concordv1.Rows{Count: 1, Values: []float64{1}}, 0},
		{&concordv1.Rows{Count: 1, Float64S: numbers, Ids: []string{""}}, 0},
		{&concordv1.Rows{Count: 1, Float32S: numbers, Texts: []*concordv1.TextCells{{Cells: []string{"ü"}}}}, 0},
		{&concordv1.Rows{Count: 1, Sparse: &concordv1.SparseRows{Values: numbers}}, 0},
	} {
		data, precision, err := MarshalRows(c.rows)
		if err != nil || precision != c.precision {
			t.Errorf("%v has the precision %d (%v)", c.rows, precision, err)
		}
		if got, err := UnmarshalRows(data, precision, c.rows.GetCount()); err != nil || !proto.Equal(got, c.rows) {
			t.Errorf("%v came back as %v (%v)", c.rows, got, err)
		}
	}
}

// Stores hold chunks whose numbers come first, with their length padded to seven bytes.
func TestAChunkWithAPaddedLengthIsRead(t *testing.T) {
	got, err := UnmarshalRows([]byte("\x22\x84\x80\x80\x80\x80\x80\x001234\x08\x01\x12\x01a"), 0, 1)
	if err != nil || !proto.Equal(got, &concordv1.Rows{Count: 1, Ids: []string{"a"}, Float32S: []byte("1234")}) {
		t.Errorf("it was read as %v (%v)", got, err)
	}
}
