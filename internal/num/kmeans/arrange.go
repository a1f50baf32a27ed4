package kmeans

import (
	"context"
	"slices"

	"github.com/concord/concord/internal/core/parallel"
	"github.com/concord/concord/internal/core/random"
	"github.com/concord/concord/internal/num/matrix"
)

// maxLevels ends the division of cells that shed only a few outliers each time.
const maxLevels = 8

// Arrange returns an order of the rows in which neighbours in space tend to be
// neighbours: the leaves of a tree of small K-means fits.
func Arrange(ctx context.Context, points matrix.Dense[float32]) ([]int32, error) {
	order := matrix.Count(points.Rows)
	cells := [][]int32{order}
	for range maxLevels {
		parts := make([][][]int32, len(cells))
		err := parallel.With(ctx, len(cells), func() func(int) error {
			solver := Solver{Parallel: len(cells) == 1}
			return func(i int) error {
				parts[i] = solver.divide(points, cells[i])
				return nil
			}
		})
		if err != nil {
			return nil, err
		}
		cells = slices.Concat(parts...)
	}
	return order, nil
}

// divide sorts rows, in place, into cells, and returns those worth dividing again.
func (s *Solver) divide(points matrix.Dense[float32], rows []int32) (cells [][]int32) {
	const branches, steps = 16, 3
	if len(rows) <= lanes {
		return nil
	}
	s.Load(points, rows, nil)
	s.Seed(min(branches, 2*len(rows)/lanes), random.New(0, "arrange", int(rows[0])))
	for range steps {
		s.Step()
	}
	members := make([][]int32, s.centroids.Rows)
	for i, label := range s.Labels() {
		members[label] = append(members[label], rows[i])
	}
	rest := rows
	for _, c := range greedyPath(s.centroids) {
		cell := rest[:copy(rest, members[c])]
		rest = rest[len(cell):]
		if len(cell) > lanes {
			cells = append(cells, cell)
		}
	}
	return cells
}

// greedyPath orders the rows so that each is the nearest one left to the one before.
func greedyPath(rows matrix.Dense[float32]) []int32 {
	order := matrix.Count(rows.Rows)
	for i := 1; i < len(order); i++ {
		from := rows.Row(int(order[i-1]))
		least := matrix.SquaredDistance(from, rows.Row(int(order[i])))
		for j := i + 1; j < len(order); j++ {
			if d := matrix.SquaredDistance(from, rows.Row(int(order[j]))); d < least {
				least, order[i], order[j] = d, order[j], order[i]
			}
		}
	}
	return order
}
