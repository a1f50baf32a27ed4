package batch

import (
	"slices"

	"github.com/concord/concord/internal/num/matrix"
)

// regress removes what is left of the batches' differences within each component of a joint mixture, as Harmony
// does (Korsunsky et al. 2019). The mean of batch b in component k is taken as centre(k) + offset(b) + rest(k, b).
// The offsets and the rests are removed as far as they exceed what sampling would give.
func regress(joint mixture, batches []matrix.Dense[float32]) {
	const doubt = 3 // a rest found from so many points is halved
	cells := make([]cellMeans, len(batches))
	for b, points := range batches {
		cells[b].memberships = joint.memberships(points)
		cells[b].means, cells[b].sizes = weightedMeans(points, cells[b].memberships)
	}
	centres, offsets := backfit(cells)
	for b, c := range cells {
		shifts, offset := c.means, offsets.Row(b)
		kept := shrinkage(offset, joint.noise()/float64(batches[b].Rows))
		for k, size := range c.sizes {
			if size == 0 {
				continue
			}
			rest := slices.Clone(c.means.Row(k))
			addScaled(rest, -1, centres.Row(k))
			addScaled(rest, -1, offset)
			clear(shifts.Row(k))
			addScaled(shifts.Row(k), kept, offset)
			addScaled(shifts.Row(k), size/(size+doubt)*shrinkage(rest, joint.noise()/size), rest)
		}
		move(batches[b], c.memberships, shifts)
	}
}

// cellMeans is a batch's part in each component.
type cellMeans struct {
	memberships matrix.Dense[float32]
	means       matrix.Dense[float64]
	sizes       []float64
}

// backfit fits the centres and the offsets to the cells' means by least squares, each in turn. It starts
// from no offsets, and so gives none to a batch that shares no component with another.
func backfit(cells []cellMeans) (centres, offsets matrix.Dense[float64]) {
	const steps = 10
	totals := make([]float64, len(cells[0].sizes))
	for _, c := range cells {
		addScaled(totals, 1, c.sizes)
	}
	centres, offsets = matrix.New[float64](len(totals), cells[0].means.Cols), matrix.New[float64](len(cells), cells[0].means.Cols)
	for range steps {
		clear(centres.Data)
		for b, c := range cells {
			for k, size := range c.sizes {
				if size > 0 {
					addScaled(centres.Row(k), size/totals[k], c.means.Row(k))
					addScaled(centres.Row(k), -size/totals[k], offsets.Row(b))
				}
			}
		}
		clear(offsets.Data)
		for b, c := range cells {
			total := matrix.Sum(c.sizes)
			for k, size := range c.sizes {
				addScaled(offsets.Row(b), size/total, c.means.Row(k))
				addScaled(offsets.Row(b), -size/total, centres.Row(k))
			}
		}
	}
	return centres, offsets
}

// shrinkage returns the share to keep of an estimate whose squared error is expected to be noise:
// 1 − 1.5·noise / ‖estimate‖², or 0 (after James and Stein 1961).
func shrinkage(estimate []float64, noise float64) float64 {
	const caution = 1.5
	length := matrix.SumOfSquares(estimate)
	if length <= caution*noise {
		return 0
	}
	return 1 - caution*noise/length
}
