package layout

import (
	"context"

	"github.com/concord/concord/internal/core/parallel"
	"github.com/concord/concord/internal/core/random"
)

const (
	// Few items can afford more epochs.
	minEpochs, maxEpochs, itemEpochs = 250, 1000, 250 * MaxItems
	// In an epoch each item takes so many steps, each towards one neighbour and away from three random items.
	stepsPerEpoch = 3
	// Under a squared distance of slack the pull fades, so that neighbours do not pile up. Softening bounds the push there.
	slack, softening = 0.3, 0.06
	// repulsion is the strength of the push beside that of the pull.
	repulsion = 0.25
	// gravity keeps parts that no edge joins from drifting off. Few items make few dots, and are held closer.
	minGravity, gravityOfOne = 0.0002, 0.15
	// For the first share of the epochs the push is weakened, so that clusters can pass through each other and gather.
	earlyShare, earlyPush = 0.25, 0.25
)

// descend moves the points down the gradient of UMAP's loss, with the similarity 1/(1 + d²).
// An item sees the others where the last epoch left them, so the order of the work does not matter.
func descend(ctx context.Context, tables []edgeTable, points []Point, seed uint64) ([]Point, error) {
	const itemsAtOnce = 1024
	n := len(points)
	epochs := max(minEpochs, min(maxEpochs, itemEpochs/n))
	next, r := make([]Point, n), random.New(seed, "map descent", 0)
	for epoch := range epochs {
		progress := float32(epoch) / float32(epochs)
		rate, salt := 1-progress, r.Uint64()
		f := forces{pull: rate, push: repulsion * rate, gravity: rate * (minGravity + gravityOfOne/float32(n))}
		if progress < earlyShare {
			f.push *= earlyPush
		}
		err := parallel.Spans(ctx, n, itemsAtOnce, func(lo, hi int) {
			copy(next[lo:hi], points[lo:hi])
			for step := range stepsPerEpoch { // the outer loop, so that one item's step need not wait for the last
				for i := lo; i < hi; i++ {
					next[i] = f.moved(next[i], points, &tables[i], random.Mix(salt+uint64(step*n+i)))
				}
			}
		})
		if err != nil {
			return nil, err
		}
		points, next = next, points
	}
	return points, nil
}

// forces holds the strengths in one epoch.
type forces struct{ pull, push, gravity float32 }

// moved takes one step from p. The random bits choose the neighbour and the items to push against.
func (f forces) moved(p Point, points []Point, table *edgeTable, bits uint64) Point {
	const pushes, bitsEach = 3, 19
	dx, dy, square := offset(p, points[table[bits%uint64(len(table))]])
	force := -f.pull * square / ((slack + square) * (1 + square))
	x := float32(force*dx) - float32(f.gravity*p.X)
	y := float32(force*dy) - float32(f.gravity*p.Y)
	for range pushes {
		dx, dy, square = offset(p, points[bits>>(64-bitsEach)*uint64(len(points))>>bitsEach])
		force = f.push / ((softening + square) * (1 + square))
		x += float32(force * dx)
		y += float32(force * dy)
		bits <<= bitsEach
	}
	return Point{p.X + x, p.Y + y}
}

// offset returns p − q and its squared length.
func offset(p, q Point) (dx, dy, square float32) {
	dx, dy = p.X-q.X, p.Y-q.Y
	return dx, dy, float32(dx*dx) + float32(dy*dy)
}
