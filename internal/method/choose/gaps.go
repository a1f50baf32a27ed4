package choose

import (
	"context"
	"math"
	"slices"

	"github.com/concord/concord/internal/method/consensus"
	"github.com/concord/concord/internal/num/distance"
	"github.com/concord/concord/internal/num/hierarchy"
	"github.com/concord/concord/internal/num/matrix"
)

// gapTree returns the tree of single linkage if one of its cuts, into groups of two points
// or more, crosses only gaps that are clearly wider than all that it leaves. Otherwise it returns nil.
// On a line, where it is likeliest, one of m random gaps is R times the rest with a chance of about m!/R^(m−1).
func gapTree(ctx context.Context, p consensus.Problem) (*ValleyTree, error) {
	n := p.Items()
	points, err := distance.Measure(ctx, matrix.Convert[float64](p.Points), distance.Metric{})
	if err != nil {
		return nil, err
	}
	t := &ValleyTree{Of: matrix.Count(n), Weights: p.Weights, Evidence: make([]float64, n-1), Thin: 1}
	if t.Tree, err = hierarchy.Build(ctx, points, hierarchy.Single, nil); err != nil {
		return nil, err
	}
	for k := 2; 2*k <= n; k++ {
		crossed, left := t.Tree[n-k:], t.Tree[n-k-1].Height
		if left == 0 || slices.ContainsFunc(crossed, func(m hierarchy.Merge) bool { return min(m.Left, m.Right) < n }) {
			break
		}
		logOrders, _ := math.Lgamma(float64(n - k + 2))
		logChance := logOrders - float64(float64(n-k)*math.Log(crossed[0].Height/left))
		if logChance < math.Log(gapChance) {
			evidence := min(-gapFactor*logChance, certainEvidence)
			for split := range k - 1 {
				t.Evidence[split] = max(t.Evidence[split], evidence)
			}
		}
	}
	if t.Evidence[0] == 0 {
		return nil, nil
	}
	return t, nil
}
