package wire

import (
	"math/rand/v2"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/concord/concord/internal/core/packed"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

func randomRows(r *rand.Rand) *concordv1.Rows {
	m := &concordv1.Rows{Count: 1 + r.Int32N(100)}
	texts := func() (cells []string) {
		for range m.GetCount() {
			cells = append(cells, strings.Repeat(string(rune('ü'+r.IntN(9))), r.IntN(1<<r.IntN(10))))
		}
		return cells
	}
	if r.IntN(2) == 0 {
		m.Ids = texts()
	}
	for range r.IntN(3) {
		m.Texts = append(m.Texts, &concordv1.TextCells{Cells: texts()})
	}
	values := make([]float64, r.IntN(3000))
	for i := range values {
		values[i] = r.Float64()
	}
	switch r.IntN(4) {
	case 0:
		m.Values = values
	case 1:
		m.Float32S = packed.Bytes(values)
	case 2:
		m.Float64S = packed.Bytes(values)
	default:
		m.Sparse = &concordv1.SparseRows{Starts: []byte("s"), Columns: []byte("c"), Values: packed.Bytes(values)}
	}
	return m
}

func TestStoredRowsAgreeWithProtobuf(t *testing.T) {
	if fields := new(concordv1.Rows).ProtoReflect().Descriptor().Fields().Len(); fields != 7 {
		t.Fatalf("Rows has %d fields, and MarshalRows stores seven", fields)
	}
	r := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		want, plain := randomRows(r), &concordv1.Rows{}
		data, precision, err := MarshalRows(want)
		if err != nil || precision == 0 && (proto.Unmarshal(data, plain) != nil || !proto.Equal(plain, want)) {
			t.Fatalf("the blob is not the message (%v)", err)
		}
		got, err := UnmarshalRows(data, precision, want.GetCount())
		if err != nil || !proto.Equal(got, want) {
			t.Fatalf("it came back changed (%v)", err)
		}
		if numbers := got.GetFloat64S(); len(numbers) > 0 && &packed.Bytes(packed.Values[float64](numbers))[0] != &data[8-precision] {
			t.Fatal("the numbers were copied")
		}
		data, _ = proto.Marshal(want)
		if got, err := UnmarshalRows(data, 0, want.GetCount()); err != nil || !proto.Equal(got, want) {
			t.Fatalf("the usual encoding came back changed (%v)", err)
		}
	}
}

func FuzzUnmarshalRows(f *testing.F) {
	data, _, _ := MarshalRows(&concordv1.Rows{Count: 1, Ids: []string{"a"}, Float32S: []byte("1234"), Texts: []*concordv1.TextCells{{Cells: []string{"b"}}}})
	for i := range data {
		f.Add(data[:i])
		f.Add(data[i:])
	}
	f.Fuzz(func(_ *testing.T, data []byte) { _, _ = UnmarshalRows(data, 0, 1) })
}
