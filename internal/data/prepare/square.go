package prepare

import (
	"context"
	"math"

	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/core/random"
	"github.com/concord/concord/internal/data/dataset"
)

// requireObservations refuses a table of distances or similarities, declared or apparent.
func requireObservations(ctx context.Context, source *dataset.Source, o Options) error {
	if holds := o.Holds(source.Schema); holds != dataset.Observations {
		return fault.Invalidf("the data holds %s, and this needs observations: one row of features for each item; "+
			"linkage takes them, and so do cluster and stability with --base hclust or --base pam", holds)
	}
	undeclared, err := undeclaredDistances(ctx, source, o)
	if undeclared {
		return fault.Invalidf(apparentDistances, source.Rows())
	}
	return err
}

const apparentDistances = "the table is square (%d × %[1]d) and symmetric with a zero diagonal, like a matrix of distances: " +
	"say which it is with --input distances or --input observations"

func undeclaredDistances(ctx context.Context, source *dataset.Source, o Options) (bool, error) {
	if o.Input != "" || source.Schema.Holds != "" {
		return false, nil
	}
	return LooksLikeDistances(ctx, source)
}

// LooksLikeDistances reports whether the numbers of a table are square and, up to
// rounding, symmetric with a zero diagonal. A is symmetric if uᵀAv = vᵀAu for
// random u and v, which takes one pass and no memory.
func LooksLikeDistances(ctx context.Context, source *dataset.Source) (bool, error) {
	const tolerance = 1e-4
	n, _ := source.Schema.Widths()
	if n != source.Rows() || n < 2 {
		return false, nil
	}
	u, v, cells := make([]float64, n), make([]float64, n), make([]float64, n)
	r := random.New(0, "symmetry", 0)
	for i := range n {
		u[i], v[i] = 2*r.Float64()-1, 2*r.Float64()-1
	}
	var skew, squares float64
	for c := range source.Chunks() {
		chunk, err := source.Chunk(ctx, c)
		if err != nil {
			return false, err
		}
		for row := range chunk.Rows {
			i := source.Starts[c] - source.Starts[0] + row
			chunk.Numbers(cells, row)
			var rowSquares float64
			for j, a := range cells {
				if !math.IsNaN(a) {
					skew += a * (u[i]*v[j] - u[j]*v[i])
					rowSquares += a * a
				}
			}
			if math.Abs(cells[i]) > tolerance*tolerance*math.Sqrt(rowSquares) {
				return false, nil
			}
			squares += rowSquares
		}
	}
	return math.Abs(skew) <= tolerance*math.Sqrt(squares), nil
}
