// Package resample draws the pseudo-samples that the runs of an ensemble train on.
package resample

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/concord/concord/internal/num/matrix"
)

// Missing is the label of an item that a run did not label.
const Missing = math.MaxUint16

// Scheme is a way to draw.
type Scheme string

// The schemes.
const (
	Bootstrap Scheme = "bootstrap" // with replacement
	Subsample Scheme = "subsample" // without
	None      Scheme = "none"      // every item, once
)

// maxCopies bounds the work of a draw: with more copies of the average row than
// this, nearly every row is in every draw anyway.
const maxCopies = 16

// Population is the items behind weighted, distinct rows.
type Population struct {
	rows    []int32   // each item's row
	weights []float64 // by row: the weight of one of its items
	odds    []float64 // by item, of being in a subsample; nil if they are equal
}

// NewPopulation shares about the given number of items among the rows, by weight
// and at least one each. Where weights are counts, each row gets its count.
func NewPopulation(weights []float64, items int) *Population {
	unit := matrix.Sum(weights) / float64(min(items, maxCopies*len(weights)))
	p := &Population{weights: make([]float64, len(weights))}
	for row, weight := range weights {
		copies := max(1, math.Round(weight/unit))
		p.weights[row] = weight / copies
		for range int(copies) {
			p.rows = append(p.rows, int32(row))
		}
	}
	return p
}

// Size returns ⌊fraction·n⌋, and at least 1.
func Size(n int, fraction float64) int {
	return max(1, int(fraction*float64(n)*(1+1e-12))) // 0.29·100 is just under 29
}

// Draw is a pseudo-sample.
type Draw struct {
	Rows    []int32   // the rows drawn, ascending
	Weights []float64 // for each of Rows, the weight of its drawn items
	Others  []int32   // the rows not drawn, ascending
}

// Draw takes Size(items, fraction) items.
func (p *Population) Draw(scheme Scheme, fraction float64, r *rand.Rand) Draw {
	counts, size := make([]int32, len(p.weights)), Size(len(p.rows), fraction)
	switch scheme {
	case Bootstrap:
		for range size {
			counts[p.rows[r.IntN(len(p.rows))]]++
		}
	case Subsample:
		take := func(item int) { counts[p.rows[item]]++ }
		if p.odds != nil {
			chooseByOdds(p.odds, size, r, take)
		} else {
			choose(len(p.rows), size, r, take)
		}
	case None:
		for _, row := range p.rows {
			counts[row]++
		}
	}
	n := len(counts)
	d := Draw{Rows: make([]int32, n), Weights: make([]float64, n), Others: make([]int32, n)}
	drawn := 0
	for row, count := range counts { // writing both lists each time avoids an unpredictable branch
		d.Rows[drawn], d.Weights[drawn], d.Others[row-drawn] = int32(row), float64(count)*p.weights[row], int32(row)
		drawn += int(min(count, 1))
	}
	return Draw{d.Rows[:drawn], d.Weights[:drawn], d.Others[:n-drawn]}
}

// Features returns Size(n, fraction) of n features, ascending, or nil for all of them.
func Features(n int, fraction float64, r *rand.Rand) []int32 {
	var features []int32
	if size := Size(n, fraction); size < n {
		features = slices.Grow(features, size)
		choose(n, size, r, func(feature int) { features = append(features, int32(feature)) })
	}
	return features
}

// choose takes size of n things, in order, by selection sampling.
func choose(n, size int, r *rand.Rand, take func(i int)) {
	for i := 0; i < n && size > 0; i++ {
		if r.IntN(n-i) < size {
			take(i)
			size--
		}
	}
}
