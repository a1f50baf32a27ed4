// Package batch removes the differences between batches of points, although their shares of the clusters differ.
// docs/methods/batches.md explains the method.
package batch

import (
	"slices"

	"github.com/concord/concord/internal/num/kernel"
	"github.com/concord/concord/internal/num/matrix"
)

// Unknown stands for the batch of a point that belongs to none of those fitted.
const Unknown = -1

// Correction moves a point x of batch b to x − Σ wⱼ·shiftⱼ, over the anchors j of that batch.
// The weights add up to 1, and wⱼ ∝ exp(−‖x − anchorⱼ‖² / (2·Variance)).
type Correction struct {
	Starts          []int32 // batch b owns the anchors Starts[b] to Starts[b+1]−1
	Anchors, Shifts matrix.Dense[float32]
	Variance        float64
}

// Sound reports whether the parts fit together, as those from a damaged file may not.
func (c *Correction) Sound(batches, width int) bool {
	if batches == 0 || len(c.Starts) != batches+1 || !(c.Variance > 0) || c.Starts[0] != 0 {
		return false
	}
	for b := range batches {
		if c.Starts[b] >= c.Starts[b+1] {
			return false
		}
	}
	cells := int(c.Starts[batches]) * width
	return len(c.Anchors.Data) == cells && len(c.Shifts.Data) == cells
}

// Corrector applies a Correction. It is safe for concurrent use.
type Corrector struct {
	*Correction
	all     *kernel.Tiles
	byBatch []*kernel.Tiles
}

// NewCorrector lays the anchors out for the kernels.
func NewCorrector(c *Correction) *Corrector {
	corrector := &Corrector{Correction: c, all: kernel.NewTiles(c.Anchors)}
	for b := range len(c.Starts) - 1 {
		corrector.byBatch = append(corrector.byBatch, kernel.NewTiles(c.Anchors.Span(int(c.Starts[b]), int(c.Starts[b+1]))))
	}
	return corrector
}

// Correct moves each point in place. A point of an Unknown batch is taken for one of the batch that has the nearest anchor.
func (c *Corrector) Correct(points matrix.Dense[float32], batches []int32) {
	scratch := make([]float32, c.Anchors.Rows)
	distances := func(i int, anchors *kernel.Tiles) []float32 {
		dst := matrix.Dense[float32]{Rows: 1, Cols: anchors.Rows, Data: scratch[:anchors.Rows]}
		kernel.SquaredDistances(dst, points.Span(i, i+1), anchors)
		return dst.Data
	}
	for i := range points.Rows {
		b := int(batches[i])
		if b == Unknown {
			nearest := max(0, kernel.ArgMin(distances(i, c.all)))
			b, _ = slices.BinarySearch(c.Starts[1:], int32(nearest+1))
		}
		weights := distances(i, c.byBatch[b])
		soften(weights, c.Variance)
		for j, weight := range weights {
			addScaled(points.Row(i), -weight, c.Shifts.Row(int(c.Starts[b])+j))
		}
	}
}

// soften turns squared distances d into weights ∝ exp(−d / (2·variance)) that add up to 1. For exp(−u) it takes
// (1 − u/32)³², which unlike math.Exp is the same on every processor, and 0 where that is under a ten-thousandth.
func soften(distances []float32, variance float64) {
	const squarings, negligible = 5, 8
	nearest, scale := slices.Min(distances), 1/(2*variance)
	var total float32
	for j, d := range distances {
		distances[j] = 0
		if u := float64(float64(d-nearest) * scale); u < negligible {
			weight := 1 - u/(1<<squarings)
			for range squarings {
				weight *= weight
			}
			distances[j] = float32(weight)
			total += distances[j]
		}
	}
	for j, weight := range distances {
		if weight > 0 {
			distances[j] = weight / total
		}
	}
}

// addScaled adds factor·src to dst, without fusing.
func addScaled[D, S float32 | float64](dst []D, factor D, src []S) {
	if factor == 0 {
		return
	}
	for j, v := range src[:len(dst)] {
		dst[j] += D(factor * D(v)) //nolint:unconvert // the conversion rounds, and so forbids fusing
	}
}
