package online

import (
	"math"
	"slices"
	"testing"

	"github.com/concord/concord/internal/data/dataset"
)

func TestSampleIsBoundedEvenAndNeverTakesAnItemBack(t *testing.T) {
	for _, r := range []Retention{{0, 1000}, {20_000, 1000}, {600, 1000}} {
		left := map[int64]bool{}
		for _, items := range []int64{500, 3000, 30_000, 31_000, 90_000} {
			var halves [2]float64
			for offset := range items {
				switch sampled := r.Sampled(offset, items); {
				case sampled && (left[offset] || offset < r.Start(items)):
					t.Fatalf("%+v: item %d is in the sample of %d", r, offset, items)
				case sampled:
					halves[2*(offset-r.Start(items))/r.Span(items)]++
				default:
					left[offset] = true
				}
			}
			want := float64(min(r.Span(items), 1000)) / 2
			if math.Abs(halves[0]-want) > 4*math.Sqrt(want) || math.Abs(halves[1]-want) > 4*math.Sqrt(want) {
				t.Errorf("%+v: the halves of %d items have %v in the sample, want about %v", r, items, halves, want)
			}
		}
	}
}

func TestJoinKeepsEveryCellAndID(t *testing.T) {
	single := Consecutive(&dataset.Chunk{Rows: 2, Float32: []float32{1, 2, 3, 4}, Texts: [][]string{{"a", "b"}}}, 0)
	double := Consecutive(&dataset.Chunk{Rows: 1, IDs: []string{"x"}, Float64: []float64{0.1, 6}, Texts: [][]string{{"c"}}}, 7)
	sparse := Consecutive(&dataset.Chunk{
		Rows: 2, Sparse: &dataset.Sparse{Starts: []uint32{0, 0, 1}, Columns: []uint32{1}, Values: []float32{9}}, Texts: [][]string{{"d", "e"}},
	}, 10)
	none := single.Filter(2, func(int64) bool { return false })
	for _, parts := range [][]Items{{single, none, single}, {sparse, sparse}, {single, double, sparse}, {none, double}} {
		whole, row := Join(2, parts...), 0
		for _, part := range parts {
			for i := range part.Rows {
				got, want := make([]float64, 2), make([]float64, 2)
				whole.Numbers(got, row)
				part.Numbers(want, i)
				if !slices.Equal(got, want) || whole.ID(row) != part.ID(i) || whole.Offsets[row] != part.Offsets[i] || whole.Texts[0][row] != part.Texts[0][i] {
					t.Errorf("row %d is %v with the id %s, want %v with %s", row, got, whole.ID(row), want, part.ID(i))
				}
				row++
			}
		}
		if whole.Rows != row {
			t.Errorf("%d rows, want %d", whole.Rows, row)
		}
	}
}
