package kmeans

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/concord/concord/internal/core/memory"
	"github.com/concord/concord/internal/num/matrix"
)

// Table is rows that are too many to copy, with a sample of them.
type Table struct {
	X       matrix.Stream[float64]
	Singles matrix.Stream[float32] // the same rows, if they are stored so
	Sparse  []matrix.SparseRow     // the same rows, if they are mostly zeros
	Weights []float64              // nil if all are 1

	Sample        []int32   // distinct rows, in an order as good as random
	SampleWeights []float64 // which stand for all rows
}

// SampleSize returns how many rows are enough to find k centroids roughly.
func (t Table) SampleSize(k int) int {
	if t.Sparse != nil {
		return sampleSize(k, sketchColumns)
	}
	return sampleSize(k, t.X.Cols)
}

// sampleSize stays in the thousands however wide the rows: faint clusters need that many to show.
func sampleSize(k, features int) int { return max(1<<12, min(1<<14, 1<<22/features), 200*k) }

// HeldCells returns the most rows, and their length, that Sweep or Fit holds of so many.
func (o Options) HeldCells(rows, features int, sparse bool) (int, int) {
	if !o.Sweeps(rows, features, sparse) {
		return rows, features
	}
	if sparse {
		features = sketchColumns
	}
	return min(rows, 3*sampleSize(o.K, features)), features
}

// Sweeps reports whether Sweep suits the options and so many distinct rows better than Fit.
func (o Options) Sweeps(distinct, features int, sparse bool) bool {
	switch {
	case o.ByItem || o.Isodata != (Isodata{}):
		return false
	case sparse:
		return o.given() || slices.Contains([]string{InitMerge, InitPlusPlus, InitRandom, InitWard}, o.Init)
	case distinct <= 3*sampleSize(o.K, features):
		return false
	case o.given() || o.Stop.Tolerance == 0: // the steps may be many, and only Fit prunes them
		return o.K < arrangedFrom && (o.given() || o.Init == InitMerge)
	default:
		return o.Init == InitMerge
	}
}

// Sweep is Fit for a table that it does not copy. It starts from the best fit to
// the sample, so that few steps are left, and each of those is one pass over the rows.
func Sweep(ctx context.Context, t Table, o Options) (*Result, error) {
	return withNarrowedGaps(ctx, t.X, t.Weights, o, func(moved *matrix.Stream[float64], o Options) (*Result, error) {
		if moved != nil {
			t.X, t.Singles = *moved, matrix.Stream[float32]{}
		}
		s := &sweeper{Table: t, Options: o, errors: memory.Make[float32](t.X.Rows)}
		s.result.Labels = memory.Make[int32](t.X.Rows)
		if t.Sparse != nil {
			s.storage = sparseStorage{t}
		} else {
			s.storage = newDenseStorage(t)
		}
		if err := s.start(ctx); err != nil {
			return nil, err
		}
		if err := s.converge(ctx); err != nil {
			return nil, err
		}
		s.result.dropEmpty()
		s.result.Rounded = s.storage.losesPrecision(s.result.Clusters)
		return &s.result, s.result.labelWeightless(ctx, t.X, t.Weights, 0)
	})
}

// storage is the arithmetic for one way of storing a Table.
type storage interface {
	// fit is Fit for some rows, with the given weights.
	fit(ctx context.Context, rows []int32, weights []float64, o Options) (*Result, error)
	measure(ctx context.Context, labels []int32, k int) (Clusters, error)
	// assign gives each row its nearest centroid and, in any one unit, its squared
	// distance to it. It measures the clusters, and reports whether any label changed.
	assign(ctx context.Context, centroids matrix.Dense[float64], labels []int32, errors []float32) (Clusters, bool, error)
	// losesPrecision is as for a frame.
	losesPrecision(c Clusters) bool
}

type sweeper struct {
	Table
	Options
	storage storage
	result  Result
	errors  []float32
}

func (s *sweeper) assign(ctx context.Context, centroids matrix.Dense[float64]) (changed bool, err error) {
	s.result.Clusters, changed, err = s.storage.assign(ctx, centroids, s.result.Labels, s.errors)
	return changed, err
}

func (s *sweeper) start(ctx context.Context) error {
	if !s.given() {
		return s.startFromSample(ctx)
	}
	centroids, err := s.givenCentroids(func() (Clusters, error) { return s.storage.measure(ctx, s.Labels, s.K) })
	s.result.Restarts = 1
	if err == nil {
		_, err = s.assign(ctx, centroids)
	}
	return err
}

// startFromSample fits the sample and assigns every row. Rows that each hold a large share of the error, such as those
// of a small, far cluster, are then added to the sample with their own weights, and it is fitted again.
func (s *sweeper) startFromSample(ctx context.Context) error {
	const rounds, missedShare = 3, 0.002
	o := s.Options
	o.Stop.Target = 0
	if o.Restarts == 0 { // a few starts cost less than one would on every row
		o.minRestarts = min(usualRestarts, s.X.Rows/len(s.Sample))
	}
	var singles []int32
	single := map[int32]bool{}
	for range rounds {
		var rows []int32
		var weights []float64
		for i, row := range s.Sample {
			if !single[row] {
				rows, weights = append(rows, row), append(weights, s.SampleWeights[i])
			}
		}
		for _, row := range singles {
			rows, weights = append(rows, row), append(weights, matrix.WeightAt(s.Weights, int(row)))
		}
		fit, err := s.storage.fit(ctx, rows, weights, o)
		if err != nil {
			return err
		}
		if _, err := s.assign(ctx, fit.Centroids); err != nil {
			return err
		}
		s.result.Restarts = fit.Restarts
		costly, total := s.costliest(max(2/float64(len(s.Sample)), 16/float64(s.X.Rows)))
		missed := 0.0
		for _, row := range costly {
			if !single[row] {
				single[row], singles, missed = true, append(singles, row), missed+s.cost(row)
			}
		}
		if missed <= missedShare*total {
			break
		}
	}
	return nil
}

func (s *sweeper) cost(row int32) float64 {
	square := s.errors[row]
	if square > math.MaxFloat32 {
		square = math.MaxFloat32
	}
	return matrix.WeightAt(s.Weights, int(row)) * float64(square)
}

// costliest returns, worst first, the rows that each have over a share of the total error.
func (s *sweeper) costliest(share float64) (rows []int32, total float64) {
	for row := range int32(len(s.errors)) {
		total += s.cost(row)
	}
	for row := range int32(len(s.errors)) {
		if s.cost(row) > share*total {
			rows = append(rows, row)
		}
	}
	slices.SortStableFunc(rows, func(a, b int32) int { return cmp.Compare(s.cost(b), s.cost(a)) })
	return rows, total
}

func (s *sweeper) converge(ctx context.Context) error {
	r := &s.result
	for r.Stopped == "" {
		before := matrix.Sum(r.Errors)
		refilled := s.refillEmpty()
		changed, err := s.assign(ctx, r.Centroids)
		if err != nil {
			return err
		}
		r.Steps++
		if refilled { // other clusters may still be empty
			before = math.Inf(1)
		}
		r.Stopped = s.Stop.reason(r.Steps, changed, before, matrix.Sum(r.Errors))
	}
	return nil
}

// refillEmpty moves the centroids of empty clusters to the rows that add most to the error.
func (s *sweeper) refillEmpty() (refilled bool) {
	if !slices.Contains(s.result.Masses, 0) {
		return false
	}
	worst, _ := s.costliest(0.5 / float64(len(s.errors)))
	for c, mass := range s.result.Masses {
		if mass == 0 && len(worst) > 0 {
			s.X.Read(s.result.Centroids.Span(c, c+1), int(worst[0]))
			worst, refilled = worst[1:], true
		}
	}
	return refilled
}
