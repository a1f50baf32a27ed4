package job

import (
	"cmp"

	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/method/resample"
	"github.com/concord/concord/internal/method/stability"
	nodev1 "github.com/concord/concord/proto/concord/node/v1"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

const (
	defaultStabilityRuns = 100
	defaultNulls         = 25
	defaultHighestK      = 10
	stabilitySteps       = 20

	// fewestNulls is the fewest references that a tail can be fitted to well enough to reach the level.
	fewestNulls = 5

	mostStabilityK    = 200
	mostNulls         = 500
	mostStabilityRows = 2_000_000
	// mostStabilityLabels bounds items × runs × values of k.
	mostStabilityLabels = 2e9
	// mostPairedItems is the most items that K-means runs draw from, and whose every pair is written.
	mostPairedItems = 5_000
	// mostTextMatrixItems is the most items whose matrices are worth writing as text.
	mostTextMatrixItems = 500
)

func stabilityResampling(o *concordv1.StabilityOptions) resampling {
	return resamplingOf(o.GetResampling(), resample.Subsample, unsampledSkip)
}

func stabilityRuns(o *concordv1.StabilityOptions) int {
	return cmp.Or(int(o.GetRuns()), defaultStabilityRuns)
}

func stabilityNulls(o *concordv1.StabilityOptions) int {
	if o.Nulls == nil {
		return defaultNulls
	}
	return int(o.GetNulls())
}

func checkStability(work *nodev1.Work) error {
	o := work.GetSpec().GetStability()
	if k := o.GetK(); k != nil && (k.GetLow() < 1 || k.GetLow() > k.GetHigh() || k.GetHigh() < 2) {
		return fault.Invalidf("k is %d:%d, but must be LO:HI with 1 ≤ LO ≤ HI and HI at least 2", k.GetLow(), k.GetHigh())
	}
	return cmp.Or(
		checkPreparation(work), stabilityResampling(o).check(), baseOf(o).check(work, max(2, int(o.GetK().GetHigh()))), checkEvidence(o),
		checkCount("k", o.GetK().GetHigh(), mostStabilityK), checkCount("runs", o.GetRuns(), mostRuns), checkCount("nulls", o.GetNulls(), mostNulls),
	)
}

// checkEvidence refuses options under which the answer would not depend on stability.
func checkEvidence(o *concordv1.StabilityOptions) error {
	switch r, nulls := stabilityResampling(o), stabilityNulls(o); {
	case nulls > 0 && nulls < fewestNulls:
		return fault.Invalidf("nulls is %d, but a test at %g%% needs at least %d references; 0 turns the test off", nulls, 100*stability.Level, fewestNulls)
	case stabilityRuns(o) == 1:
		return fault.Invalidf("runs is 1, but stability compares runs and needs at least 2")
	default:
		return r.checkVaried(r.featureFraction < 1)
	}
}

// checkVaried refuses runs that would all draw the same.
func (r resampling) checkVaried(featuresVary bool) error {
	if r.scheme != resample.Bootstrap && r.fraction == 1 && !featuresVary {
		return fault.Invalidf("every run would see the same data, which says nothing of stability; draw a share of the items (--resample subsample, --fraction) or of the features (--feature-fraction)")
	}
	return nil
}

// stabilityRange returns the values of k for so many items, of which some are
// distinct, or refuses what cannot be done with them.
func stabilityRange(o *concordv1.StabilityOptions, items, distinct int) ([]int, error) {
	r := stabilityResampling(o)
	drawn := resample.Size(items, r.fraction)
	low, high := 2, max(2, min(defaultHighestK, drawn/2, distinct))
	if o.GetK() != nil {
		low, high = max(2, int(o.GetK().GetLow())), int(o.GetK().GetHigh())
	}
	switch labels := float64(items) * float64(stabilityRuns(o)) * float64(high-low+1); {
	case high > drawn:
		return nil, fault.Invalidf("k = %d exceeds the %d items of a %s (%g of %d); lower -k or raise --fraction", high, drawn, r.scheme, r.fraction, items)
	case items > mostStabilityRows:
		return nil, fault.TooLargef("%d items are over stability's limit of %d; 'concord cluster' chooses k for any number", items, mostStabilityRows)
	case labels > mostStabilityLabels:
		return nil, fault.TooLargef("%d runs on %d items for %d values of k would make %.0f billion labels, and the limit is %.0f; lower --runs or narrow -k",
			stabilityRuns(o), items, high-low+1, 1e-9*labels, 1e-9*mostStabilityLabels)
	}
	var ks []int
	for k := low; k <= high; k++ {
		ks = append(ks, k)
	}
	return ks, nil
}

func studyOf(spec *concordv1.JobSpec, ks []int) (stability.Study, error) {
	r := stabilityResampling(spec.GetStability())
	algorithm, err := baseOf(spec.GetStability()).algorithm(stabilitySteps)
	study := stability.Study{
		Algorithm: algorithm, Ks: ks, Scheme: r.scheme, Fraction: r.fraction, FeatureFraction: r.featureFraction,
		Assign: r.unsampled == unsampledAssign, Pairwise: r.unsampled == unsampledSkip, Seed: spec.GetSeed(),
	}
	if !baseOf(spec.GetStability()).byPairs() {
		study.MostItems = mostPairedItems
	}
	return study, err
}
