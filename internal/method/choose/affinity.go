package choose

import (
	"math"
	"slices"

	"github.com/concord/concord/internal/method/consensus"
	"github.com/concord/concord/internal/num/numbering"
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
	totals, counts := make([]float32, len(bases)), make([]int, len(bases))
	all := make([]share, 0, 2*len(homes)*e.Runs())
	for piece := range homes {
		first := len(all)
		for _, item := range pieces.Of(piece) {
			weight := max(float32(e.Weights[item]), math.SmallestNonzeroFloat32)
			for run, label := range e.Labels.Row(int(item)) {
				if label == consensus.Missing {
					continue
				}
				base := offsets[run] + int(label)
				if totals[base] == 0 {
					all = append(all, share{of: int32(base)})
				}
				totals[base] += weight
			}
		}
		homes[piece] = all[first:]
		for i := range homes[piece] {
			home := &homes[piece][i]
			home.weight, totals[home.of] = totals[home.of], 0
			counts[home.of]++
		}
	}
	room := make([]share, len(all))
	for base, count := range counts {
		bases[base], room = room[:0], room[count:]
	}
	for piece, shares := range homes {
		for _, home := range shares {
			bases[home.of] = append(bases[home.of], share{int32(piece), home.weight})
		}
	}
	return homes, bases
}

// affinities returns, for each piece, its summed co-association with the pieces closest to it. A base cluster of
// weight w in a run of k clusters counts k²/w, since small base clusters follow the data's shape best.
func affinities(e *consensus.Ensemble, pieces numbering.Members) *regionGraph {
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
	g, sums := newRegionGraph(len(homes)), make([]float64, len(homes))
	var others, closest []int32
	for piece := range int32(len(homes)) {
		others = others[:0]
		for _, home := range homes[piece] {
			factor := factors[home.of] * float64(home.weight)
			for _, other := range bases[home.of] {
				if sums[other.of] == 0 {
					others = append(others, other.of)
				}
				sums[other.of] += float64(factor * float64(other.weight))
			}
		}
		closest = highest(closest[:0], others, sums, linkedPieces)
		g.focus(piece, func() {
			for _, other := range closest {
				if other != piece {
					g.between(piece, other).affinity = sums[other]
				}
			}
		})
		for _, other := range others {
			sums[other] = 0
		}
	}
	return g
}

// highest appends to an empty dst the n candidates of highest value, the lowest on a tie.
func highest(dst, candidates []int32, values []float64, n int) []int32 {
	if len(candidates) <= n {
		return append(dst, candidates...)
	}
	for _, c := range candidates {
		place := len(dst)
		for place > 0 && (values[c] > values[dst[place-1]] || values[c] == values[dst[place-1]] && c < dst[place-1]) {
			place--
		}
		if place < n {
			dst = slices.Insert(dst[:min(len(dst), n-1)], place, c)
		}
	}
	return dst
}
