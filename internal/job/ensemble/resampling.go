package ensemble

import (
	"cmp"
	"math/rand/v2"

	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/job/plan"
	"github.com/concord/concord/internal/method/resample"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

// What becomes of the items that a run did not draw.
const (
	UnsampledAssign = "assign"
	UnsampledSkip   = "skip"
	unsampledZero   = "zero"
)

// Resampling is the Resampling message with its defaults filled in.
type Resampling struct {
	Scheme          resample.Scheme
	Fraction        float64
	FeatureFraction float64
	Unsampled       string
}

// ResamplingOf takes the job kind's defaults for the scheme and the rule.
func ResamplingOf(m *concordv1.Resampling, scheme resample.Scheme, unsampled string) Resampling {
	r := Resampling{cmp.Or(resample.Scheme(m.GetResample()), scheme), 1, 1, cmp.Or(m.GetUnsampled(), unsampled)}
	if r.Scheme == resample.Subsample {
		r.Fraction = 0.8
	}
	if m != nil && m.Fraction != nil {
		r.Fraction = m.GetFraction()
	}
	if m != nil && m.FeatureFraction != nil {
		r.FeatureFraction = m.GetFeatureFraction()
	}
	return r
}

// Check refuses options that are unknown or out of range.
func (r Resampling) Check() error {
	if err := cmp.Or(
		plan.CheckChoice("resample", r.Scheme, resample.Bootstrap, resample.Subsample, resample.None),
		plan.CheckChoice("unsampled", r.Unsampled, UnsampledAssign, UnsampledSkip, unsampledZero),
		plan.CheckShare("fraction", r.Fraction),
		plan.CheckShare("feature-fraction", r.FeatureFraction),
	); err != nil {
		return err
	}
	if r.Scheme == resample.None && r.Fraction != 1 {
		return fault.Invalidf("fraction is %g, but resample none takes every item", r.Fraction)
	}
	return nil
}

// Draw returns a run's items, and its features or nil for all.
func (r Resampling) Draw(population *resample.Population, features int, source *rand.Rand) (resample.Draw, []int32) {
	return population.Draw(r.Scheme, r.Fraction, source), resample.Features(features, r.FeatureFraction, source)
}

// CheckVaried refuses runs that would all draw the same.
func (r Resampling) CheckVaried(featuresVary bool) error {
	if r.Scheme != resample.Bootstrap && r.Fraction == 1 && !featuresVary {
		return fault.Invalidf("every run would see the same data, which says nothing of stability; draw a share of the items (--resample subsample, --fraction) or of the features (--feature-fraction)")
	}
	return nil
}
