package stability

import (
	"fmt"
	"slices"

	"github.com/concord/concord/internal/job/ensemble"
	"github.com/concord/concord/internal/method/choose"
	"github.com/concord/concord/internal/method/stability"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

// summarize chooses k and fills in the summary.
func (s *stabilityPlan) summarize() {
	b := ensemble.BaseOf(s.options)
	s.summary = &concordv1.StabilitySummary{
		Items: int32(s.space.Items), Features: int32(s.space.Features), K: 1, Sizes: []int32{int32(s.space.Usable)},
		Runs: int32(runsOf(s.options)), Nulls: int32(nullsOf(s.options)), Base: b.Name,
		Approximate: s.fitted().Points < s.space.Points, PairsNeverTogether: s.analyses[0].Never, Preparation: s.space.Summary(),
	}
	if s.space.Features > 0 {
		s.summary.Metric = b.Metric.Canonical()
	}
	var areas, ambiguities []float64
	for _, a := range s.analyses {
		areas, ambiguities = append(areas, a.Area), append(ambiguities, a.Ambiguity)
	}
	verdict := stability.JudgeAlone(ambiguities)
	if len(s.trials) > 1 {
		verdict = stability.Judge(s.trials, s.study.Ks, s.space.Usable)
		s.summary.Structure, s.summary.PValue = s.structure.Grade, &s.structure.PValue
	}
	if s.mostlyCopies() {
		verdict = verdict.AmongCopies(s.study.Ks, ambiguities, s.trials[0].Spread)
	}
	for i, delta := range stability.Deltas(areas) {
		s.summary.ByK = append(s.summary.ByK, s.describeK(i, delta, verdict))
	}
	if s.summary.GetStructure() != choose.None {
		s.summary.K, s.summary.Sizes = int32(s.study.Ks[verdict.Best]), s.analyses[verdict.Best].Sizes
	}
	s.warn(verdict)
}

func (s *stabilityPlan) describeK(i int, delta float64, verdict stability.Verdict) *concordv1.StabilityOfK {
	a := s.analyses[i]
	described := &concordv1.StabilityOfK{K: int32(s.study.Ks[i]), Pac: a.PAC(), Area: a.Area, Delta: delta, Cdf: a.CDF}
	for c, size := range a.Sizes {
		cluster := &concordv1.ClusterConsensus{Size: size}
		if size > 1 {
			cluster.Consensus = &a.Consensus[c]
		}
		described.Clusters = append(described.Clusters, cluster)
	}
	if len(s.trials) > 1 {
		described.Score, described.PValue = &verdict.Scores[i], &verdict.PValues[i]
		for _, reference := range s.trials[1:] {
			described.ReferencePac = append(described.ReferencePac, reference.PAC[i])
		}
	}
	return described
}

func (s *stabilityPlan) warn(verdict stability.Verdict) {
	warnIf := func(doubt bool, format string, args ...any) {
		if doubt {
			s.summary.Warnings = append(s.summary.Warnings, fmt.Sprintf(format, args...))
		}
	}
	k, ks := int(s.summary.GetK()), s.study.Ks
	var rivals []int
	for _, place := range verdict.Rivals {
		rivals = append(rivals, ks[place])
	}
	tiny := len(slices.DeleteFunc(slices.Clone(s.summary.GetSizes()), func(size int32) bool { return size > 2 }))
	warnIf(k == 1, "found no clusters: the data has no more structure than one-peaked data of the same shape (p = %.2g); the labels for each k divide it all the same", s.summary.GetPValue())
	warnIf(k == 1, "%s", s.space.WhatToTry())
	warnIf(k == s.highestK() && len(ks) > 1 && k < s.space.Distinct, "k = %d is the top of the range, so a higher k may be better", k)
	warnIf(k > 1 && s.analyses[verdict.Best].Ambiguity > 0.5, "even at k = %d the runs often disagree, so the data may not fall into distinct groups", k)
	warnIf(k > 1 && len(rivals) > 0, "k = %d is in a near tie with %v", k, rivals)
	warnIf(k > 1 && tiny > 0, "clusters of only one or two items, which may be outliers: %d of the %d", tiny, k)
	warnIf(s.summary.GetPairsNeverTogether() > 0, "pairs that were never drawn together, and have consensus 0: %.0f; raise --runs or --fraction", s.summary.GetPairsNeverTogether())
	warnIf(s.options.GetMatrices() && s.space.Items > maxPairedItems, "the consensus matrices are left out, as there are over %d items", maxPairedItems)
}
