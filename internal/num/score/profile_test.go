package score

import (
	"fmt"
	"math"
	"testing"

	"github.com/concord/concord/internal/num/matrix"
)

func TestProfile(t *testing.T) {
	x := matrix.Dense[float64]{Rows: 4, Cols: 3, Data: []float64{
		7, math.NaN(), 1e9 + 1,
		7, 1, 1e9 + 3,
		7, 3, 1e9 + 3,
		0, 0, 0,
	}}
	p := NewProfile(x, Clustering{Labels: []int32{0, 1, 2, -1}, Weights: []float64{2, 1, 1, 1}}, 2)
	got := fmt.Sprintf("%.0f %v", p.Means.Data, p.Scores.Data)
	if want := "[7 NaN 1000000001 7 1 1000000003] [0 0 -1 0 -1 1]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
