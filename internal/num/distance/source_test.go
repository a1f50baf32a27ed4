package distance

import (
	"math"
	"slices"
	"testing"

	"github.com/concord/concord/internal/num/matrix"
	"github.com/concord/concord/internal/testenv/must"
)

func TestScanVisitsEachCellOfABlockOnce(t *testing.T) {
	x := randomRows(3, TileCols+37, 1)
	points := must.Get(Measure(t.Context(), x, Metric{Name: "cityblock"}))
	stored := condensed(t, x, Metric{Name: "cityblock"})
	for _, source := range []Source{points, stored, borrowed(stored.rows())} {
		for _, block := range [][2]Span{{{0, 1}, {0, x.Rows}}, {{1001, x.Rows}, {5, 1030}}, {{3, 70}, {1059, x.Rows}}, {{9, 9}, {0, 9}}} {
			rows, cols, seen := block[0], block[1], map[[2]int]int{}
			NewScanner(source).Scan(rows, cols, func(i, j int, d []float64) {
				for at, got := range d {
					if seen[[2]int{i, j + at}]++; got != math.Abs(x.Data[i]-x.Data[j+at]) || seen[[2]int{i, j + at}] > 1 {
						t.Fatalf("%T: cell %d, %d is %v, or comes twice", source, i, j+at, got)
					}
				}
			})
			if len(seen) != (rows.Hi-rows.Lo)*(cols.Hi-cols.Lo) {
				t.Errorf("%T: block %v has %d cells", source, block, len(seen))
			}
		}
		if s := NewScanner(Select(source, []int32{1050, 7, 400})); s.At(0, 2) != stored.At(400, 1050) || s.At(1, 0) != stored.At(7, 1050) {
			t.Errorf("%T: a selection has other distances", source)
		}
	}
}

func TestItemsInvertsPairs(t *testing.T) {
	for _, n := range []int{2, 3, 65_537, 2_000_000} {
		if got, exact := Items(Pairs(n)); got != n || !exact {
			t.Errorf("%d items become %d, %v", n, got, exact)
		}
		if _, exact := Items(Pairs(n) + 1); exact {
			t.Errorf("one value too many for %d items is taken", n)
		}
	}
}

func TestEitherTriangleOfASquareIsEnough(t *testing.T) {
	const n = 2*TileRows + 5
	want := condensed(t, randomRows(4, n, 3), Metric{})
	for name, empty := range map[string]func(i, j int) bool{
		"neither": func(int, int) bool { return false },
		"upper":   func(i, j int) bool { return j > i },
		"lower":   func(i, j int) bool { return j <= i },
	} {
		square, starts := matrix.New[float64](n, n), []int{0, 1, 30, n}
		for at := range square.Data {
			if square.Data[at] = want.At(at/n, at%n); empty(at/n, at%n) {
				square.Data[at] = math.NaN()
			}
		}
		got, err := inParts(square, starts).Matrix(t.Context())
		if err != nil || !slices.Equal(got.Cells, want.Cells) {
			t.Errorf("with %s empty: the distances differ, or %v", name, err)
		}
	}
}

func inParts(x matrix.Dense[float64], starts []int) Given {
	return Given{Rows: x.Rows, Cols: x.Cols, Starts: starts, Part: func(i int) (matrix.Dense[float64], error) {
		return x.Span(starts[i], starts[i+1]), nil
	}}
}

func TestCondensedDistancesAreBorrowedUnlessTheyNeedMending(t *testing.T) {
	want := condensed(t, randomRows(5, 40, 3), Metric{})
	column := rowsOf(1, slices.Clone(want.Cells)...)
	given := inParts(column, []int{0, 5, 6, 39, 100, column.Rows})
	for _, cell := range []float64{0, Largest, math.Copysign(0, -1), -1e-9} {
		column.Data[50], want.Cells[50] = cell, max(cell, 0)
		source, err := given.Source(t.Context())
		if _, kept := source.(borrowed); err != nil || kept == math.Signbit(cell) {
			t.Fatalf("with %v: a %T, and %v", cell, source, err)
		}
		if got, _ := Condense(t.Context(), source); !slices.Equal(got.Cells, want.Cells) || column.Data[50] != cell {
			t.Errorf("with %v: the distances differ, or the table has changed", cell)
		}
	}
	for _, cell := range []float64{-1, math.NaN(), 2 * Largest} {
		column.Data[50] = cell
		if _, err := given.Source(t.Context()); err == nil {
			t.Errorf("%v is taken", cell)
		}
	}
}
