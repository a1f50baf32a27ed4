package batch

import (
	"cmp"
	"math"
	"slices"

	"github.com/concord/concord/internal/num/matrix"
)

// The longest gap that a batch effect explains, as multiples of other squared lengths.
const (
	ofTranslation = 2
	ofSpread      = 0.5
	ofMedian      = 9
)

// registration lays the components of a batch on those of a reference.
type registration struct {
	batch, reference mixture
	distances        matrix.Dense[float64] // squared, between their means, less what sampling adds
	spread           float64               // the batch's
}

// pair is a component of the batch and one of the reference that are each other's nearest.
type pair struct {
	own, other int
	gap        float64 // squared, after the translation
	tolerance  float64 // the gap up to which they coincide
}

// closeness is 1 for a pair without a gap, and falls with the gap.
func (p pair) closeness() float64 { return p.tolerance / (p.tolerance + p.gap) }

// placement is a translation of the batch, and the pairs that it makes.
type placement struct {
	translation []float64
	pairs       []pair
}

func (p placement) score() (sum float64) {
	const least = 0.25 // a pair counts for something however wide its gap
	for _, pair := range p.pairs {
		sum += least + float64((1-least)*pair.closeness())
	}
	return sum
}

// history is what the batches that were laid on two or more components have shown.
type history struct {
	batches int
	longest float64 // of their squared translations
}

// register returns, for each component of a batch, the shift whose removal lays it on the reference.
func (h *history) register(batch, reference mixture) matrix.Dense[float64] {
	whole := batch
	batch, reference = batch.sizable(), reference.sizable()
	r := registration{batch: batch, reference: reference, spread: batch.spread(), distances: matrix.New[float64](len(batch.sizes), len(reference.sizes))}
	for i := range batch.sizes {
		for j := range reference.sizes {
			r.distances.Row(i)[j] = matrix.SquaredDistance(batch.means.Row(i), reference.means.Row(j)) - batch.noise()/batch.sizes[i] - reference.noise()/reference.sizes[j]
		}
	}
	p := r.place()
	length := matrix.SumOfSquares(p.translation)
	if len(p.pairs) > 1 {
		h.batches, h.longest = h.batches+1, max(h.longest, length)
	} else if len(p.pairs) == 1 && !h.believes(r, p.pairs[0], length) {
		p = placement{translation: make([]float64, batch.means.Cols)}
	}
	return r.shifts(p, whole.means)
}

// believes judges a translation that makes only one pair, as one can for any two clusters. Where earlier batches
// have not been shifted, it must be as short as theirs. Otherwise it must be unlike the distances between clusters.
func (h *history) believes(r registration, only pair, length float64) bool {
	const ofLongest, ofOthers, beyondSpread = 4, 0.55, 1.2
	spread := max(r.spread, r.reference.spread())
	if h.batches > 0 && h.longest <= only.tolerance {
		return length <= ofLongest*only.tolerance
	}
	return length <= max(ofLongest*h.longest, ofSpread*spread, ofOthers*r.others(only)) || length >= beyondSpread*spread
}

// others returns the mean distance, before any translation, from one of a pair to the other batch's other components.
func (r registration) others(p pair) float64 {
	distances := slices.Delete(slices.Clone(r.distances.Row(p.own)), p.other, p.other+1)
	for i := range r.distances.Rows {
		if i != p.own {
			distances = append(distances, r.distances.Row(i)[p.other])
		}
	}
	return matrix.Sum(distances) / float64(max(1, len(distances)))
}

// place tries no translation, that of the evident pairs, and each that lays one of the batch's larger components on one of the reference.
// It takes the shortest of those that pair about as many components as any. Components are counted and not their
// points, so a small cluster that two batches share outweighs two large ones that could be laid on each other.
func (r registration) place() placement {
	const maxTried, share, slack = 400, 0.8, 0.3
	largest := matrix.Count(len(r.batch.sizes))
	slices.SortStableFunc(largest, func(a, b int32) int { return cmp.Compare(r.batch.sizes[b], r.batch.sizes[a]) })
	tried := []placement{r.settle(make([]float64, r.batch.means.Cols)), r.byEvidentPairs()}
	for _, i := range largest[:min(len(largest), 1+maxTried/len(r.reference.sizes))] {
		for j := range r.reference.sizes {
			tried = append(tried, r.settle(r.difference(int(i), j)))
		}
	}
	tried = slices.DeleteFunc(tried, func(p placement) bool { return len(p.pairs) == 0 })
	if len(tried) == 0 {
		return placement{translation: make([]float64, r.batch.means.Cols)}
	}
	best := slices.MaxFunc(tried, func(a, b placement) int { return cmp.Compare(a.score(), b.score()) }).score()
	tried = slices.DeleteFunc(tried, func(p placement) bool { return p.score() < float64(share*best)-slack })
	return slices.MinFunc(tried, func(a, b placement) int {
		return cmp.Compare(matrix.SumOfSquares(a.translation), matrix.SumOfSquares(b.translation))
	})
}

// byEvidentPairs moves the batch by the mean difference of the pairs that stand out before any translation. Among many
// features, a batch effect adds about the same to every squared distance, however large it is in each cluster.
func (r registration) byEvidentPairs() placement {
	const margin = 0.4 // of the spread
	translation := make([]float64, r.batch.means.Cols)
	evident := slices.DeleteFunc(r.mutualNearest(translation), func(p pair) bool { return r.others(p)-p.gap < margin*r.spread })
	for _, p := range evident {
		addScaled(translation, 1/float64(len(evident)), r.difference(p.own, p.other))
	}
	return placement{translation, r.pairs(translation)}
}

func (r registration) difference(own, other int) []float64 {
	d := slices.Clone(r.batch.means.Row(own))
	addScaled(d, -1, r.reference.means.Row(other))
	return d
}

// settle pairs the components and moves the batch by the pairs' mean difference, in turn (Besl and McKay 1992).
func (r registration) settle(translation []float64) placement {
	const steps = 2
	p := placement{translation, r.pairs(translation)}
	for step := 0; step < steps && len(p.pairs) > 0; step++ {
		weights := make([]float64, len(p.pairs))
		for n, pair := range p.pairs {
			weights[n] = pair.closeness() * pairWeight(r.batch.sizes[pair.own], r.reference.sizes[pair.other])
		}
		clear(translation)
		total := matrix.Sum(weights)
		for n, pair := range p.pairs {
			addScaled(translation, weights[n]/total, r.batch.means.Row(pair.own))
			addScaled(translation, -weights[n]/total, r.reference.means.Row(pair.other))
		}
		p.pairs = r.pairs(translation)
	}
	return p
}

// pairs returns the mutual nearest components that coincide, or whose gap a batch effect can explain. Such a gap is
// not much longer than the translation, nor than the other pairs' gaps, and is clearly shorter than those to other clusters.
// So where there is no batch effect, a cluster that only one batch has stays apart from its neighbour in another.
func (r registration) pairs(translation []float64) []pair {
	length := matrix.SumOfSquares(translation)
	pairs := slices.DeleteFunc(r.mutualNearest(translation), func(p pair) bool {
		return p.gap > max(p.tolerance, min(ofSpread*r.spread, ofTranslation*length))
	})
	if len(pairs) == 0 {
		return nil
	}
	slices.SortStableFunc(pairs, func(a, b pair) int { return cmp.Compare(a.gap, b.gap) })
	median := pairs[len(pairs)/2].gap
	return slices.DeleteFunc(pairs, func(p pair) bool { return p.gap > p.tolerance+float64(ofMedian*median) })
}

// mutualNearest expands ‖a − t − b‖² as ‖a − b‖² + (‖t‖² − 2·t·a) + 2·t·b.
func (r registration) mutualNearest(translation []float64) (pairs []pair) {
	const deviations = 2.5 // two components so near make one peak, or nearly
	length, others := matrix.SumOfSquares(translation), len(r.reference.sizes)
	terms := make([]float64, others)
	for j := range terms {
		terms[j] = 2 * matrix.Dot(translation, r.reference.means.Row(j))
	}
	ofOther := slices.Repeat([]pair{{gap: math.Inf(1)}}, others)
	ofOwn := slices.Repeat([]pair{{gap: math.Inf(1)}}, len(r.batch.sizes))
	for i := range ofOwn {
		term := length - 2*matrix.Dot(translation, r.batch.means.Row(i))
		for j, distance := range r.distances.Row(i) {
			p := pair{own: i, other: j, gap: distance + term + terms[j]}
			if p.gap < ofOwn[i].gap {
				ofOwn[i] = p
			}
			if p.gap < ofOther[j].gap {
				ofOther[j] = p
			}
		}
	}
	width, noise := float64(deviations*deviations*r.reference.variance()), r.reference.noise()
	for _, p := range ofOwn {
		if ofOther[p.other] == p {
			p.gap = max(0, p.gap)
			p.tolerance = width + noise/pairWeight(r.batch.sizes[p.own], r.reference.sizes[p.other])
			pairs = append(pairs, p)
		}
	}
	return pairs
}

// shifts adds to the translation what is left between the pairs that do not coincide. Each component takes a mean
// over the pairs, with weights that fall as the fourth power of the distance (Shepard 1968), so no cluster is torn.
func (r registration) shifts(p placement, means matrix.Dense[float64]) matrix.Dense[float64] {
	shifts := matrix.New[float64](means.Rows, len(p.translation))
	weights := make([]float64, len(p.pairs))
	for i := range shifts.Rows {
		for n, pair := range p.pairs {
			nearness := r.reference.variance() / (pair.tolerance + matrix.SquaredDistance(means.Row(i), r.batch.means.Row(pair.own)))
			weights[n] = nearness * nearness
		}
		copy(shifts.Row(i), p.translation)
		for n, pair := range p.pairs {
			if pair.gap > pair.tolerance {
				left := r.difference(pair.own, pair.other)
				addScaled(left, -1, p.translation)
				addScaled(shifts.Row(i), weights[n]/matrix.Sum(weights), left)
			}
		}
	}
	return shifts
}
