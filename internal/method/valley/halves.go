package valley

import (
	"cmp"
	"slices"
)

// farHalf returns those of two or more points that lie beyond a plane through their middle, across
// about their longest axis. The plane comes from a sample, by a few steps of 2-means with equal halves.
func (d *Density) farHalf(rows []int32) (far []int32) {
	type placed struct {
		row      int32
		position float64
	}
	sample := make([]int32, min(halvingSample, len(rows)))
	for i := range sample {
		sample[i] = rows[i*len(rows)/len(sample)]
	}
	start, axis := make([]float32, d.points.Cols), make([]float32, d.points.Cols)
	position := func(row int32) (sum float64) {
		for j, x := range d.points.Row(int(row))[:len(axis)] {
			sum += float64(float64(x) * float64(axis[j]))
		}
		return sum
	}
	half, order := len(sample)/2, make([]placed, len(sample))
	for range halvingSteps {
		meanOf(start, d.points, sample[:half])
		meanOf(axis, d.points, sample[half:])
		for j, x := range start {
			axis[j] -= x
		}
		for i, row := range sample {
			order[i] = placed{row, position(row)}
		}
		slices.SortFunc(order, func(a, b placed) int { return cmp.Or(cmp.Compare(a.position, b.position), cmp.Compare(a.row, b.row)) })
		for i, p := range order {
			sample[i] = p.row
		}
	}
	for _, row := range rows {
		if position(row) >= order[half].position {
			far = append(far, row)
		}
	}
	return far
}
