package hierarchy

import (
	"context"
	"math"
	"slices"

	"github.com/concord/concord/internal/fault"
	"github.com/concord/concord/internal/matrix"
	"github.com/concord/concord/internal/memory"
	"github.com/concord/concord/internal/parallel"
)

// Tallest bounds the height of a merge.
const Tallest = 1e300

// FromRows reads SciPy's linkage matrix: left, right, height and size for each merge.
// Children lie anywhere, so what it looks up about them is kept small enough for the cache.
func FromRows(ctx context.Context, z matrix.Dense[float64]) (Tree, error) {
	if z.Cols != 4 {
		return nil, fault.Invalidf("a tree has 4 numeric columns (left, right, height, size), but this has %d", z.Cols)
	}
	tree := Tree(memory.Make[Merge](z.Rows))
	n := tree.Leaves()
	err := eachMerge(ctx, tree, func(i int) error {
		row := z.Row(i)
		for _, node := range row[:2] {
			if node != math.Trunc(node) || node < 0 || node >= float64(n+i) {
				return fault.Invalidf("merge %d of the tree joins node %v, but its nodes are the whole numbers from 0 to %d", i+1, node, n+i-1)
			}
		}
		if !(row[2] >= 0 && row[2] <= Tallest) {
			return fault.Invalidf("merge %d of the tree has height %v, which is not from 0 to %v", i+1, row[2], Tallest)
		}
		tree[i] = Merge{Left: int(row[0]), Right: int(row[1]), Height: row[2], Size: int(row[3])}
		return nil
	})
	if err == nil {
		err = tree.checkJoinedOnce()
	}
	if err != nil {
		return nil, err
	}
	sizes := tree.sizes() // right up to the first merge whose own is wrong
	return tree, eachMerge(ctx, tree, func(i int) error {
		if given, size := z.Row(i)[3], sizes[tree[i].Left]+sizes[tree[i].Right]; given != float64(size) {
			return fault.Invalidf("merge %d of the tree has size %v, but joins %d leaves", i+1, given, size)
		}
		return nil
	})
}

// eachMerge returns the error of the first merge that has one.
func eachMerge(ctx context.Context, t Tree, check func(i int) error) error {
	const span = 1 << 14
	return parallel.Try(ctx, (len(t)+span-1)/span, func(piece int) (err error) {
		for i := piece * span; i < min(len(t), (piece+1)*span) && err == nil; i++ {
			err = check(i)
		}
		return err
	})
}

func (t Tree) checkJoinedOnce() error {
	joined := make([]bool, t.Root())
	for i, merge := range t {
		for _, node := range [2]int{merge.Left, merge.Right} {
			if joined[node] {
				earlier := slices.IndexFunc(t, func(m Merge) bool { return m.Left == node || m.Right == node })
				return fault.Invalidf("merge %d of the tree joins node %v, which merge %d has already joined", i+1, node, earlier+1)
			}
			joined[node] = true
		}
	}
	return nil
}
