package hierarchy

import (
	"math"

	"github.com/concord/concord/internal/fault"
	"github.com/concord/concord/internal/matrix"
)

// Tallest bounds the height of a merge.
const Tallest = 1e300

// FromRows reads SciPy's linkage matrix: left, right, height and size for each merge.
func FromRows(z matrix.Dense[float64]) (Tree, error) {
	if z.Cols != 4 {
		return nil, fault.Invalidf("a tree has 4 numeric columns (left, right, height, size), but this has %d", z.Cols)
	}
	tree := make(Tree, z.Rows)
	n, usedBy := tree.Leaves(), make([]int, tree.Root()+1)
	for i := range tree {
		row := z.Row(i)
		for _, node := range row[:2] {
			if node != math.Trunc(node) || node < 0 || node >= float64(n+i) {
				return nil, fault.Invalidf("merge %d of the tree joins node %v, but its nodes are the whole numbers from 0 to %d", i+1, node, n+i-1)
			}
			if earlier := usedBy[int(node)]; earlier > 0 {
				return nil, fault.Invalidf("merge %d of the tree joins node %v, which merge %d has already joined", i+1, node, earlier)
			}
			usedBy[int(node)] = i + 1
		}
		left, right := int(row[0]), int(row[1])
		tree[i] = Merge{Left: left, Right: right, Height: row[2], Size: tree.Size(left) + tree.Size(right)}
		if !(row[2] >= 0 && row[2] <= Tallest) {
			return nil, fault.Invalidf("merge %d of the tree has height %v, which is not from 0 to %v", i+1, row[2], Tallest)
		}
		if row[3] != float64(tree[i].Size) {
			return nil, fault.Invalidf("merge %d of the tree has size %v, but joins %d leaves", i+1, row[3], tree[i].Size)
		}
	}
	return tree, nil
}
