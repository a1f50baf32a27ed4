package kmeans

import (
	"cmp"
	"context"
	"slices"

	"github.com/concord/concord/internal/fault"
	"github.com/concord/concord/internal/matrix"
	"github.com/concord/concord/internal/random"
)

// The values of Options.Init.
const (
	InitMerge    = "merge"
	InitPlusPlus = "kmeans++"
	InitRandom   = "random"
	InitFirst    = "first"
	InitFarthest = "farthest"
	InitSpaced   = "spaced"
	InitWard     = "ward"
)

// Inits returns the values of Options.Init, the default first.
func Inits() []string {
	return []string{InitMerge, InitPlusPlus, InitRandom, InitFirst, InitFarthest, InitSpaced, InitWard}
}

// wardLeaves is the most points whose own tree InitWard cuts.
const wardLeaves = 2000

// Data is rows to cluster, with copies merged.
type Data struct {
	X       matrix.Stream[float64]
	Weights []float64 // by row of X; nil if all are 1

	Distinct        []int32   // rows of X that differ and weigh something, in an order as good as random
	DistinctWeights []float64 // theirs, with their copies'
	Of              []int32   // by row of X: its place in Distinct, or -1
}

// Options says how Fit works. Distances and errors are in the units of the data.
type Options struct {
	K    int // at most the number of distinct rows
	Init string
	// Either of these replaces Init. Labels has a cluster under K, or -1, for each row.
	Labels    []int32
	Centroids matrix.Dense[float64]
	Spacing   float64 // of InitSpaced
	ByItem    bool    // MacQueen's updates
	Restarts  int     // of a start that is random; 0 for up to 10, as many as cost little
	Stop      Stop
	Isodata   Isodata
	Seed      uint64
}

// Result is a partition. Its centroids and errors are computed from its labels in float64.
type Result struct {
	Labels    []int32 // by row; -1 for an outlier
	Centroids matrix.Dense[float64]
	Errors    []float64 // by cluster
	Steps     int
	Stopped   string
	Restarts  int
	// Rounded says that float32, in which the search works, hid part of the clusters' spread.
	Rounded bool
}

// fitter works in a frame, on the distinct rows in an order that suits the options.
type fitter struct {
	Options
	frame   frame
	points  matrix.Dense[float32] // as in Data.Distinct
	rows    []int32
	weights []float64 // in the order of rows
	solver  Solver
}

// attempt is where one start led.
type attempt struct {
	labels       []int32 // in the order of rows
	centroids    matrix.Dense[float32]
	squaredError float64
	steps        int
	why          string
}

// Fit partitions data.
func Fit(ctx context.Context, data Data, o Options) (*Result, error) {
	sampled := o.Init == InitMerge && o.Labels == nil && o.Centroids.Rows == 0 && len(data.Distinct) > 3*sampleSize(o.K)
	origin, ranks := medians(data), []int32(nil)
	if sampled && data.Weights == nil && 100*len(data.Distinct) > 99*data.X.Rows {
		// Merging so few copies saves less than taking the rows out of order costs.
		ranks, data.Of = data.Of, count(data.X.Rows)
		data.Distinct, data.DistinctWeights = data.Of, slices.Repeat([]float64{1}, data.X.Rows)
	}
	f, err := newFitter(ctx, data, origin, o)
	if err != nil {
		return nil, err
	}
	var best attempt
	var restarts int
	if sampled {
		if restarts, err = f.startFromSample(ctx, data, ranks); err == nil {
			best, err = f.converge(ctx)
		}
	} else {
		best, restarts, err = f.compete(ctx, data)
	}
	if rules, unit := o.Isodata, f.frame.unit; err == nil && rules != (Isodata{}) {
		err = f.adjust(ctx, Isodata{rules.SplitAbove * unit, rules.MergeBelow * unit, rules.MinWeight, rules.OutlierDistance * unit}, &best)
	}
	if err != nil {
		return nil, err
	}
	result := &Result{Steps: best.steps, Stopped: best.why, Restarts: restarts}
	return result, f.finish(ctx, data, best, result)
}

func newFitter(ctx context.Context, data Data, origin []float64, o Options) (_ *fitter, err error) {
	f := &fitter{Options: o, solver: Solver{Parallel: true}}
	if f.frame, f.points, err = framed(ctx, data, origin); err != nil {
		return nil, err
	}
	f.Stop.Target *= f.frame.unit * f.frame.unit
	if o.ByItem || o.Init == InitFirst || o.Init == InitSpaced {
		for row, place := range data.Of {
			if place >= 0 && int(data.Distinct[place]) == row {
				f.rows = append(f.rows, place)
			}
		}
	}
	return f, f.load(ctx, data.DistinctWeights)
}

// load takes the weights of the points, and orders them if rows is not set.
func (f *fitter) load(ctx context.Context, weights []float64) (err error) {
	if f.rows == nil && f.K >= arrangedFrom {
		if f.rows, err = Arrange(ctx, f.points); err != nil {
			return err
		}
	}
	if f.weights = weights; f.rows == nil {
		f.rows = count(f.points.Rows)
	} else {
		f.weights = matrix.Pick(weights, f.rows)
	}
	f.solver.Load(f.points, f.rows, f.weights)
	return nil
}

// compete returns the best fit from several starts, and how many there were.
func (f *fitter) compete(ctx context.Context, data Data) (best attempt, restarts int, err error) {
	most := cmp.Or(f.Restarts, f.affordableRestarts())
	for ; restarts == 0 || restarts < most && best.why != ByTarget && f.startsAtRandom(); restarts++ {
		if err := f.start(ctx, data, restarts); err != nil {
			return best, 0, err
		}
		fit, err := f.converge(ctx)
		if err != nil {
			return best, 0, err
		}
		if restarts == 0 || fit.squaredError < best.squaredError {
			best = fit
		}
	}
	return best, restarts, nil
}

func (f *fitter) affordableRestarts() int {
	const affordable, usual = 1 << 24, 10
	return min(usual, affordable/(len(f.rows)*(f.points.Cols+8)*f.K))
}

// arrangedFrom is the k from which pruning repays the arranging of the points.
const arrangedFrom = 32

func (f *fitter) startsAtRandom() bool {
	switch {
	case f.Labels != nil || f.Centroids.Rows > 0:
		return false
	case f.Init == InitMerge || f.Init == InitWard:
		return len(f.rows) > f.groups()
	default:
		return f.Init == InitPlusPlus || f.Init == InitRandom
	}
}

// groups returns the most leaves of the tree that a merging start cuts.
func (f *fitter) groups() int {
	const most = 6000
	groups := 2*f.K + 12
	if f.Init == InitWard {
		groups = max(groups, wardLeaves)
	}
	return min(groups, most)
}

func (f *fitter) start(ctx context.Context, data Data, restart int) error {
	s, r := &f.solver, random.New(f.Seed, "start", restart)
	switch {
	case f.Labels != nil:
		return f.startFromLabels(ctx, data)
	case f.Centroids.Rows > 0:
		s.Start(f.frame.apply(f.Centroids))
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

func (f *fitter) startFromLabels(ctx context.Context, data Data) error {
	means, masses, err := centres(ctx, data.X, data.Weights, f.Labels, f.K)
	if err != nil {
		return err
	}
	if slices.Contains(masses, 0) {
		return fault.Invalidf("a cluster of the start has no item that weighs anything")
	}
	f.solver.Start(f.frame.apply(means))
	if f.ByItem { // the first pass begins from the labels themselves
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
	fit.labels, fit.centroids, fit.squaredError = slices.Clone(s.Labels()), s.Centroids(), s.squaredError()
	return fit, err
}
