package stability

import (
	"math"
	"slices"
)

// Level is the p-value at or under which clusters are taken to exist.
const Level = 0.01

const (
	// sureEnough keeps the logarithm of an ambiguity of 0 finite.
	sureEnough = 0.05
	// spreadWeight lets tight clusters count where references are stable too, as with few items or one long axis.
	spreadWeight = 2
	// leastDeviation keeps a trifling lead over references that hardly vary from counting.
	leastDeviation = 0.05
	// tailReferences is how many of the best references the tail is fitted to.
	tailReferences = 8
	// nearTie is the gap in score under which two k are about as good.
	nearTie = 0.1
)

// Verdict is the choice of k.
type Verdict struct {
	Best   int       // a place in Ks, or -1 for no clusters
	Rivals []int     // the places of those about as good
	Scores []float64 // by k: how much less blurred the data is than the references
	// PValues, by k, and PValue allow for having tried every k. They are unset without references.
	PValues []float64
	PValue  float64
}

// blur is low for clusters that are stable and tight.
func (t Trial) blur(k int) float64 {
	return math.Log(t.Ambiguity[k]+sureEnough) + float64(spreadWeight*math.Log(t.Spread[k]+1e-9))
}

// Judge chooses the k with the highest score among the significant ones. The first
// trial is the data's, and there is at least one more.
func Judge(trials []Trial) Verdict {
	ks := len(trials[0].Ambiguity)
	v := Verdict{Scores: make([]float64, ks), PValues: make([]float64, ks)}
	// Each trial's best lead at any k, over all the other trials, is one draw from the same distribution.
	leads, bests := make([]float64, ks), slices.Repeat([]float64{math.Inf(-1)}, len(trials))
	for k := range ks {
		blurs := make([]float64, len(trials))
		for i, trial := range trials {
			blurs[i] = trial.blur(k)
		}
		for i, blur := range blurs {
			mean, deviation := moments(slices.Concat(blurs[:i], blurs[i+1:]))
			lead := (mean - blur) / max(deviation, leastDeviation)
			if bests[i] = max(bests[i], lead); i == 0 {
				v.Scores[k], leads[k] = mean-blur, lead
			}
		}
	}
	references := slices.Sorted(slices.Values(bests[1:]))
	eligible := slices.Clone(v.Scores)
	for k, lead := range leads {
		if v.PValues[k] = pValue(lead, references); v.PValues[k] > Level {
			eligible[k] = math.Inf(-1)
		}
	}
	v.PValue = slices.Min(v.PValues)
	v.Best, v.Rivals = highest(eligible)
	return v
}

// JudgeAlone chooses the least ambiguous k, given no references.
func JudgeAlone(ambiguities []float64) (v Verdict) {
	clarity := make([]float64, len(ambiguities))
	for k, ambiguity := range ambiguities {
		clarity[k] = -math.Log(ambiguity + sureEnough)
	}
	v.Best, v.Rivals = highest(clarity)
	return v
}

// highest returns the last place of the highest finite value, or -1, and the other places near it.
func highest(values []float64) (best int, rivals []int) {
	best, top := -1, slices.Max(values)
	for place, value := range slices.Backward(values) {
		switch {
		case math.IsInf(value, -1):
		case value == top && best < 0:
			best = place
		case top-value < nearTie:
			rivals = append(rivals, place)
		}
	}
	slices.Reverse(rivals)
	return best, rivals
}

func moments(values []float64) (mean, deviation float64) {
	mean = sum(values) / float64(len(values))
	for _, value := range values {
		deviation += float64((value - mean) * (value - mean))
	}
	return mean, math.Sqrt(deviation / float64(max(1, len(values)-1)))
}

// pValue is the share of trials, this one included, whose lead is at least as
// large. Past the best reference it follows an exponential tail, fitted to the m
// best and widened for the fit's own error: (m+1)/(n+1) · (1 + x/Σxᵢ)^−m.
func pValue(lead float64, ascending []float64) float64 {
	n := len(ascending)
	below, _ := slices.BinarySearch(ascending, lead)
	counted := float64(n-below+1) / float64(n+1)
	if below < n {
		return counted
	}
	m := min(tailReferences, n-1)
	threshold := ascending[n-m-1]
	excess := max(sum(ascending[n-m:])-float64(float64(m)*threshold), leastDeviation)
	tail := float64(m+1) / float64(n+1)
	for range m {
		tail /= 1 + (lead-threshold)/excess
	}
	return min(counted, tail)
}
