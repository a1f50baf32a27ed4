package kmeans

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/core/memory"
	"github.com/concord/concord/internal/core/parallel"
	"github.com/concord/concord/internal/core/random"
	"github.com/concord/concord/internal/num/matrix"
)

// wardLeaves is the most points whose own tree InitWard cuts.
const wardLeaves = 2000

// Data is rows to cluster, with copies merged.
type Data struct {
	X       matrix.Stream[float64]
	Weights []float64 // by row of X; nil if all are 1

	Distinct        []int32   // rows of X that differ and weigh something, in an order as good as random
	DistinctWeights []float64 // theirs, with their copies'
	Of              []int32   // by row of X: its place in Distinct, or -1 if it weighs 0
}

// unmerged takes rows that weigh something, in an order as good as random, as they are.
func unmerged(x matrix.Stream[float64], weights []float64) Data {
	all := matrix.Count(x.Rows)
	return Data{x, weights, all, weights, all}
}

// fitter works in a frame, on the distinct rows in an order that suits the options.
type fitter struct {
	Options
	data    Data
	frame   frame
	points  matrix.Dense[float32] // as in Data.Distinct
	rows    []int32
	weights []float64 // in the order of rows
	solver  Solver
}

// attempt is the result of one restart.
type attempt struct {
	labels         []int32 // in the order of rows
	centroids      matrix.Dense[float32]
	squaredError   float64
	restart, steps int
	why            string
}

// Fit partitions data. It holds the distinct rows twice over, in float32.
func Fit(ctx context.Context, data Data, o Options) (*Result, error) {
	return withNarrowedGaps(ctx, data.X, data.Weights, o, func(moved *matrix.Stream[float64], o Options) (*Result, error) {
		if moved != nil {
			data.X = *moved
		}
		return fitHeld(ctx, data, o)
	})
}

func fitHeld(ctx context.Context, data Data, o Options) (*Result, error) {
	f, err := newFitter(ctx, data, o)
	if err != nil {
		return nil, err
	}
	best, restarts, err := f.bestOfRestarts(ctx)
	if rules, unit := o.Isodata, f.frame.unit; err == nil && rules != (Isodata{}) {
		err = f.adjust(ctx, Isodata{rules.SplitAbove * unit, rules.MergeBelow * unit, rules.MinWeight, rules.OutlierDistance * unit}, &best)
	}
	if err != nil {
		return nil, err
	}
	r := &Result{Labels: make([]int32, len(f.rows)), Steps: best.steps, Stopped: best.why, Restarts: restarts}
	for i, label := range best.labels {
		r.Labels[f.rows[i]] = label
	}
	if r.Clusters, err = measure(ctx, data.X.Select(data.Distinct), data.DistinctWeights, r.Labels, best.centroids.Rows); err != nil {
		return nil, err
	}
	r.dropEmpty()
	ofDistinct := r.Labels
	r.Labels, r.Rounded = memory.Make[int32](len(data.Of)), f.frame.losesPrecision(r.Clusters)
	for row, place := range data.Of {
		r.Labels[row] = ofDistinct[max(place, 0)]
	}
	return r, r.labelWeightless(ctx, data.X, data.Weights, o.Isodata.OutlierDistance)
}

func newFitter(ctx context.Context, data Data, o Options) (_ *fitter, err error) {
	f, x := &fitter{Options: o, data: data, solver: Solver{Parallel: true}}, data.X.Select(data.Distinct)
	if f.frame, f.points, err = framed(ctx, x, matrix.Medians(firstRows(x))); err != nil {
		return nil, err
	}
	f.Stop.Target *= f.frame.unit * f.frame.unit
	switch {
	case o.ByItem || o.Init == InitFirst || o.Init == InitSpaced: // in input order
		for row, place := range data.Of {
			if place >= 0 && int(data.Distinct[place]) == row {
				f.rows = append(f.rows, place)
			}
		}
	case o.K >= arrangedFrom:
		if f.rows, err = Arrange(ctx, f.points); err != nil {
			return nil, err
		}
	default:
		f.rows = matrix.Count(f.points.Rows)
	}
	f.weights = matrix.Pick(data.DistinctWeights, f.rows)
	return f, nil
}

// bestOfRestarts returns the best fit from several starts, and how many there were.
func (f *fitter) bestOfRestarts(ctx context.Context) (best attempt, restarts int, err error) {
	const smallCells = 1 << 23
	most := 1
	if f.startsAtRandom() {
		most = cmp.Or(f.Restarts, max(1, f.minRestarts, f.affordableRestarts()))
	}
	var mu sync.Mutex
	try := func(on *fitter, restart int) error {
		if err := on.start(ctx, restart); err != nil {
			return err
		}
		fit, err := on.converge(ctx)
		mu.Lock()
		defer mu.Unlock()
		fit.restart = restart
		if restarts == 0 || cmp.Or(cmp.Compare(fit.squaredError, best.squaredError), restart-best.restart) < 0 {
			best = fit
		}
		restarts++
		return err
	}
	if most > 1 && f.Stop.Target == 0 && len(f.points.Data) <= smallCells { // each core takes its own starts
		err = parallel.With(ctx, most, func() func(int) error {
			own := *f
			own.solver = Solver{}
			own.solver.Load(f.points, f.rows, f.weights)
			return func(restart int) error { return try(&own, restart) }
		})
		return best, restarts, err
	}
	f.solver.Load(f.points, f.rows, f.weights)
	for err == nil && restarts < most && best.why != ByTarget {
		err = try(f, restarts)
	}
	return best, restarts, err
}

const usualRestarts = 10

func (f *fitter) affordableRestarts() int {
	const affordable = 1 << 24
	return min(usualRestarts, affordable/(len(f.rows)*(f.points.Cols+8)*f.K))
}

// arrangedFrom is the k from which pruning repays the arranging of the points.
const arrangedFrom = 32

func (f *fitter) startsAtRandom() bool {
	switch {
	case f.given():
		return false
	case f.Init == InitMerge || f.Init == InitWard:
		return len(f.rows) > f.groups()
	default:
		return f.Init == InitPlusPlus || f.Init == InitRandom
	}
}

// groups returns the most leaves of the tree that a merging start cuts.
func (f *fitter) groups() int {
	const maxGroups = 6000
	groups := 2*f.K + 12
	if f.Init == InitWard {
		groups = max(groups, wardLeaves)
	}
	return min(groups, maxGroups)
}

func (f *fitter) start(ctx context.Context, restart int) error {
	s, r := &f.solver, random.New(f.Seed, "start", restart)
	switch {
	case f.given():
		return f.startAsGiven(ctx)
	case f.Init == InitPlusPlus:
		s.Seed(f.K, r)
	case f.Init == InitRandom:
		s.SeedRandom(f.K, r)
	case f.Init == InitFirst:
		s.SeedFirst(f.K)
	case f.Init == InitFarthest:
		s.SeedFarthest(f.K)
	case f.Init == InitSpaced:
		if s.SeedSpaced(f.K, f.Spacing*f.frame.unit); f.Spacing > 0 && s.centroids.Rows < f.K {
			return fault.Invalidf("--spacing %v leaves room for only %d of the %d centroids", f.Spacing, s.centroids.Rows, f.K)
		}
	default:
		return s.SeedMerged(ctx, f.K, f.groups(), r)
	}
	return nil
}

func (f *fitter) startAsGiven(ctx context.Context) error {
	data := f.data
	centroids, err := f.givenCentroids(func() (Clusters, error) { return measure(ctx, data.X, data.Weights, f.Labels, f.K) })
	if err != nil {
		return err
	}
	f.solver.Start(f.frame.apply(centroids))
	if f.ByItem && f.Labels != nil { // the first pass begins from the labels themselves
		for i, row := range f.rows {
			if label := f.Labels[data.Distinct[row]]; label >= 0 {
				f.solver.labels[i] = label
			}
		}
	}
	return nil
}

func (f *fitter) converge(ctx context.Context) (fit attempt, err error) {
	s, step := &f.solver, (*Solver).Step
	if f.ByItem {
		step = (*Solver).StepByItem
	}
	fit.steps, fit.why, err = s.converge(ctx, step, f.Stop)
	fit.labels, fit.centroids, fit.squaredError = slices.Clone(s.Labels()), s.Centroids(), s.SquaredError()
	return fit, err
}
