package choose

import (
	"testing"

	"github.com/concord/concord/internal/method/consensus"
	"github.com/concord/concord/internal/num/matrix"
)

func TestAConstantFeatureIsNoDimension(t *testing.T) {
	p := consensus.Problem{Points: matrix.Dense[float32]{Rows: 3, Cols: 5, Data: []float32{
		7, 0, 0, 0, 0,
		7, 1, 1, 1, 0,
		7, 0, 1, 2, 3,
	}}}
	if !lowDimensional(p) {
		t.Error("four features that vary count as more")
	}
	if p.Points.Row(2)[0] = 8; lowDimensional(p) {
		t.Error("five features that vary count as few")
	}
}
