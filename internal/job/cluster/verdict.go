package cluster

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/concord/concord/internal/method/choose"
)

const (
	// lowAgreement is where the result depends on the seed enough to say so.
	lowAgreement = 0.8
	// nearlySignificant is the p-value under which a verdict of no structure is doubtful.
	nearlySignificant = 0.05
	// tooFewToTest distinct items show no valley but a wide gap.
	tooFewToTest = 12
)

// describeFit puts the last consensus into the summary, with its reasons and doubts.
func (c *clusterPlan) describeFit() {
	s := c.summary
	proto.Merge(s, c.fitted.Found)
	s.Approximate = !c.fitted.Exact || c.prepared.Points < c.prepared.Distinct
	c.explainCount()
	if c.fitted.Succession != nil {
		c.describeSuccession()
	}
	if !c.keptPrevious() {
		c.explainMethod()
	}
	if c.fitted.Blind {
		c.warnf("the runs tell fewer than %d groups apart, so some of these clusters are arbitrary; raise --base-k or --fraction", c.fitted.K)
	}
	if s.Agreement != nil && s.GetAgreement() < lowAgreement {
		c.warnf("agreement is low after %d runs: two halves of them give clusters with an ARI of %.2f, so another seed may give other clusters", s.GetRuns(), s.GetAgreement())
	}
}

func (c *clusterPlan) keptPrevious() bool {
	return c.fitted.Succession != nil && c.fitted.Succession.Kept
}

// explainCount says what the test found, and how k was chosen.
func (c *clusterPlan) explainCount() {
	s, choice := c.summary, c.fitted.Choice
	structureless, few := s.GetStructure() == choose.None, c.prepared.Distinct <= tooFewToTest
	switch asked := c.options.GetK(); {
	case c.prepared.Distinct == 1:
		c.reasonf("found no clusters: there is only one distinct item")
	case asked == 0 && c.keptPrevious():
		c.reasonf("kept the previous clusters wherever the data has not changed, which gives k = %d; without --previous, k would be %d", c.fitted.K, choice.K)
	case asked == 0 && c.fitted.K == 1 && few:
		c.reasonf("found no clusters: %d distinct items are too few to tell, unless a wide gap parts groups of them; -k N divides them all the same", c.prepared.Distinct)
	case asked > 1 && structureless && few:
		c.reasonf("%d distinct items are too few to tell these clusters from noise", c.prepared.Distinct)
	case asked == 0 && structureless:
		c.reasonf("found no clusters: the data has no more structure than one-peaked data of the same shape (p = %.2g), so any levels are only slices of one cloud; -k N divides it all the same", s.GetPValue())
	case asked == 0 && c.fitted.K == 1 && c.options.GetMinSize() > 0:
		c.reasonf("found no two clusters of at least %d items; lower --min-size", c.options.GetMinSize())
	case asked == 0 && c.fitted.K == 1:
		c.reasonf("found no clusters: no clear valley divides the data; -k N divides it all the same")
	case choice.Divided:
		c.reasonf("chose k = %d: it divided those small groups between valleys whose parts lie as far apart as other clusters do", c.fitted.K)
	case asked == 0 && s.GetMethod() != choose.Communities && c.fitted.K == choice.Valleys:
		c.reasonf("chose k = %d: that many groups have valleys between them%s", c.fitted.K, c.runnersUp())
	case asked == 0:
		c.reasonf("chose k = %d: of the levels, it is the most compact and the most like the communities of neighbours%s", c.fitted.K, c.runnersUp())
	case asked > 1 && structureless:
		c.warnf("these %d clusters are no better than noise would give: the data has no more structure than one-peaked data of the same shape (p = %.2g), so they may be slices of one cloud", asked, s.GetPValue())
	}
	if structureless && c.prepared.Distinct > 1 {
		c.warnf("%s", c.prepared.WhatToTry())
	}
	if choice.Valleys > 1 && choice.Valleys != c.fitted.K {
		c.reasonf("valleys alone would give %d groups", choice.Valleys)
	}
	if structureless && s.GetPValue() < nearlySignificant {
		c.warnf("the test for structure came close: p is %.2g, and under %g would count, so the levels may hold real groups", s.GetPValue(), choose.Significance)
	}
	if s.GetStructure() == choose.Overlapping {
		c.reasonf("the clusters overlap: the data is lumpier than one-peaked data of the same shape (p = %.2g), but no clear gap parts them, so items on a border could go either way", s.GetPValue())
	}
}

func (c *clusterPlan) explainMethod() {
	candidates := c.summary.GetCandidates()
	if len(candidates) < 2 || c.fitted.K == 1 || c.summary.GetMethod() == choose.Communities {
		return
	}
	best, why := candidates[0], fmt.Sprintf("it scored best of %d candidates", len(candidates))
	if best.GetMethod() == choose.Mixture && c.options.GetMethod() != choose.Mixture {
		why = "among many separate groups, it keeps the large ones whole"
	}
	c.reasonf("chose the method %s, on the runs with %d to %d clusters: %s", best.GetMethod(), best.GetBaseK().GetLow(), best.GetBaseK().GetHigh(), why)
}

func (c *clusterPlan) describeSizes(sizes []int32) {
	k := len(slices.DeleteFunc(slices.Clone(sizes), func(size int32) bool { return size == 0 }))
	c.summary.K, c.summary.Sizes = int32(k), sizes
	if asked := int(c.options.GetK()); k < asked {
		c.warnf("%s ended with %d clusters, fewer than the %d asked for", c.summary.GetMethod(), k, asked)
	}
}

func (c *clusterPlan) runnersUp() string {
	const maxOthers = 2
	var others []string
	for _, candidate := range c.summary.GetKCandidates()[1:] {
		if len(others) < maxOthers {
			others = append(others, strconv.Itoa(int(candidate.GetK())))
		}
	}
	if len(others) == 0 {
		return ""
	}
	return "; next best: " + strings.Join(others, ", ")
}

func (c *clusterPlan) reasonf(format string, args ...any) {
	c.summary.Reasons = append(c.summary.Reasons, fmt.Sprintf(format, args...))
}
