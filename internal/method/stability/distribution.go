package stability

import (
	"context"

	"github.com/concord/concord/internal/method/consensus"
)

// Steps is the number of equal steps in a CDF.
const Steps = 100

// Distribution describes the consensus of all pairs of rows.
type Distribution struct {
	CDF   []float64 // the share of pairs at or under 0, 1/Steps, …, 1
	Area  float64   // under the exact CDF from 0 to 1, which is 1 − the mean consensus
	Never float64   // the pairs that no run labelled both of
}

// PAC is the proportion of ambiguous clustering (Șenbabaoğlu et al. 2014): the share of pairs above 0.1 and at most
// 0.9.
func (d Distribution) PAC() float64 { return d.CDF[Steps*9/10] - d.CDF[Steps/10] }

// Ambiguity is PAC / (PAC + the lesser of the shares of pairs at most 0.1 and above 0.9), or 1 for 0/0. Unlike PAC, it
// does not fall merely because k is large or a cluster tiny.
func (d Distribution) Ambiguity() float64 {
	if doubtful := d.PAC() + min(d.CDF[Steps/10], 1-d.CDF[Steps*9/10]); doubtful > 0 {
		return d.PAC() / doubtful
	}
	return 1
}

// visitor takes the consensus of item i with each item after it.
type visitor func(i int, consensus []float64)

// MeasurePairs returns the distribution of every pair's consensus, which it also passes to visit. Copies of an item
// have consensus 1.
func MeasurePairs(ctx context.Context, e *consensus.Ensemble, copies []float64, visit visitor) (Distribution, error) {
	// A consensus t/d with d < 2¹⁶ is on a step or over 1e-5 of one past it, so
	// this turns truncation into rounding up, whatever the last bits are.
	const nearlyOne, chains = 1 - 1e-7, 4
	inverses := make([]float64, e.Runs()+1)
	for runs := 1; runs < len(inverses); runs++ {
		inverses[runs] = 1 / float64(runs)
	}
	var d Distribution
	var bins [chains][Steps + 1]float64 // several, so that neighbours in one bin do not wait for each other
	var total float64
	pairs, shares := consensus.NewCoassociation(e), make([]float64, e.Items())
	for i, own := range copies {
		if err := ctx.Err(); err != nil {
			return d, err
		}
		among := own * (own - 1) / 2
		bins[0][Steps], total = bins[0][Steps]+among, total+among
		pairs.Counts(i, i+1, func(j int, together, divisors []uint16) {
			others, out, divisors := copies[j:][:len(together)], shares[j:][:len(together)], divisors[:len(together)]
			var part float64
			for lane, count := range together {
				share, weight := float64(float64(int(count))*inverses[divisors[lane]]), float64(own*others[lane])
				bins[lane%chains][int(float64(share*Steps)+nearlyOne)] += weight
				out[lane], part = share, part+float64(weight*share)
				if divisors[lane] == 0 {
					d.Never += weight
				}
			}
			total += part
		})
		visit(i, shares[i+1:])
	}
	all := 0.0
	for step := range Steps + 1 {
		for chain := range bins {
			all += bins[chain][step]
		}
		d.CDF = append(d.CDF, all)
	}
	for step := range d.CDF {
		d.CDF[step] /= all
	}
	d.Area = max(0, 1-total/all)
	return d, nil
}

// Deltas returns the first area, and then each one's relative gain over the one before.
func Deltas(areas []float64) []float64 {
	deltas := make([]float64, len(areas))
	for i, area := range areas {
		deltas[i] = area
		if i > 0 && areas[i-1] > 0 {
			deltas[i] = (area - areas[i-1]) / areas[i-1]
		}
	}
	return deltas
}
