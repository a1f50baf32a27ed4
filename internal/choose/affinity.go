package choose

import (
	"cmp"
	"math"
	"slices"

	"github.com/concord/concord/internal/consensus"
	"github.com/concord/concord/internal/numbering"
)

// share is the weight that a piece and a base cluster have in common, as listed by the other of the two.
type share struct {
	of     int32
	weight float32
}

// overlaps returns the base clusters of each piece, and the pieces of each base cluster.
func overlaps(e *consensus.Ensemble, pieces numbering.Members) (homes, bases [][]share) {
	offsets := e.Offsets()
	homes, bases = make([][]share, pieces.Len()), make([][]share, offsets[e.Runs()])
	totals := make([]float32, len(bases))
	for piece := range homes {
		for _, item := range pieces.Of(piece) {
			for run, label := range e.Labels.Row(int(item)) {
				if label == consensus.Missing {
					continue
				}
				base := offsets[run] + int(label)
				if totals[base] == 0 {
					homes[piece] = append(homes[piece], share{of: int32(base)})
				}
				totals[base] += max(float32(e.Weights[item]), math.SmallestNonzeroFloat32)
			}
		}
		for i := range homes[piece] {
			home := &homes[piece][i]
			home.weight, totals[home.of] = totals[home.of], 0
			bases[home.of] = append(bases[home.of], share{int32(piece), home.weight})
		}
	}
	return homes, bases
}

// affinities returns, for each piece, its summed co-association with the pieces
// closest to it. A base cluster of weight w in a run of k counts k²/w, since the
// small ones know most about the shape.
func affinities(e *consensus.Ensemble, pieces numbering.Members) []map[int32]float64 {
	const kept = 32
	homes, bases := overlaps(e, pieces)
	factors := make([]float64, 0, len(bases))
	for _, k := range e.Clusters {
		for _, base := range bases[len(factors):][:k] {
			weight := 0.0
			for _, piece := range base {
				weight += float64(piece.weight)
			}
			factors = append(factors, float64(k)*float64(k)/weight)
		}
	}
	rows, sums := make([]map[int32]float64, len(homes)), make([]float64, len(homes))
	for piece := range rows {
		rows[piece] = map[int32]float64{}
	}
	for piece := range int32(len(homes)) {
		var others []int32
		for _, home := range homes[piece] {
			factor := factors[home.of] * float64(home.weight)
			for _, other := range bases[home.of] {
				if sums[other.of] == 0 {
					others = append(others, other.of)
				}
				sums[other.of] += float64(factor * float64(other.weight))
			}
		}
		slices.SortFunc(others, func(a, b int32) int { return cmp.Or(cmp.Compare(sums[b], sums[a]), cmp.Compare(a, b)) })
		for rank, other := range others {
			if rank < kept && other != piece {
				rows[piece][other], rows[other][piece] = sums[other], sums[other]
			}
			sums[other] = 0
		}
	}
	return rows
}
