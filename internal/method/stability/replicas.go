package stability

import (
	"math"
	"slices"

	"github.com/concord/concord/internal/method/base"
	"github.com/concord/concord/internal/method/reference"
	"github.com/concord/concord/internal/method/resample"
	"github.com/concord/concord/internal/num/matrix"
)

// independentRows returns how many independent rows each item stands for, and whether that
// differs from its copies. Finely measured rows do not repeat by chance. If most do,
// they are replicas, and the usual number of them counts as one: else every draw
// would hold every item, and any lump would be stable.
func (s Study) independentRows(items base.Items) (rows []float64, thinned bool) {
	const minItems = 12 // items; fewer may each be a cluster
	n, singles := len(items.Copies), 0
	for _, copies := range items.Copies {
		if copies == 1 {
			singles++
		}
	}
	if 2*singles >= n || n < minItems || n <= s.Ks[len(s.Ks)-1] || reference.Coarse(items.Points) && reference.Coarse(items.Observations) {
		return items.Copies, false
	}
	usual := slices.Sorted(slices.Values(items.Copies))[n/2]
	for _, copies := range items.Copies {
		rows = append(rows, max(1, math.Floor(copies/usual)))
	}
	return rows, true
}

// population returns what runs draw from.
func (s Study) population(items base.Items) *resample.Population {
	rows, _ := s.independentRows(items)
	population := resample.NewPopulation(items.Weights, int(matrix.Sum(rows)))
	population.SetOdds(items.Odds)
	return population
}
