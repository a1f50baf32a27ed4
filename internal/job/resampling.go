package job

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/method/resample"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

// What becomes of the items that a run did not draw.
const (
	unsampledAssign = "assign"
	unsampledSkip   = "skip"
	unsampledZero   = "zero"
)

// resampling is the Resampling message with its defaults filled in.
type resampling struct {
	scheme          resample.Scheme
	fraction        float64
	featureFraction float64
	unsampled       string
}

// resamplingOf takes the job kind's defaults for the scheme and the rule.
func resamplingOf(m *concordv1.Resampling, scheme resample.Scheme, unsampled string) resampling {
	r := resampling{cmp.Or(resample.Scheme(m.GetResample()), scheme), 1, 1, cmp.Or(m.GetUnsampled(), unsampled)}
	if r.scheme == resample.Subsample {
		r.fraction = 0.8
	}
	if m != nil && m.Fraction != nil {
		r.fraction = m.GetFraction()
	}
	if m != nil && m.FeatureFraction != nil {
		r.featureFraction = m.GetFeatureFraction()
	}
	return r
}

func (r resampling) check() error {
	if err := cmp.Or(
		checkChoice("resample", r.scheme, resample.Bootstrap, resample.Subsample, resample.None),
		checkChoice("unsampled", r.unsampled, unsampledAssign, unsampledSkip, unsampledZero),
		checkShare("fraction", r.fraction),
		checkShare("feature-fraction", r.featureFraction),
	); err != nil {
		return err
	}
	if r.scheme == resample.None && r.fraction != 1 {
		return fault.Invalidf("fraction is %g, but resample none takes every item", r.fraction)
	}
	return nil
}

// draw returns a run's items, and its features or nil for all.
func (r resampling) draw(population *resample.Population, features int, source *rand.Rand) (resample.Draw, []int32) {
	return population.Draw(r.scheme, r.fraction, source), resample.Features(features, r.featureFraction, source)
}

// population returns how many items a draw chooses among. Of a sample, each point is one.
func (n prepareNote) population() int {
	if n.Points < n.Distinct {
		return n.Points
	}
	return n.Usable
}

func checkChoice[T ~string](option string, value T, allowed ...T) error {
	if slices.Contains(allowed, value) {
		return nil
	}
	names := make([]string, len(allowed))
	for i, name := range allowed {
		names[i] = string(name)
	}
	return fault.Invalidf("%s %q is not one of %s", option, value, strings.Join(names, ", "))
}

func checkShare(option string, value float64) error {
	if value > 0 && value <= 1 {
		return nil
	}
	return fault.Invalidf("%s is %g, but must be above 0 and at most 1", option, value)
}

// checkCount allows 0, which leaves the choice to the job.
func checkCount(option string, value int32, most int) error {
	if value < 0 {
		return fault.Invalidf("%s is %d, but cannot be negative", option, value)
	}
	if int(value) > most {
		return fault.TooLargef("%s is %d, but the limit is %d", option, value, most)
	}
	return nil
}
