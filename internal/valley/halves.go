package valley

import (
	"cmp"
	"slices"

	"github.com/concord/concord/internal/matrix"
)

// axis is a direction.
type axis []float32

// between returns the axis from the mean of some rows to that of others.
func between(m matrix.Dense[float32], weights []float32, from, to []int32) axis {
	start, end := make(axis, m.Cols), make(axis, m.Cols)
	meanOf(start, m, weights, from)
	meanOf(end, m, weights, to)
	for j, x := range start {
		end[j] -= x
	}
	return end
}

func (a axis) position(point []float32) (sum float64) {
	for j, x := range point[:len(a)] {
		sum += float64(float64(x) * float64(a[j]))
	}
	return sum
}

// sampleOf returns enough of some rows to place a plane by.
func sampleOf(rows []int32) []int32 {
	const most = 96
	sample := make([]int32, min(most, len(rows)))
	for i := range sample {
		sample[i] = rows[i*len(rows)/len(sample)]
	}
	return sample
}

// sortAlong puts rows in the order of their positions, and returns the middle one's.
func (l *Landscape) sortAlong(rows []int32, along axis) (middle float64) {
	type placed struct {
		row      int32
		position float64
	}
	all := make([]placed, len(rows))
	for i, row := range rows {
		all[i] = placed{row, along.position(l.points.Row(int(row)))}
	}
	slices.SortFunc(all, func(a, b placed) int { return cmp.Or(cmp.Compare(a.position, b.position), cmp.Compare(a.row, b.row)) })
	for i, p := range all {
		rows[i] = p.row
	}
	return all[len(all)/2].position
}

// lengthwise returns about the longest axis of two or more points, by a few steps of 2-means with equal halves.
func (l *Landscape) lengthwise(rows []int32) axis {
	const steps = 3
	sample := sampleOf(rows)
	for step := 1; ; step++ {
		along := between(l.points, l.weights, sample[:len(sample)/2], sample[len(sample)/2:])
		if step == steps {
			return along
		}
		l.sortAlong(sample, along)
	}
}

// farHalf returns the points from about the middle one on.
func (l *Landscape) farHalf(rows []int32, along axis) (far []int32) {
	middle := l.sortAlong(sampleOf(rows), along)
	for _, row := range rows {
		if along.position(l.points.Row(int(row))) >= middle {
			far = append(far, row)
		}
	}
	return far
}
