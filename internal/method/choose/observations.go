package choose

import (
	"math"
	"slices"

	"github.com/concord/concord/internal/method/consensus"
	"github.com/concord/concord/internal/method/reference"
	"github.com/concord/concord/internal/num/matrix"
)

// observations returns the item of each independent observation. Copies are such only where rows can be equal by
// chance, as ratings can; elsewhere, copies and weights say nothing of the density. Every item is there at least once.
func observations(p consensus.Problem) []int32 {
	if !reference.Crowded(p.Points) {
		return matrix.Count(p.Items())
	}
	unit := max(slices.Min(p.Weights), matrix.Sum(p.Weights)/float64(max(maxCopies, p.Items())))
	var rows []int32
	for item, weight := range p.Weights {
		for range max(1, int(math.Round(weight/unit))) {
			rows = append(rows, int32(item))
		}
	}
	return rows
}
