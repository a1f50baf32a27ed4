package npy_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/concord/concord/internal/data/table"
	"github.com/concord/concord/internal/data/table/npy"
	"github.com/concord/concord/internal/data/table/tabletest"
	"github.com/concord/concord/internal/testenv/must"
)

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
			tabletest.Check(t, table.Options{}, []tabletest.Example{{order + dtype, tabletest.NPY(order+dtype, "False", "(2, 3)", values), want}})
		}
	}
}

func TestArrayShapes(t *testing.T) {
	six := []float64{1, 2, 3, 4, 5, 6}
	tabletest.Check(t, table.Options{}, []tabletest.Example{
		{"Fortran order", tabletest.NPY("<f8", "True", "(2, 3)", six), "_ _ _ / 1 3 5 / 2 4 6"},
		{"one axis", tabletest.NPY("<f8", "False", "(2,)", six[:2]), "_ / 1 / 2"},
		{"images", tabletest.NPY("<f8", "False", "(1, 2, 3)", six), "_ _ _ _ _ _ / 1 2 3 4 5 6"},
		{"truth values", tabletest.NPY("|b1", "False", "(2,)", []bool{true, false}), "_ / 1 / 0"},
		{"odd halves", tabletest.NPY("<f2", "False", "(2,)", []uint16{1, 0x7e00}), "_ / 5.960464477539063e-08 / NaN"},
		{"infinite", tabletest.NPY("<f4", "False", "(2, 2)", []float32{1, 2, float32(math.Inf(-1)), 4}), "!row 2, column 1: the value is infinite (read as 2 rows × 2 columns)"},
		{"cut short", tabletest.NPY("<f8", "False", "(3, 3)", six), "!cut short"},
		{"cut short in Fortran order", tabletest.NPY("<f8", "True", "(2000000000, 9)", six), "!cut short"},
		{"no rows", tabletest.NPY("<f8", "False", "(0, 3)", six[:0]), "!empty"},
		{"objects", tabletest.NPY("|O", "False", "(6,)", six), "!does not hold real numbers"},
		{"huge", tabletest.NPY("<f8", "False", "(99999999999999999999, 2)", six), "!the limit is"},
		{"wide", tabletest.NPY("<f8", "False", "(2, 2000000000)", six), "!the limit is"},
	})
	tabletest.Check(t, table.Options{Labels: true}, []tabletest.Example{{"labels", tabletest.NPY("<i8", "False", "(2,)", []int64{-5, 2e9}), "_ / '-5' / '2000000000'"}})
	tabletest.Expect(t, "!declares 2000000000 rows", table.Options{}, tabletest.File(t, "a.npy", tabletest.NPY("<f8", "False", "(2000000000, 9)", six)))
}

func TestSinglePrecisionIsKept(t *testing.T) {
	for _, transpose := range []bool{false, true} {
		opened := must.Get(table.Open([]string{"-"}, table.Options{Transpose: transpose, Stdin: strings.NewReader(tabletest.NPY("<f4", "False", "(1, 2)", []float32{0.1, 0.2}))}))
		if c, err := opened.Next(); err != nil || len(c.Float32) != 2 || c.Float32[1] != 0.2 {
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
	first := tabletest.NPY("<f8", "False", "(100003, 3)", byRow)
	for name, content := range map[string]string{
		"C": first, "Fortran": tabletest.NPY("<f8", "True", "(100003, 3)", byColumn),
		"version 2": npy.Magic + "\x02\x00" + first[8:10] + "\x00\x00" + first[10:],
	} {
		if _, all := tabletest.MustRead(t, table.Options{}, tabletest.File(t, "a.npy", content)); !slices.Equal(all.Float64, byRow) {
			t.Errorf("%s: the values differ", name)
		}
	}
}
