package table

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
)

func npy(dtype, order, shape string, values any) string {
	header := fmt.Sprintf("{'descr': '%s', 'fortran_order': %s, 'shape': %s, }\n", dtype, order, shape)
	data := binary.LittleEndian.AppendUint16([]byte(npyMagic+"\x01\x00"), uint16(len(header)))
	var byteOrder binary.ByteOrder = binary.LittleEndian
	if dtype[0] == '>' {
		byteOrder = binary.BigEndian
	}
	data, err := binary.Append(append(data, header...), byteOrder, values)
	if err != nil {
		panic(err)
	}
	return string(data)
}

func TestArrayTypes(t *testing.T) {
	const signed, unsigned = "_ _ _ / 1 -2 3 / 4 5 100", "_ _ _ / 1 2 3 / 4 5 200"
	for dtype, values := range map[string]any{
		"f8": []float64{1, -2, 3, 4, 5, 100}, "f4": []float32{1, -2, 3, 4, 5, 100},
		"f2": []uint16{0x3c00, 0xc000, 0x4200, 0x4400, 0x4500, 0x5640},
		"i1": []int8{1, -2, 3, 4, 5, 100}, "i2": []int16{1, -2, 3, 4, 5, 100},
		"i4": []int32{1, -2, 3, 4, 5, 100}, "i8": []int64{1, -2, 3, 4, 5, 100},
		"u1": []uint8{1, 2, 3, 4, 5, 200}, "u2": []uint16{1, 2, 3, 4, 5, 200},
		"u4": []uint32{1, 2, 3, 4, 5, 200}, "u8": []uint64{1, 2, 3, 4, 5, 200},
	} {
		want := signed
		if dtype[0] == 'u' {
			want = unsigned
		}
		for _, order := range []string{"<", ">"} {
			check(t, Options{}, []example{{order + dtype, npy(order+dtype, "False", "(2, 3)", values), want}})
		}
	}
}

func TestArrayShapes(t *testing.T) {
	six := []float64{1, 2, 3, 4, 5, 6}
	check(t, Options{}, []example{
		{"Fortran order", npy("<f8", "True", "(2, 3)", six), "_ _ _ / 1 3 5 / 2 4 6"},
		{"one axis", npy("<f8", "False", "(2,)", six[:2]), "_ / 1 / 2"},
		{"images", npy("<f8", "False", "(1, 2, 3)", six), "_ _ _ _ _ _ / 1 2 3 4 5 6"},
		{"truth values", npy("|b1", "False", "(2,)", []bool{true, false}), "_ / 1 / 0"},
		{"odd halves", npy("<f2", "False", "(2,)", []uint16{1, 0x7e00}), "_ / 5.960464477539063e-08 / NaN"},
		{"infinite", npy("<f4", "False", "(2, 2)", []float32{1, 2, float32(math.Inf(-1)), 4}), "!row 2, column 1: the value is infinite (read as 2 rows × 2 columns)"},
		{"cut short", npy("<f8", "False", "(3, 3)", six), "!cut short"},
		{"cut short in Fortran order", npy("<f8", "True", "(2000000000, 9)", six), "!cut short"},
		{"no rows", npy("<f8", "False", "(0, 3)", six[:0]), "!empty"},
		{"objects", npy("|O", "False", "(6,)", six), "!does not hold real numbers"},
		{"huge", npy("<f8", "False", "(99999999999999999999, 2)", six), "!the limit is"},
		{"wide", npy("<f8", "False", "(2, 2000000000)", six), "!the limit is"},
	})
	check(t, Options{Labels: true}, []example{{"labels", npy("<i8", "False", "(2,)", []int64{-5, 2e9}), "_ / '-5' / '2000000000'"}})
	expect(t, "!declares 2000000000 rows", Options{}, file(t, "a.npy", npy("<f8", "False", "(2000000000, 9)", six)))
}

func TestSinglePrecisionIsKept(t *testing.T) {
	for _, transpose := range []bool{false, true} {
		table, err := Open([]string{"-"}, Options{Transpose: transpose, Stdin: strings.NewReader(npy("<f4", "False", "(1, 2)", []float32{0.1, 0.2}))})
		if err != nil {
			t.Fatal(err)
		}
		if c, err := table.Next(); err != nil || len(c.Float32) != 2 || c.Float32[1] != 0.2 {
			t.Errorf("got %v, %v", c, err)
		}
	}
}

func TestLargeArraysAgreeInBothOrders(t *testing.T) {
	const rows, cols = 100_003, 3
	byRow, byColumn := make([]float64, rows*cols), make([]float64, rows*cols)
	for i := range byRow {
		byRow[i], byColumn[i%cols*rows+i/cols] = float64(i), float64(i)
	}
	first := npy("<f8", "False", "(100003, 3)", byRow)
	for name, content := range map[string]string{
		"C": first, "Fortran": npy("<f8", "True", "(100003, 3)", byColumn),
		"version 2": npyMagic + "\x02\x00" + first[8:10] + "\x00\x00" + first[10:],
	} {
		if _, all := mustRead(t, Options{}, file(t, "a.npy", content)); !slices.Equal(all.Float64, byRow) {
			t.Errorf("%s: the values differ", name)
		}
	}
}
