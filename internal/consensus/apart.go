package consensus

import (
	"slices"

	"github.com/concord/concord/internal/hierarchy"
	"github.com/concord/concord/internal/kernel"
	"github.com/concord/concord/internal/matrix"
)

// standingApart marks the branches under the floor that are clusters all the
// same: s ≥ 20 items, with fewer than s/2 others within three median radii.
func standingApart(tree hierarchy.Tree, points matrix.Dense[float32], weights []float64, floor float64) []bool {
	const fewest, radii = 20, 3
	apart, totals := make([]bool, tree.Root()+1), nodeWeights(tree, weights)
	order, starts, unit := tree.Order(), tree.Starts(), slices.Min(weights)
	var tiles *kernel.Tiles
	distances := matrix.New[float32](1, points.Rows)
	for _, merge := range tree {
		for _, node := range []int{merge.Left, merge.Right} {
			// Only a branch that the ensemble holds far tighter than it holds its sibling is worth measuring.
			loose := merge.Height > 1 || 1-merge.Height <= (1-tree.Height(node))/8
			if !loose || totals[node] >= floor || totals[node] < fewest*unit {
				continue
			}
			if tiles == nil {
				tiles = kernel.NewTiles(points)
			}
			members := order[starts[node]:][:tree.Size(node)]
			centre := means(points.Select(members), Spread(weights, members), make([]int32, len(members)), 1)
			kernel.SquaredDistances(distances, matrix.Convert[float32](centre), tiles)
			own := Spread(distances.Data, members)
			slices.Sort(own)
			reach, near := radii*radii*own[len(own)/2], 0.0
			for _, member := range members {
				distances.Data[member] = -1
			}
			for i, d := range distances.Data {
				if d >= 0 && d <= reach {
					near += weights[i]
				}
			}
			apart[node] = near < totals[node]/2 && reach > 0
		}
	}
	return apart
}
