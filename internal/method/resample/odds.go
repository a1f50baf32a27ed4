package resample

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
)

// chooseByOdds takes size things one after another, each time in proportion to the odds of those
// that are left, and none whose odds are 0. It does so in one pass: they are those with the least
// −log(u)/odds, for u uniform (Efraimidis and Spirakis 2006). They come in ascending order.
func chooseByOdds(odds []float64, size int, r *rand.Rand, take func(i int)) {
	keys, order := make([]float64, len(odds)), make([]int, 0, len(odds))
	for i, weight := range odds {
		if weight > 0 {
			keys[i] = -math.Log(1-r.Float64()) / weight
			order = append(order, i)
		}
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(keys[a], keys[b]) })
	order = order[:min(size, len(order))]
	slices.Sort(order)
	for _, i := range order {
		take(i)
	}
}

// FeaturesByOdds is Features with the odds of each feature.
func FeaturesByOdds(odds []float64, fraction float64, r *rand.Rand) (features []int32) {
	chooseByOdds(odds, Size(len(odds), fraction), r, func(feature int) { features = append(features, int32(feature)) })
	return features
}

// SetOdds makes a subsample draw each row's items by that row's odds. Nil means equal odds.
func (p *Population) SetOdds(odds []float64) {
	if odds != nil {
		p.odds = make([]float64, len(p.rows))
		for item, row := range p.rows {
			p.odds[item] = odds[row]
		}
	}
}
