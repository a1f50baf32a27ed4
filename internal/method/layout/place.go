package layout

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/concord/concord/internal/core/parallel"
	"github.com/concord/concord/internal/core/random"
	"github.com/concord/concord/internal/method/consensus"
	"github.com/concord/concord/internal/num/matrix"
)

// placer puts further items beside those that were laid out. It asks only a few runs, as each must label every item.
type placer struct {
	runs      []int32 // of the ensemble that was laid out
	labels    matrix.Dense[uint16]
	points    []Point
	orderings []*ordering
	salt      uint64
}

func newPlacer(e *consensus.Ensemble, points []Point, seed uint64) *placer {
	const placingOrders = 4
	p := &placer{runs: placingRuns(e.Clusters), points: points, salt: random.New(seed, "map jitter", 0).Uint64()}
	p.labels = e.Labels.SelectColumns(p.runs)
	few := &consensus.Ensemble{Labels: p.labels, Clusters: matrix.Pick(e.Clusters, p.runs)}
	for order := range placingOrders {
		p.orderings = append(p.orderings, newOrdering(few, random.New(seed, "map placing", order)))
	}
	return p
}

// placingRuns prefers runs of about idealClusters, which tell much for their cost, until their labels hold enough bits.
func placingRuns(clusters []int) []int32 {
	const idealClusters, enoughBits = 150, 56
	misfit := func(run int32) float64 {
		return float64(max(clusters[run], idealClusters)) / float64(min(clusters[run], idealClusters))
	}
	runs := matrix.Count(len(clusters))
	slices.SortStableFunc(runs, func(a, b int32) int { return cmp.Compare(misfit(a), misfit(b)) })
	cells := 1.0
	for taken, run := range runs {
		if cells >= 1<<enoughBits {
			return runs[:taken]
		}
		cells *= float64(clusters[run])
	}
	return runs
}

// placeRest sets the points of the items outside the sample. The ensemble that was laid out had the given runs of r.
func (p *placer) placeRest(ctx context.Context, r Runs, runs, sample []int32, points []Point) error {
	const labelsAtOnce, itemsAtOnce = 4 << 20, 4096
	batch := labelsAtOnce / len(p.runs)
	for first := 0; first < len(points); first += batch {
		var items []int32
		for item := int32(first); int(item) < min(len(points), first+batch); item++ {
			if len(sample) > 0 && sample[0] == item {
				sample = sample[1:]
			} else {
				items = append(items, item)
			}
		}
		labels, err := r.Label(ctx, items, matrix.Pick(runs, p.runs))
		if err != nil {
			return err
		}
		err = parallel.Spans(ctx, len(items), itemsAtOnce, func(lo, hi int) {
			for i := lo; i < hi; i++ {
				points[items[i]] = p.place(labels.Row(i), int(items[i]))
			}
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// place returns a point near the candidate that shares most labels with an item.
func (p *placer) place(labels []uint16, item int) Point {
	const reach, scatter = 3, 0.1
	if isUnlabelled(labels) {
		return nowhere
	}
	best, most := int32(0), -1
	for _, o := range p.orderings {
		for _, candidate := range o.around(labels, item, reach) {
			if shared := countShared(labels, p.labels.Row(int(candidate))); shared > most {
				best, most = candidate, shared
			}
		}
	}
	bits := random.Mix(p.salt + uint64(item))
	jitter := func(bits uint64) float32 { // the difference of two uniform numbers
		return float32(scatter / math.MaxUint16 * (float32(uint16(bits)) - float32(uint16(bits>>16))))
	}
	return Point{p.points[best].X + jitter(bits), p.points[best].Y + jitter(bits>>32)}
}

func countShared(a, b []uint16) (shared int) {
	for run, label := range a {
		if label == b[run] {
			shared++
		}
	}
	return shared
}
