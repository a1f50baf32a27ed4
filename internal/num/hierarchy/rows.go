package hierarchy

import (
	"context"
	"math"
	"slices"

	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/core/memory"
	"github.com/concord/concord/internal/core/parallel"
	"github.com/concord/concord/internal/num/distance"
)

// Tallest bounds the height of a merge.
const Tallest = 1e300

// FromRows reads SciPy's linkage matrix: left, right, height and size for each merge.
// Children lie anywhere, so what it looks up about them is kept small enough for the cache.
func FromRows(ctx context.Context, z distance.Given) (Tree, error) {
	if z.Cols != 4 {
		return nil, fault.Invalidf("a tree has 4 numeric columns (left, right, height, size), but this has %d", z.Cols)
	}
	tree := Tree(memory.Make[Merge](z.Rows))
	err := parallel.Try(ctx, len(z.Starts)-1, func(p int) error {
		part, err := z.Part(p)
		for a := 0; a < part.Rows && err == nil; a++ {
			err = tree.setMerge(z.Starts[p]+a, part.Row(a))
		}
		return err
	})
	if err == nil {
		err = tree.checkJoinedOnce()
	}
	if err == nil {
		err = tree.checkSizes(ctx)
	}
	if err != nil {
		return nil, err
	}
	return tree, nil
}

func (t Tree) setMerge(i int, row []float64) error {
	for _, node := range row[:2] {
		if made := t.Leaves() + i; node != math.Trunc(node) || node < 0 || node >= float64(made) {
			return fault.Invalidf("merge %d of the tree joins node %v, but its nodes are the whole numbers from 0 to %d", i+1, node, made-1)
		}
	}
	if !(row[2] >= 0 && row[2] <= Tallest) {
		return fault.Invalidf("merge %d of the tree has height %v, which is not from 0 to %v", i+1, row[2], Tallest)
	}
	if size := row[3]; size != math.Trunc(size) || math.Abs(size) > math.MaxInt32 {
		return fault.Invalidf("merge %d of the tree has size %v, which is no count of leaves", i+1, size)
	}
	t[i] = Merge{Left: int(row[0]), Right: int(row[1]), Height: row[2], Size: int(row[3])}
	return nil
}

func (t Tree) checkSizes(ctx context.Context) error {
	const span = 1 << 14
	sizes := t.sizes() // right up to the first merge whose own is wrong
	return parallel.Try(ctx, (len(t)+span-1)/span, func(piece int) error {
		for a, merge := range t[piece*span : min(len(t), (piece+1)*span)] {
			if size := int(sizes[merge.Left] + sizes[merge.Right]); merge.Size != size {
				return fault.Invalidf("merge %d of the tree has size %d, but joins %d leaves", piece*span+a+1, merge.Size, size)
			}
		}
		return nil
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
