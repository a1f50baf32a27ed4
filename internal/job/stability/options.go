package stability

import (
	"cmp"

	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/job/ensemble"
	"github.com/concord/concord/internal/job/input"
	"github.com/concord/concord/internal/job/plan"
	"github.com/concord/concord/internal/method/resample"
	"github.com/concord/concord/internal/method/stability"
	"github.com/concord/concord/internal/num/hierarchy"
	nodev1 "github.com/concord/concord/proto/concord/node/v1"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

const (
	defaultStabilityRuns = 100
	defaultNulls         = 25
	defaultHighestK      = 10
	stabilitySteps       = 20

	// minNulls is the fewest references that a tail can be fitted to well enough to reach the level.
	minNulls = 5

	maxStabilityK    = 200
	maxStabilityRows = 2_000_000
	// maxStabilityLabels bounds items × runs × values of k.
	maxStabilityLabels = 2e9
	// maxPairedItems is the most items that K-means runs draw from, and whose every pair is written.
	maxPairedItems = 5_000
	// maxTextMatrixItems is the most items whose matrices are worth writing as text.
	maxTextMatrixItems = 500
)

func resamplingOf(o *concordv1.StabilityOptions) ensemble.Resampling {
	return ensemble.ResamplingOf(o.GetResampling(), resample.Subsample, ensemble.UnsampledSkip)
}

func runsOf(o *concordv1.StabilityOptions) int {
	return cmp.Or(int(o.GetRuns()), defaultStabilityRuns)
}

func nullsOf(o *concordv1.StabilityOptions) int {
	if o.Nulls == nil {
		return defaultNulls
	}
	return int(o.GetNulls())
}

func finalLinkageOf(o *concordv1.StabilityOptions) (*hierarchy.Method, error) {
	return hierarchy.MethodNamed(cmp.Or(o.GetFinalLinkage(), hierarchy.Average.Name))
}

func checkStability(work *nodev1.Work) error {
	o := work.GetSpec().GetStability()
	if k := o.GetK(); k != nil && (k.GetLow() < 1 || k.GetLow() > k.GetHigh() || k.GetHigh() < 2) {
		return fault.Invalidf("k is %d:%d, but must be LO:HI with 1 ≤ LO ≤ HI and HI at least 2", k.GetLow(), k.GetHigh())
	}
	_, unknown := finalLinkageOf(o)
	return cmp.Or(
		unknown, checkOdds(work), input.CheckPreparation(work), resamplingOf(o).Check(), ensemble.BaseOf(o).Check(work, max(2, int(o.GetK().GetHigh()))), checkEvidence(o),
		plan.CheckCount("k", o.GetK().GetHigh(), maxStabilityK), plan.CheckCount("runs", o.GetRuns(), ensemble.MaxRuns), plan.CheckCount("nulls", o.GetNulls(), ensemble.MaxNulls),
	)
}

// checkEvidence refuses options under which the answer would not depend on stability.
func checkEvidence(o *concordv1.StabilityOptions) error {
	switch r, nulls := resamplingOf(o), nullsOf(o); {
	case nulls > 0 && nulls < minNulls:
		return fault.Invalidf("nulls is %d, but a test at %g%% needs at least %d references; 0 turns the test off", nulls, 100*stability.Level, minNulls)
	case runsOf(o) == 1:
		return fault.Invalidf("runs is 1, but stability compares runs and needs at least 2")
	default:
		return r.CheckVaried(r.FeatureFraction < 1)
	}
}

// rangeOf returns the values of k for so many items, of which some are
// distinct, or refuses what cannot be done with them.
func rangeOf(o *concordv1.StabilityOptions, items, distinct int) ([]int, error) {
	r := resamplingOf(o)
	drawn := resample.Size(items, r.Fraction)
	low, high := 2, max(2, min(defaultHighestK, drawn/2, distinct))
	if o.GetK() != nil {
		low, high = max(2, int(o.GetK().GetLow())), int(o.GetK().GetHigh())
	}
	switch labels := float64(items) * float64(runsOf(o)) * float64(high-low+1); {
	case high > drawn:
		return nil, fault.Invalidf("k = %d exceeds the %d items of a %s (%g of %d); lower -k or raise --fraction", high, drawn, r.Scheme, r.Fraction, items)
	case items > maxStabilityRows:
		return nil, fault.TooLargef("%d items are over stability's limit of %d; 'concord cluster' chooses k for any number", items, maxStabilityRows)
	case labels > maxStabilityLabels:
		return nil, fault.TooLargef("%d runs on %d items for %d values of k would make %.0f billion labels, and the limit is %.0f; lower --runs or narrow -k",
			runsOf(o), items, high-low+1, 1e-9*labels, 1e-9*maxStabilityLabels)
	}
	var ks []int
	for k := low; k <= high; k++ {
		ks = append(ks, k)
	}
	return ks, nil
}

func studyOf(spec *concordv1.JobSpec, ks []int) (stability.Study, error) {
	r := resamplingOf(spec.GetStability())
	algorithm, err := ensemble.BaseOf(spec.GetStability()).Algorithm(stabilitySteps)
	study := stability.Study{
		Algorithm: algorithm, Ks: ks, Scheme: r.Scheme, Fraction: r.Fraction, FeatureFraction: r.FeatureFraction,
		Assign: r.Unsampled == ensemble.UnsampledAssign, Pairwise: r.Unsampled == ensemble.UnsampledSkip, Seed: spec.GetSeed(),
	}
	if !ensemble.BaseOf(spec.GetStability()).Distances {
		study.MaxItems = maxPairedItems
	}
	study.FinalLinkage, _ = finalLinkageOf(spec.GetStability()) // checked
	return study, err
}
