package base

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/method/resample"
	"github.com/concord/concord/internal/num/distance"
	"github.com/concord/concord/internal/num/hierarchy"
	"github.com/concord/concord/internal/num/matrix"
)

// The first feature parts the items by halves, and the second by turns.
var grid = matrix.Dense[float64]{Rows: 6, Cols: 2, Data: []float64{0, 0, 1, 9, 2, 1, 30, 8, 31, 2, 32, 7}}

var draw = resample.Draw{Rows: []int32{0, 1, 3, 4}, Weights: []float64{1, 2, 1, 1}, Others: []int32{2, 5}}

func TestEveryBaseLabelsAllItemsOnTheFeaturesDrawn(t *testing.T) {
	for _, name := range []string{KMeans, Hclust, PAM} {
		runner := Runner{Space: Space{Observations: grid}, Algorithm: Algorithm{name, hierarchy.Average, 10}, Assign: true}
		if name == KMeans {
			runner.Space = Space{Points: matrix.Convert[float32](grid)}
		}
		for feature, want := range [][]bool{{true, true, true, false, false, false}, {true, false, true, false, true, false}} {
			labels, err := runner.Run(t.Context(), draw, []int32{int32(feature)}, []int{2, 5}, rand.New(rand.NewPCG(1, 2)))
			if err != nil {
				t.Fatal(err)
			}
			for i, label := range labels[0] {
				if (label == labels[0][0]) != want[i] {
					t.Fatalf("%s on feature %d: labels %v", name, feature, labels[0])
				}
			}
			if slices.Max(labels[1]) != 3 {
				t.Errorf("%s: five clusters of four drawn items are %v", name, labels[1])
			}
		}
	}
}

func TestFeaturesThatAMetricCannotTakeAreNamedAsTheCause(t *testing.T) {
	runner := Runner{Space: Space{Observations: grid, Metric: distance.Metric{Name: "cosine"}}, Algorithm: Algorithm{Name: PAM}}
	if _, err := runner.Run(t.Context(), draw, []int32{0}, []int{2}, nil); !fault.IsInput(err) || !strings.Contains(err.Error(), "--feature-fraction") {
		t.Errorf("error %v", err)
	}
}
