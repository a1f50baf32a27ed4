package job

import (
	"fmt"
	"strconv"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/concord/concord/internal/choose"
)

const (
	// lowAgreement is where the result depends on the seed enough to say so.
	lowAgreement = 0.8
	// tooFewToTest distinct items show no valley but a wide gap.
	tooFewToTest = 12
)

// describeFit puts the last consensus into the summary, with its reasons and doubts.
func (c *clusterPlan) describeFit() {
	s := c.summary
	proto.Merge(s, c.fitted.Found)
	s.Approximate = !c.fitted.Exact || c.prepared.Points < c.prepared.Distinct
	structureless, few := s.GetPValue() >= choose.Level, c.prepared.Distinct <= tooFewToTest
	switch asked := c.options.GetK(); {
	case c.prepared.Distinct == 1:
		c.reasonf("found no clusters: there is only one distinct item")
	case asked == 0 && c.fitted.K == 1 && few:
		c.reasonf("found no clusters: %d distinct items are too few to tell, unless a wide gap parts groups of them; -k N divides them all the same", c.prepared.Distinct)
	case asked > 1 && structureless && few:
		c.reasonf("%d distinct items are too few to tell these clusters from noise", c.prepared.Distinct)
	case asked == 0 && structureless:
		c.reasonf("found no clusters: no part of the data is set off from the rest more than in structureless data (p = %.2g); -k N divides it all the same", s.GetPValue())
	case asked == 0 && c.fitted.K == 1:
		c.reasonf("found no clusters: no clear valley divides the data; -k N divides it all the same")
	case asked == 0:
		c.reasonf("chose k = %d: that many groups have clear valleys between them%s", c.fitted.K, c.runnersUp())
	case asked > 1 && structureless:
		c.warnf("these %d clusters are no better than noise would give: no valley parts them more than in structureless data (p = %.2g), so they may be slices of one cloud", asked, s.GetPValue())
	case len(s.GetKCandidates()) > 0 && s.GetKCandidates()[0].GetK() != asked && s.GetKCandidates()[0].GetK() > 1:
		c.reasonf("%d groups have clear valleys between them", s.GetKCandidates()[0].GetK())
	}
	if candidates := s.GetCandidates(); len(candidates) > 1 && c.fitted.K > 1 {
		best := candidates[0]
		why := fmt.Sprintf("it scored best of %d candidates", len(candidates))
		if best.GetMethod() == choose.Mixture && c.options.GetMethod() != choose.Mixture {
			why = "among many separate groups, it keeps the large ones whole"
		}
		c.reasonf("chose %s linkage of the runs with %d to %d clusters: %s", best.GetMethod(), best.GetBaseK().GetLow(), best.GetBaseK().GetHigh(), why)
	}
	if c.fitted.Blind {
		c.warnf("the runs tell fewer than %d groups apart, so some of these clusters are arbitrary; raise --base-k or --fraction", c.fitted.K)
	}
	if s.Agreement != nil && s.GetAgreement() < lowAgreement {
		c.warnf("agreement is low after %d runs: two halves of them give clusters with an ARI of %.2f, so another seed may give other clusters", s.GetRuns(), s.GetAgreement())
	}
}

func (c *clusterPlan) describeSizes(sizes []int32) {
	c.summary.K, c.summary.Sizes = int32(len(sizes)), sizes
	if asked := int(c.options.GetK()); len(sizes) < asked {
		c.warnf("%s ended with %d clusters, fewer than the %d asked for", c.summary.GetMethod(), len(sizes), asked)
	}
}

func (c *clusterPlan) runnersUp() string {
	const most = 2
	var others []string
	for _, candidate := range c.summary.GetKCandidates()[1:] {
		if len(others) < most {
			others = append(others, strconv.Itoa(int(candidate.GetK())))
		}
	}
	return "; next best: " + strings.Join(others, ", ")
}

func (c *clusterPlan) reasonf(format string, args ...any) {
	c.summary.Reasons = append(c.summary.Reasons, fmt.Sprintf(format, args...))
}
