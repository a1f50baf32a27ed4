package hierarchy

import (
	"context"
	"math"
	"slices"

	"github.com/concord/concord/internal/core/parallel"
	"github.com/concord/concord/internal/num/distance"
	"github.com/concord/concord/internal/num/kernel"
)

// deferred is clusters for closestFirst, with whole rows of distances. A merge writes no
// column, where every cell is a cache miss: a row catches up when it is next read, from the
// rows of the newer clusters. Cells that stand for no other live cluster are +Inf or NaN.
type deferred struct {
	method        *Method
	before, after [][]float64 // each leaf's distances to the earlier and the later ones
	// By cluster. Times are counted in merges.
	rows       [][]float64 // nil for leaves and the dead
	weights    []float64
	masks      []float64 // 0 for a leaf, and +Inf once it has merged
	made, read []int

	merged, dead []int // oldest first
	free         [][]float64
}

// deferredEdges leaves source as it is.
func deferredEdges(ctx context.Context, source distance.Source, method *Method, weights []float64) (_ []Edge, err error) {
	n := source.Len()
	d := &deferred{
		method: method, rows: make([][]float64, n), weights: leafWeights(n, weights),
		masks: make([]float64, n), made: make([]int, n), read: make([]int, n),
	}
	if d.after, err = distance.Rows(ctx, source); err != nil {
		return nil, err
	}
	if d.before, err = mirror(ctx, d.after); err != nil {
		return nil, err
	}
	return closestFirst(ctx, d, n)
}

// search takes several queries only before the first merge.
func (d *deferred) search(ctx context.Context, queries []query, found []neighbour) error {
	if len(queries) > 1 {
		return parallel.For(ctx, len(queries), func(at int) {
			i := queries[at].cluster
			found[i] = leastOf(d.after[i], i+1)
			if d.method.Squared {
				found[i].distance *= found[i].distance
			}
		})
	}
	if i := queries[0].cluster; queries[0].laterOnly {
		row := d.spareRow()[i+1:]
		d.copyMasked(row, d.after[i], d.masks[i+1:])
		found[i] = leastOf(row, i+1)
	} else {
		found[i] = leastOf(d.row(i), 0)
	}
	return nil
}

// leastOf takes the distances to clusters first, first+1, …
func leastOf(row []float64, first int) neighbour {
	if j := kernel.ArgMin(row); j >= 0 {
		return neighbour{first + j, row[j]}
	}
	return neighbour{noCluster, math.Inf(1)}
}

func (d *deferred) join(i, j int, between float64) {
	toI, toJ := d.row(i), d.row(j)
	update(d.method, joining{d.weights[i], d.weights[j], between}, toI, toJ, nil)
	for _, c := range [2]int{i, j} {
		if d.made[c] > 0 {
			at := d.madeBefore(d.made[c])
			d.merged = slices.Delete(d.merged, at, at+1)
		}
		toJ[c], d.masks[c] = math.Inf(1), math.Inf(1)
	}
	d.rows[i], d.free = nil, append(d.free, toI)
	d.dead, d.merged = append(d.dead, i), append(d.merged, j)
	d.made[j], d.read[j], d.weights[j] = len(d.dead), len(d.dead), d.weights[i]+d.weights[j]
}

// row returns the distances from a live cluster to all. A leaf needs one only to merge.
func (d *deferred) row(i int) []float64 {
	row, rows := d.rows[i], d.rows
	if row == nil {
		row = d.spareRow()
		d.copyMasked(row, d.before[i], d.masks)
		d.copyMasked(row[i+1:], d.after[i], d.masks[i+1:])
		row[i], rows[i], d.free = math.Inf(1), row, d.free[:len(d.free)-1]
	} else {
		for _, dead := range d.dead[d.read[i]:] {
			row[dead] = math.Inf(1)
		}
	}
	for _, c := range d.merged[d.madeBefore(d.read[i]+1):] {
		row[c] = rows[c][i]
	}
	d.read[i] = len(d.dead)
	return row
}

// madeBefore counts the live clusters that merges made before a time.
func (d *deferred) madeBefore(time int) int {
	count, _ := slices.BinarySearchFunc(d.merged, time, func(c, time int) int { return d.made[c] - time })
	return count
}

// spareRow returns the last of the free rows.
func (d *deferred) spareRow() []float64 {
	const batch = 32
	if n := len(d.rows); len(d.free) == 0 {
		d.free = slices.Collect(slices.Chunk(make([]float64, batch*n), n))
	}
	return d.free[len(d.free)-1]
}

// copyMasked copies the distances between leaves, as the method's formula takes them.
func (d *deferred) copyMasked(dst, distances, masks []float64) {
	dst, masks = dst[:len(distances)], masks[:len(distances)]
	if !d.method.Squared {
		copy(dst, distances)
		kernel.Raise(dst, masks)
		return
	}
	// Four streams are read from memory faster than one.
	square, quarter := func(j int) { dst[j] = distances[j]*distances[j] + masks[j] }, len(dst)/4
	for j := range quarter {
		square(j)
		square(j + quarter)
		square(j + 2*quarter)
		square(j + 3*quarter)
	}
	for j := 4 * quarter; j < len(dst); j++ {
		square(j)
	}
}
