package marker

import (
	"cmp"
	"math"
	"slices"

	"github.com/concord/concord/internal/core/memory"
	"github.com/concord/concord/internal/num/matrix"
)

// Figures compares one group with all the other items, feature by feature.
// A figure is NaN where a side that it needs has no value.
type Figures struct {
	Mean, MeanElsewhere       []float64
	Nonzero, NonzeroElsewhere []float64 // shares of the items
	// AUC is the chance that a member's value is above another item's, with a tie as half.
	AUC []float64
	Z   []float64 // of the rank-sum test, without its sign
	// Strength is (AUC − ½) in the standard errors that it would have without ties. It orders
	// the features as AUC does, except that one with few values counts for less.
	Strength []float64
	// Score is (the group's mean − that of all items) / the standard deviation of all items, or 0.
	Score []float64
}

func (f *Figures) lists() []*[]float64 {
	return []*[]float64{&f.Mean, &f.MeanElsewhere, &f.Nonzero, &f.NonzeroElsewhere, &f.AUC, &f.Z, &f.Strength, &f.Score}
}

func newFigures(features int) (f Figures) {
	for _, list := range f.lists() {
		*list = memory.Make[float64](features)
	}
	return f
}

// Append adds the figures of further features.
func (f *Figures) Append(more Figures) {
	added := more.lists()
	for i, list := range f.lists() {
		*list = append(*list, *added[i]...)
	}
}

// Best returns the features from the one that is most surely higher in the group to
// the one that is most surely lower, and then those that could not be compared.
func (f Figures) Best() []int32 {
	order := matrix.Count(len(f.AUC))
	slices.SortFunc(order, func(a, b int32) int {
		if f.Strength[a] != f.Strength[b] {
			return cmp.Or(cmp.Compare(f.Strength[b], f.Strength[a]), int(a-b))
		}
		return cmp.Or(cmp.Compare(f.Score[b], f.Score[a]), int(a-b))
	})
	return order
}

// PValues returns each feature's two-sided p-value.
func (f Figures) PValues() []float64 {
	p := memory.Make[float64](len(f.Z))
	for j, z := range f.Z {
		p[j] = chiSquaredTail(z*z, 1)
	}
	return p
}

// Traits returns up to n features that are plainly high or low in the group, plainest first.
// If the items are a sample, they must also be beyond its luck.
func (f Figures) Traits(n int, sampled bool) []int32 {
	const (
		notable = 0.5 // standard deviations
		luck    = 3   // standard errors
	)
	var traits []int32
	for j, score := range f.Score {
		if math.Abs(score) >= notable && score*f.Strength[j] > 0 && (!sampled || f.Z[j] >= luck) {
			traits = append(traits, int32(j))
		}
	}
	slices.SortStableFunc(traits, func(a, b int32) int {
		return cmp.Or(
			cmp.Compare(math.Abs(f.Strength[b]), math.Abs(f.Strength[a])),
			cmp.Compare(f.Strength[b], f.Strength[a]), // high before low
			cmp.Compare(math.Abs(f.Score[b]), math.Abs(f.Score[a])),
		)
	})
	return traits[:min(len(traits), n)]
}
