package stability

import (
	"math"
	"slices"

	"github.com/concord/concord/internal/num/matrix"
)

// Level is the p-value at or under which a k is clearer than in the references.
const Level = 0.01

const (
	// ambiguityOffset is added to an ambiguity, so that differences near 0 count for little in its logarithm.
	ambiguityOffset = 0.1
	// spreadWeight sets tightness against stability in a score.
	spreadWeight = 4
	// Clusters of a few items are tight and stable by chance, and two halves of anything are stable.
	// So a score pays smallClusterPenalty · k / items and fewClustersPenalty / k. These were set on labelled tumours.
	smallClusterPenalty, fewClustersPenalty = 6, 1.5
	// minP is as far as the fitted tail has been checked.
	minP = 0.001
	// tailReferences is how many of the best references the tail is fitted to.
	tailReferences = 8
	// nearTie is the gap in score under which two k are about as good.
	nearTie = 0.1
)

// Verdict is the choice of k.
type Verdict struct {
	Best   int       // a place in Ks
	Rivals []int     // the places of those about as good
	Scores []float64 // by k: the references' mean loss − the data's − the penalties
	// PValues, by k, are adjusted for having tried every k, by the maximum statistic (Westfall and Young 1993). They
	// are unset without references.
	PValues []float64
}

func logAmbiguity(ambiguity float64) float64 { return math.Log(ambiguity + ambiguityOffset) }

func (t Trial) logSpread(k int) float64 { return math.Log(t.Spread[k] + 1e-30) }

// loss is log(ambiguity + ambiguityOffset) + spreadWeight·log(spread). It is low for stable and tight clusters.
func (t Trial) loss(k int) float64 {
	return logAmbiguity(t.Ambiguity[k]) + float64(spreadWeight*t.logSpread(k))
}

// zScores returns, for each trial, z(log ambiguity) + (1 − ambiguity)·z(log spread), where z is leaveOneOutZ.
// Ambiguity alone has little power, since references with few items or one long axis are stable too.
func zScores(trials []Trial, k int) []float64 {
	// Floors on the deviations keep a trifle from counting where references hardly vary.
	stabler := leaveOneOutZ(trials, 0.1, func(t Trial) float64 { return logAmbiguity(t.Ambiguity[k]) })
	tighter := leaveOneOutZ(trials, 0.01, func(t Trial) float64 { return t.logSpread(k) })
	for i, trial := range trials {
		stabler[i] += float64((1 - trial.Ambiguity[k]) * tighter[i])
	}
	return stabler
}

// leaveOneOutZ returns, for each trial, (the others' mean − its own measure) / the others' standard deviation.
func leaveOneOutZ(trials []Trial, minDeviation float64, measure func(Trial) float64) []float64 {
	values, under := make([]float64, len(trials)), make([]float64, len(trials))
	for i, trial := range trials {
		values[i] = measure(trial)
	}
	for i, value := range values {
		mean, deviation := matrix.MeanAndDeviation(slices.Concat(values[:i], values[i+1:]))
		under[i] = (mean - value) / max(deviation, minDeviation)
	}
	return under
}

// Judge chooses the k with the highest score, for so many items. The first
// trial is the data's, and there is at least one more.
func Judge(trials []Trial, ks []int, items int) Verdict {
	v := Verdict{Scores: make([]float64, len(ks)), PValues: make([]float64, len(ks))}
	// Without clusters, each trial's best z-score at any k is a draw from one distribution.
	own, bests := make([]float64, len(ks)), slices.Repeat([]float64{math.Inf(-1)}, len(trials))
	for k, clusters := range ks {
		v.Scores[k] = -float64(smallClusterPenalty*clusters)/float64(items) - fewClustersPenalty/float64(clusters)
		all := zScores(trials, k)
		for i, z := range all {
			bests[i] = max(bests[i], z)
		}
		own[k] = all[0]
		for _, reference := range trials[1:] {
			v.Scores[k] += (reference.loss(k) - trials[0].loss(k)) / float64(len(trials)-1)
		}
	}
	references := slices.Sorted(slices.Values(bests[1:]))
	for k, z := range own {
		v.PValues[k] = max(pValue(z, references), minP)
	}
	v.Best, v.Rivals = highest(v.Scores)
	return v
}

// JudgeAlone chooses the least ambiguous k, the highest on a tie, given no references.
func JudgeAlone(ambiguities []float64) (v Verdict) {
	clarity := make([]float64, len(ambiguities))
	for k, ambiguity := range ambiguities {
		clarity[k] = -logAmbiguity(ambiguity)
	}
	v.Best, v.Rivals = highest(clarity)
	return v
}

// AmongCopies corrects a verdict on data that is mostly copies. Every draw then holds
// the same distinct items, so chance lumps within a cluster are as stable as the cluster.
// A lower k that is quite stable and leaves little spread wins if the spread falls more steeply at it.
func (v Verdict) AmongCopies(ks []int, ambiguities, spreads []float64) Verdict {
	const quiteStable, littleSpread, noSpread = 0.01, 0.05, 0.01
	fall := func(place int) float64 {
		if place == 0 { // the mean fall since k = 1, whose spread is 1
			return -math.Log(spreads[0]+noSpread) / float64(ks[0]-1)
		}
		return math.Log((spreads[place-1] + noSpread) / (spreads[place] + noSpread))
	}
	for place := v.Best - 1; place >= 0; place-- {
		significant := v.PValues == nil || v.PValues[place] <= Level
		if significant && ambiguities[place] <= quiteStable && spreads[place] <= littleSpread && fall(place) > fall(v.Best) {
			v.Best, v.Rivals = place, nil
		}
	}
	return v
}

// highest returns the last place of the highest value, and the other places near it.
func highest(values []float64) (best int, rivals []int) {
	best, top := -1, slices.Max(values)
	for place, value := range slices.Backward(values) {
		switch {
		case value == top && best < 0:
			best = place
		case top-value < nearTie:
			rivals = append(rivals, place)
		}
	}
	slices.Reverse(rivals)
	return best, rivals
}

// pValue is the share of trials, this one included, whose z-score is at least as
// large. Past the best reference it follows an exponential tail, fitted to the m
// best and widened for the fit's own error: (m+1)/(n+1) · (1 + x/Σxᵢ)^−m.
func pValue(z float64, ascending []float64) float64 {
	n := len(ascending)
	below, _ := slices.BinarySearch(ascending, z)
	counted := float64(n-below+1) / float64(n+1)
	if below < n {
		return counted
	}
	m := min(tailReferences, n-1)
	threshold := ascending[n-m-1]
	excess := max(matrix.Sum(ascending[n-m:])-float64(float64(m)*threshold), 0.05)
	tail := float64(m+1) / float64(n+1)
	for range m {
		tail /= 1 + (z-threshold)/excess
	}
	return min(counted, tail)
}
