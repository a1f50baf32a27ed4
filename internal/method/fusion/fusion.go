// Package fusion puts the points of several tables about the same items into one space, in which each
// table has an equal say. docs/methods/batches.md explains the method.
package fusion

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/core/random"
	"github.com/concord/concord/internal/num/kernel"
	"github.com/concord/concord/internal/num/kmeans"
	"github.com/concord/concord/internal/num/matrix"
)

// Table is the prepared points of one table.
type Table struct {
	Name   string
	Points matrix.Dense[float32]
	Rows   []int32 // each item's point, or −1
}

// Pool is some items that lacked a table, and the similar items that they took it from.
type Pool struct{ Takers, Donors []int32 }

// Fuse puts the tables side by side, each divided by its spread. An item that lacks a table takes that part from
// a similar item, and one that lacks all has NaN throughout.
func Fuse(ctx context.Context, tables []Table, seed uint64) (fused matrix.Dense[float32], pools []Pool, err error) {
	width := 0
	for _, table := range tables {
		width += table.Points.Cols
	}
	fused = matrix.New[float32](len(tables[0].Rows), width)
	earlier, first := make([]bool, fused.Rows), 0
	for t, table := range tables {
		var both, onlyEarlier, onlyThis []int32
		factor := 1 / cmp.Or(spread(table, seed), 1)
		for item, row := range table.Rows {
			switch {
			case row >= 0 && earlier[item]:
				both = append(both, int32(item))
			case row >= 0:
				onlyThis = append(onlyThis, int32(item))
			case earlier[item]:
				onlyEarlier = append(onlyEarlier, int32(item))
			}
			if row >= 0 {
				earlier[item] = true
				for j, v := range table.Points.Row(int(row)) {
					fused.Row(item)[first+j] = float32(float64(v) * factor)
				}
			}
		}
		left, right := span{0, first}, span{first, first + table.Points.Cols}
		if first = right.end; t == 0 {
			continue
		}
		if takers := len(onlyEarlier) + len(onlyThis); len(both) < min(minDonors, takers) {
			return fused, nil, fault.Invalidf("%s shares only %s with the tables before it, and %d others lack one or the other; check the ids",
				table.Name, fault.Counted(len(both), "usable item"), takers)
		}
		forward, err := lend(ctx, fused, Pool{onlyEarlier, both}, left, right, seed)
		if err != nil {
			return fused, nil, err
		}
		backward, err := lend(ctx, fused, Pool{onlyThis, both}, right, left, seed)
		if err != nil {
			return fused, nil, err
		}
		pools = slices.Concat(pools, forward, backward)
	}
	for item, usable := range earlier {
		for j := 0; !usable && j < width; j++ {
			fused.Row(item)[j] = float32(math.NaN())
		}
	}
	return fused, pools, nil
}

// spread returns √s, where s is the standard deviation of the squared distance between two of a table's items. Divided
// by it, every table makes distances vary as much, and noise that adds about the same to each distance hardly counts.
// The longest hundredth of the distances are shortened, so that outliers do not decide.
func spread(table Table, seed uint64) float64 {
	const pairs = 20_000
	rows := slices.DeleteFunc(slices.Clone(table.Rows), func(row int32) bool { return row < 0 })
	if len(rows) < 2 {
		return 0
	}
	r, distances := random.New(seed, "spread", 0), make([]float64, pairs)
	for n := range distances {
		i := r.IntN(len(rows))
		j := (i + 1 + r.IntN(len(rows)-1)) % len(rows)
		distances[n] = matrix.SquaredDistance(table.Points.Row(int(rows[i])), table.Points.Row(int(rows[j])))
	}
	slices.Sort(distances)
	longest := cmp.Or(distances[pairs-pairs/100], distances[pairs-1])
	for n, distance := range distances {
		distances[n] = min(distance, longest)
	}
	mean, deviation := matrix.MeanAndDeviation(distances)
	return math.Sqrt(max(deviation, mean/100)) // all pairs may be equally far apart
}

// span is some columns of the fused space.
type span struct{ first, end int }

func (s span) of(fused matrix.Dense[float32], items []int32) matrix.Dense[float32] {
	part := matrix.New[float32](len(items), s.end-s.first)
	for i, item := range items {
		copy(part.Row(i), fused.Row(int(item))[s.first:s.end])
	}
	return part
}

// minDonors is the fewest items that can show how two tables go together.
const minDonors = 5

// lend divides the donors into pools by K-means on the known columns, and gives each taker the lacking columns of a
// random donor in its nearest pool: a hot deck (Andridge and Little 2010). A mean would make a cluster of the takers.
func lend(ctx context.Context, fused matrix.Dense[float32], all Pool, known, lacking span, seed uint64) ([]Pool, error) {
	const maxDonors, maxPools, lloydSteps = 20_000, 128, 10
	if len(all.Takers) == 0 {
		return nil, nil
	}
	r, donors := random.New(seed, "donors", lacking.first), slices.Clone(all.Donors)
	r.Shuffle(len(donors), func(i, j int) { donors[i], donors[j] = donors[j], donors[i] })
	donors = donors[:min(len(donors), maxDonors)]

	solver := kmeans.Solver{Parallel: true}
	solver.Load(known.of(fused, donors), nil, nil)
	solver.Seed(min(maxPools, int(1.5*math.Sqrt(float64(len(donors))))), r)
	if err := solver.Refine(ctx, lloydSteps); err != nil {
		return nil, err
	}
	pools := make([]Pool, solver.Centroids().Rows)
	for i, p := range solver.Labels() {
		pools[p].Donors = append(pools[p].Donors, donors[i])
	}
	filled := slices.DeleteFunc(matrix.Count(len(pools)), func(p int32) bool { return pools[p].Donors == nil })
	pools = matrix.Pick(pools, filled)

	nearest := make([]int32, len(all.Takers))
	kmeans.Assign(kernel.NewTiles(known.of(fused, all.Takers)), solver.Centroids().Select(filled), nearest, make([]float32, len(nearest)))
	for i, taker := range all.Takers {
		pool := &pools[nearest[i]]
		donor := pool.Donors[len(pool.Takers)%len(pool.Donors)]
		pool.Takers = append(pool.Takers, taker)
		copy(fused.Row(int(taker))[lacking.first:lacking.end], fused.Row(int(donor))[lacking.first:lacking.end])
	}
	return pools, nil
}

// Discount lowers the confidence of each taker to the share of its pool's donors that are in its cluster, if that is less.
func Discount(confidences []float32, clusters []int32, pools []Pool) {
	for _, pool := range pools {
		counts := map[int32]float32{}
		for _, donor := range pool.Donors {
			counts[clusters[donor]]++
		}
		for _, taker := range pool.Takers {
			confidences[taker] = min(confidences[taker], counts[clusters[taker]]/float32(len(pool.Donors)))
		}
	}
}
