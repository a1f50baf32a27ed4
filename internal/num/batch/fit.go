package batch

import (
	"cmp"
	"context"
	"math/rand/v2"
	"slices"

	"github.com/concord/concord/internal/core/random"
	"github.com/concord/concord/internal/num/matrix"
)

const (
	// MaxAnchors is the most that one batch gets, and the most components of its own mixture.
	MaxAnchors = 64
	// JointCells is the most components of a mixture of several batches.
	JointCells = 100
	// referencePoints are enough to show the clusters of the batches registered so far.
	referencePoints = 3000
	// A batch with fewer points shows no clusters of its own. It is only moved towards the nearest of the others'.
	minRegistered = 8
	regressions   = 3
)

// fitter moves copies of the batches towards each other.
type fitter struct {
	given, moved []matrix.Dense[float32]
	own          []mixture
	anchors      []matrix.Dense[float32]
	large        []int32 // the batches that are registered: those of several components first, and then by size
	random       *rand.Rand
}

// Fit finds the correction of some batches. Each has at least one point, and its points are in a random order.
func Fit(ctx context.Context, batches []matrix.Dense[float32], seed uint64) (*Correction, error) {
	f := &fitter{given: batches, moved: clone(batches), random: random.New(seed, "batches", 0)}
	for _, points := range batches {
		own, anchors, err := fitMixture(ctx, points, MaxAnchors, f.random)
		if err != nil {
			return nil, err
		}
		f.own, f.anchors = append(f.own, own), append(f.anchors, anchors)
	}
	f.large = matrix.Count(len(batches))
	slices.SortStableFunc(f.large, func(a, b int32) int {
		return cmp.Or(cmp.Compare(min(2, len(f.own[b].sizes)), min(2, len(f.own[a].sizes))), cmp.Compare(batches[b].Rows, batches[a].Rows))
	})
	if large := slices.DeleteFunc(slices.Clone(f.large), func(b int32) bool { return batches[b].Rows < minRegistered }); len(large) > 0 {
		f.large = large
	}
	joint, err := f.start(ctx)
	for round := 1; err == nil; round++ {
		regress(joint, f.moved)
		if round == regressions {
			return f.correction(joint.variance()), nil
		}
		joint, err = f.mixtureOf(ctx, f.large, 1)
	}
	return nil, err
}

// start registers the batches, and returns their joint mixture. It takes that back
// unless the mixture gains more than the translations would gain by chance.
func (f *fitter) start(ctx context.Context) (mixture, error) {
	before, err := f.mixtureOf(ctx, f.large, 1)
	if err != nil {
		return before, err
	}
	if err := f.registerAll(ctx); err != nil {
		return before, err
	}
	after, err := f.mixtureOf(ctx, f.large, 1)
	if parameters := (len(f.large) - 1) * f.given[0].Cols; after.score > before.score+float64(parameters) {
		return after, err
	}
	f.moved = clone(f.given)
	return before, err
}

// registerAll lays each large batch on those before it. Their mixture is fitted anew once they have grown by a tenth.
func (f *fitter) registerAll(ctx context.Context) (err error) {
	const growth = 1.1
	reference := f.own[f.large[0]]
	fitted := f.given[f.large[0]].Rows
	points, earlier := fitted, history{}
	for n := 1; n < len(f.large); n++ {
		if float64(points) > growth*float64(fitted) {
			if reference, err = f.mixtureOf(ctx, f.large[:n], referencePoints/float64(points)); err != nil {
				return err
			}
			fitted = points
		}
		b := f.large[n]
		move(f.moved[b], f.own[b].memberships(f.given[b]), earlier.register(f.own[b], reference))
		points += f.given[b].Rows
	}
	return nil
}

// mixtureOf fits a mixture to a share of the moved points of some batches.
func (f *fitter) mixtureOf(ctx context.Context, batches []int32, share float64) (mixture, error) {
	var parts []matrix.Dense[float32]
	for _, b := range batches {
		rows := f.moved[b].Rows
		parts = append(parts, f.moved[b].Span(0, min(rows, 1+int(share*float64(rows)))))
	}
	m, _, err := fitMixture(ctx, stack(parts), JointCells, f.random)
	return m, err
}

// correction gives each anchor the mean shift of the points near it, less the mean shift of all points.
func (f *fitter) correction(variance float64) *Correction {
	c := &Correction{Starts: []int32{0}, Anchors: stack(f.anchors)}
	shifts, points := clone(f.given), 0
	for b := range shifts {
		addScaled(shifts[b].Data, -1, f.moved[b].Data)
		points += shifts[b].Rows
	}
	mean := make([]float64, c.Anchors.Cols)
	for _, rows := range shifts {
		for i := range rows.Rows {
			addScaled(mean, 1/float64(points), rows.Row(i))
		}
	}
	for b, anchors := range f.anchors {
		means, _ := weightedMeans(shifts[b], closeness(f.given[b], anchors, variance))
		for j := range means.Rows {
			addScaled(means.Row(j), -1, mean)
		}
		shifts[b] = matrix.Convert[float32](means)
		c.Starts = append(c.Starts, c.Starts[b]+int32(anchors.Rows))
	}
	c.Shifts, c.Variance = stack(shifts), variance
	return c
}

func clone(batches []matrix.Dense[float32]) []matrix.Dense[float32] {
	copies := make([]matrix.Dense[float32], len(batches))
	for b := range copies {
		copies[b] = stack(batches[b : b+1])
	}
	return copies
}

// stack copies the rows of some matrices into one.
func stack(parts []matrix.Dense[float32]) matrix.Dense[float32] {
	rows := 0
	for _, part := range parts {
		rows += part.Rows
	}
	all := matrix.New[float32](rows, parts[0].Cols)
	rest := all.Data
	for _, part := range parts {
		rest = rest[copy(rest, part.Data):]
	}
	return all
}
