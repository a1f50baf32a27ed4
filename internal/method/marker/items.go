// Package marker says what each cluster is: by the features, words and items that are
// typical of it, and by the annotations that go with it. docs/methods/markers.md has the formulas.
package marker

import (
	"slices"
)

// Items is the rows that are measured.
type Items struct {
	Groups  []int32 // from 0 to K. Group K has the items of the clusters that are not described
	K       int
	Weights []float64
}

// scaled returns the items with a greatest weight of 1, so that no product of weights overflows.
func (items Items) scaled() Items {
	heaviest := slices.Max(items.Weights)
	items.Weights = slices.Clone(items.Weights)
	for i := range items.Weights {
		items.Weights[i] /= heaviest
	}
	return items
}

// totals returns each group's Σw and Σw².
func (items Items) totals() (weights, squares []float64) {
	weights, squares = make([]float64, items.K+1), make([]float64, items.K+1)
	for i, w := range items.Weights {
		weights[items.Groups[i]] += w
		squares[items.Groups[i]] += float64(w * w)
	}
	return weights, squares
}

// forTests rescales each group's weights to sum to its effective size, (Σw)² / Σw² (Kish 1965).
// A heavy item, or one that stands for many in a sample, is then no more evidence than one item.
func (items Items) forTests() Items {
	items = items.scaled()
	weights, squares := items.totals()
	for i, group := range items.Groups {
		if squares[group] > 0 {
			items.Weights[i] *= weights[group] / squares[group]
		}
	}
	return items
}
