package consensus

import (
	"math"
	"slices"
	"sync"

	"github.com/concord/concord/internal/num/hierarchy"
	"github.com/concord/concord/internal/num/kernel"
	"github.com/concord/concord/internal/num/matrix"
)

// isolatedBranches marks the branches under the size floor that still count as clusters. Such a branch has s ≥ 20
// items, and fewer than s/2 other items lie within three median radii of its centre.
func isolatedBranches(tree hierarchy.Tree, points matrix.Dense[float32], weights []float64, floor float64) []bool {
	const minItems = 20
	isolated, totals, unit := make([]bool, tree.Root()+1), nodeWeights(tree, weights), slices.Min(weights)
	order, starts, parents := tree.Order(), tree.Starts(), make([]int, tree.Root()+1)
	for i, merge := range tree {
		parents[merge.Left], parents[merge.Right] = tree.Leaves()+i, tree.Leaves()+i
	}
	tiles := sync.OnceValue(func() *kernel.Tiles { return kernel.NewTiles(points) })
	distances, measured := matrix.New[float32](1, points.Rows), make([]float64, len(totals))
	for node := range tree.Root() {
		if merge := node - tree.Leaves(); merge >= 0 {
			measured[node] = max(measured[tree[merge].Left], measured[tree[merge].Right])
		}
		if totals[node] >= floor || totals[node] < max(minItems*unit, 1.5*measured[node]) {
			continue
		}
		// Only a branch that is held far tighter than one twice its size is worth measuring.
		doubled := node
		for doubled != tree.Root() && totals[doubled] < 2*totals[node] {
			doubled = parents[doubled]
		}
		if height := tree.Height(doubled); height <= 1 && 1-height > (1-tree.Height(node))/8 {
			continue
		}
		members := order[starts[node]:][:tree.Size(node)]
		centre := matrix.MeansBy(points.Select(members), matrix.Pick(weights, members), make([]int32, len(members)), 1)
		kernel.SquaredDistances(distances, matrix.Convert[float32](centre), tiles())
		isolated[node], measured[node] = outsidersNear(distances.Data, weights, members) < totals[node]/2, totals[node]
	}
	return isolated
}

// outsidersNear returns the weight of the other items within three of the members'
// median radii, given all squared distances from their centre, which it overwrites.
func outsidersNear(distances []float32, weights []float64, members []int32) (near float64) {
	own := matrix.Pick(distances, members)
	slices.Sort(own)
	reach := 3 * 3 * own[len(own)/2]
	if reach == 0 { // copies of one item have no radius to judge by
		return math.Inf(1)
	}
	for _, member := range members {
		distances[member] = -1
	}
	for i, d := range distances {
		if d >= 0 && d <= reach {
			near += weights[i]
		}
	}
	return near
}
