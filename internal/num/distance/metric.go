package distance

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/num/kernel"
	"github.com/concord/concord/internal/num/matrix"
)

// Largest bounds the size of a feature or a given distance, so that sums of squares stay finite.
const Largest = 1e140

// Metric says how to compare two rows.
type Metric struct {
	Name string  // as in SciPy; empty for "euclidean"
	P    float64 // the exponent of "minkowski"; 0 for 2
	// Categorical marks the columns of whole numbers that "gower" compares for equality alone.
	Categorical []bool
	// Pairwise compares two rows on the features that neither lacks.
	Pairwise bool
}

// A rule turns observations, which it leaves alone, into points.
type rule func(ctx context.Context, x observations, m Metric) (*Points, error)

func rules() map[string]rule {
	return map[string]rule{
		"euclidean":      euclidean,
		"sqeuclidean":    squaredEuclidean,
		"seuclidean":     after(standardized, euclidean),
		"mahalanobis":    after(whitened, euclidean),
		"cosine":         cosine,
		"correlation":    changing(centredDirection),
		"spearman":       after(byRow(rankDirection), squaredEuclidean),
		"cityblock":      folded(kernel.AbsoluteDifference),
		"chebyshev":      folded(kernel.LargestDifference),
		"canberra":       folded(kernel.RelativeDifference),
		"hamming":        after(coded, hamming),
		"minkowski":      minkowski,
		"braycurtis":     brayCurtis,
		"jensenshannon":  jensenShannon,
		"gower":          gower,
		"matching":       binary(matching),
		"jaccard":        binary(jaccard),
		"dice":           binary(dice),
		"russellrao":     binary(russellRao),
		"rogerstanimoto": binary(rogersTanimoto),
		"sokalsneath":    binary(sokalSneath),
		"yule":           binary(yule),
	}
}

// Names returns the names of the metrics, in alphabetical order.
func Names() []string { return slices.Sorted(maps.Keys(rules())) }

// Canonical returns the metric's name as Names has it.
func (m Metric) Canonical() string {
	switch name := strings.ToLower(cmp.Or(m.Name, "euclidean")); name {
	case "manhattan":
		return "cityblock"
	case "pearson":
		return "correlation"
	case "czekanowski":
		return "dice"
	case "sokalmichener":
		return "rogerstanimoto"
	default:
		return name
	}
}

// Check refuses an unknown name, and an exponent that does not suit it.
func (m Metric) Check() error {
	switch name := m.Canonical(); {
	case rules()[name] == nil:
		return fault.Invalidf("metric %q is not one of %s", m.Name, strings.Join(Names(), ", "))
	case m.P != 0 && name != "minkowski":
		return fault.Invalidf("p belongs to the minkowski metric, but the metric is %s", name)
	case !(m.P >= 0):
		return fault.Invalidf("p must be above 0, not %v", m.P)
	}
	return nil
}

// Measure prepares the rows of x for comparison. Only "gower" and a pairwise metric take NaN, as a missing value.
func Measure(ctx context.Context, x matrix.Dense[float64], m Metric) (*Points, error) {
	return measure(ctx, inMemory(x), m)
}

// MeasureStream is Measure for rows that it copies only if the metric needs them in memory.
func MeasureStream(ctx context.Context, x matrix.Stream[float64], m Metric) (*Points, error) {
	return measure(ctx, observations{Stream: x}, m)
}

func measure(ctx context.Context, x observations, m Metric) (*Points, error) {
	if err := m.Check(); err != nil {
		return nil, err
	}
	if x.Cols == 0 {
		return nil, fault.Invalidf("the data has no features")
	}
	name := m.Canonical()
	if err := checkValues(ctx, x, name == "gower" || m.Pairwise); err != nil {
		return nil, err
	}
	if m.Pairwise {
		return pairwise(ctx, x, name)
	}
	return rules()[name](ctx, x, m)
}

func checkValues(ctx context.Context, x observations, takesGaps bool) error {
	allInRange := x.Sparse != nil
	for i := 0; allInRange && i < x.Rows; i++ {
		allInRange = !slices.ContainsFunc(x.Sparse(i).Values, func(v float32) bool { return !(math.Abs(float64(v)) <= Largest) })
	}
	if allInRange {
		return nil
	}
	return x.each(ctx, func(i int, row []float64) error {
		for f, v := range row {
			switch {
			case math.Abs(v) <= Largest:
			case !math.IsNaN(v):
				return refuse(i, f, "is %v, and distances need values within ±%v", v, Largest)
			case !takesGaps:
				return refuse(i, f, "is missing, which only the gower metric allows")
			}
		}
		return nil
	})
}

// PlaceError is a fault in one row, column or cell. A caller that knows their
// names can put them before Problem.
type PlaceError struct {
	Row, Column int // from 0, or Whole
	Problem     string
}

// Whole stands for every row or every column in a PlaceError.
const Whole = -1

func (e *PlaceError) Error() string {
	switch {
	case e.Column == Whole:
		return fmt.Sprintf("row %d %s", e.Row+1, e.Problem)
	case e.Row == Whole:
		return fmt.Sprintf("column %d %s", e.Column+1, e.Problem)
	default:
		return fmt.Sprintf("row %d, column %d %s", e.Row+1, e.Column+1, e.Problem)
	}
}

func (e *PlaceError) Unwrap() error { return fault.ErrInvalid }

func refuse(row, column int, format string, args ...any) error {
	return &PlaceError{row, column, fmt.Sprintf(format, args...)}
}
