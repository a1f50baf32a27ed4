package consensus

import (
	"context"

	"github.com/concord/concord/internal/core/parallel"
	"github.com/concord/concord/internal/core/random"
)

// overlaps measures how the base clusters of different runs intersect. That costs
// items × runs², so in a large ensemble each run meets only a random share of the others.
type overlaps struct {
	*Ensemble
	offsets []int
	members Members
	share   float64
}

// overlap is the weight of the items that a base cluster shares with another.
type overlap struct {
	base, run int32 // the other
	weight    float64
}

func newOverlaps(e *Ensemble) *overlaps {
	const budget, minPartners = 1 << 26, 32
	runs := float64(e.Runs())
	return &overlaps{e, e.Offsets(), e.Members(), min(1, max(budget/(float64(e.Items())*runs*runs), minPartners/runs))}
}

// pairDraw is uniform in [0, 1), and the same for (a, b) and (b, a).
func pairDraw(a, b int) float64 {
	return float64(random.Mix(uint64(min(a, b))<<32|uint64(max(a, b)))>>11) / (1 << 53)
}

// partners returns the runs that a run meets.
func (o *overlaps) partners(run int) []int {
	var partners []int
	for other := range o.Runs() {
		if other != run && pairDraw(run, other) < o.share {
			partners = append(partners, other)
		}
	}
	return partners
}

// each calls visit for every base cluster, with its overlaps in the partner runs,
// run by run. One goroutine visits the base clusters of a run, in order.
func (o *overlaps) each(ctx context.Context, visit func(run, base, partners int, found []overlap)) error {
	return parallel.With(ctx, o.Runs(), func() func(int) error {
		var found []overlap
		totals := make([]float64, Missing+1)
		return func(run int) error {
			partners := o.partners(run)
			for base := o.offsets[run]; base < o.offsets[run+1]; base++ {
				found = found[:0]
				for _, other := range partners {
					found = o.appendOverlaps(found, totals, o.members.Of(base), other)
				}
				visit(run, base, len(partners), found)
			}
			return nil
		}
	})
}

// appendOverlaps adds how one run divides the items. It takes and leaves totals at 0.
func (o *overlaps) appendOverlaps(found []overlap, totals []float64, items []int32, run int) []overlap {
	first, labels, runs := len(found), o.Labels.Data[run:], o.Runs()
	for _, item := range items {
		label := labels[int(item)*runs]
		if totals[label] == 0 && label != Missing {
			found = append(found, overlap{base: int32(label), run: int32(run)})
		}
		totals[label] += o.Weights[item]
	}
	for n := first; n < len(found); n++ {
		f := &found[n]
		f.weight, totals[f.base] = totals[f.base], 0
		f.base += int32(o.offsets[run])
	}
	return found
}
