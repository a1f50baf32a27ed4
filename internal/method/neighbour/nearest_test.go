package neighbour

import (
	"cmp"
	"slices"
	"testing"

	"github.com/concord/concord/internal/core/random"
	"github.com/concord/concord/internal/num/matrix"
)

func TestNearestIsAPlainSort(t *testing.T) {
	r, points := random.New(1, "points", 0), matrix.New[float32](101, 3)
	for i := range points.Data {
		points.Data[i] = float32(r.IntN(6)) // so that nothing is rounded, and distances tie
	}
	nearest, err := Nearest(t.Context(), points, 9)
	if err != nil {
		t.Fatal(err)
	}
	for i := range points.Rows {
		others := slices.Delete(matrix.Count(points.Rows), i, i+1)
		slices.SortStableFunc(others, func(a, b int32) int {
			return cmp.Compare(matrix.SquaredDistance(points.Row(i), points.Row(int(a))), matrix.SquaredDistance(points.Row(i), points.Row(int(b))))
		})
		if !slices.Equal(nearest.Row(i), others[:9]) {
			t.Fatalf("point %d: got %v, want %v", i, nearest.Row(i), others[:9])
		}
	}
}
