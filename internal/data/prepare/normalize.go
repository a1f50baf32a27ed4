package prepare

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/concord/concord/internal/data/dataset"
)

// startNormalization gives the recipe as much of the normalisation as decides which rows are usable.
func (f *fitter) startNormalization() {
	f.recipe.Depth, f.recipe.TermWeights = 0, nil
	switch f.normalization { // the sample will give the true values
	case dataset.Counts:
		f.recipe.Depth = 1
	case Terms:
		f.recipe.LogUnit, f.recipe.TermWeights = 1, slices.Repeat([]float64{1}, len(f.recipe.Numbers))
	}
}

// fitNormalization finds the steps that take a row as a whole, and the features that go on.
func (f *fitter) fitNormalization(ctx context.Context, s sample) (err error) {
	if len(f.recipe.Numbers) == 0 {
		return nil
	}
	keep := 0
	switch f.normalization {
	case dataset.Counts:
		f.fitCounts(s)
		f.fitShares(s)
		keep = variableGenes
	case Log:
		f.recipe.LogUnit = cmp.Or(f.summary.positive(0.5), 1)
		f.reportKind("intensities")
		f.report.stepf("took log(1 + x / %.3g), which is the median", f.recipe.LogUnit)
		keep = variableFeatures
	case Terms:
		f.fitTerms(s)
		f.fitShares(s)
		keep = variableFeatures
	default:
		if f.options.PCA == Auto && len(s.rows) > fewItems && f.summary.zeros > 0.95 {
			keep = variableFeatures
		}
	}
	if f.options.PCA == Auto && len(s.rows) <= fewItems {
		keep = variableGenes
	}
	if f.options.PCA == Off {
		keep = 0
	}
	keep = cmp.Or(f.options.TopVariable, keep)
	if keep > 0 && keep < len(f.recipe.Numbers) {
		f.recipe.Kept, err = topVariable(ctx, f.binding, s, keep)
		f.report.stepf("kept the %d most variable of %d features; --top-variable keeps more", keep, len(f.recipe.Numbers))
	}
	return err
}

func (f *fitter) reportKind(kind string) {
	if f.options.Normalize == Auto {
		f.report.stepf("took the values for %s; --normalize none leaves them alone", kind)
	}
}

// fitCounts finds the total that rows are scaled to: the median total, which --normalize auto bounds by maxDepth and
// minMedianCount.
func (f *fitter) fitCounts(s sample) {
	median := medianDepth(f.binding, s)
	total := median
	if f.options.Normalize == Auto {
		total = maxDepth
		if f.summary.whole { // TPM and the like have lost their unit
			total = min(median, maxDepth)
		}
		total = max(total, median*minMedianCount/cmp.Or(f.summary.positive(0.5), 1))
	}
	f.recipe.Depth = total
	f.reportKind("counts")
	f.report.stepf("scaled each item's counts to a total of %.6g, and took log(1 + x)", total)
}

// fitTerms finds each term's smoothed inverse document frequency, log((N + 1) / (n + 1)), where n of N documents have
// it.
func (f *fitter) fitTerms(s sample) {
	total, having := 0.0, make([]float64, len(f.recipe.Numbers))
	var entries []entry
	for i, r := range s.rows {
		total += s.weights[i]
		entries = f.binding.readEntries(entries[:0], r)
		for _, e := range entries {
			having[e.column] += s.weights[i]
		}
	}
	one := total / float64(len(s.rows))
	for j := range having {
		having[j] = math.Log((total + one) / (having[j] + one))
	}
	f.recipe.LogUnit, f.recipe.TermWeights = cmp.Or(f.summary.positive(0.5), 1), having
	f.reportKind("term frequencies")
	f.report.stepf("damped the frequencies, weighted rare terms up (TF-IDF) and gave each row unit length")
}

// normalises reports whether the recipe has a step that takes a row as a whole.
func (r *Recipe) normalises() bool { return r.countsOnly() || r.LogUnit > 0 }

// countsOnly reports whether a row must have a positive value, and no negative one.
func (r *Recipe) countsOnly() bool { return r.Depth > 0 || r.TermWeights != nil }

// normalised returns the entries of a row that the recipe keeps, normalised and
// numbered among those kept. They last until the next call.
func (s *rowChecker) normalised(r rowRef) []entry {
	recipe := s.recipe
	s.entries = s.readEntries(s.entries[:0], r)
	switch {
	case recipe.Depth > 0:
		factor := recipe.Depth / depth(s.entries)
		return logTransform(s.keep(s.entries), factor)
	case recipe.TermWeights != nil:
		return s.keep(recipe.weighTerms(s.entries))
	case recipe.LogUnit > 0:
		return logTransform(s.keep(s.entries), 1/recipe.LogUnit)
	}
	return s.keep(s.entries)
}

// keep drops the entries that the recipe does not keep, in place, and numbers the others among those kept.
func (b *Binding) keep(entries []entry) []entry {
	if b.keptPlaces == nil {
		return entries
	}
	kept := entries[:0]
	for _, e := range entries {
		e.column = b.keptPlaces[e.column]
		if e.column >= 0 {
			kept = append(kept, e)
		}
	}
	return kept
}

// logTransform replaces each value x by sign(x) · log(1 + |x| · factor).
func logTransform(entries []entry, factor float64) []entry {
	var logs [16]float64 // most counts are small
	for i, e := range entries {
		count := int(e.value)
		if float64(count) != e.value || uint(count) >= uint(len(logs)) {
			entries[i].value = math.Copysign(math.Log1p(math.Abs(e.value)*factor), e.value)
			continue
		}
		if logs[count] == 0 {
			logs[count] = math.Log1p(e.value * factor)
		}
		entries[i].value = logs[count]
	}
	return entries
}

// weighTerms computes TF-IDF: it multiplies log(1 + x / LogUnit) by the term's weight, and scales the row to unit
// length.
func (r *Recipe) weighTerms(entries []entry) []entry {
	squares := 0.0
	for i, e := range logTransform(entries, 1/r.LogUnit) {
		weighted := e.value * r.TermWeights[e.column]
		entries[i].value = weighted
		if weighted > 0 { // not missing
			squares += weighted * weighted
		}
	}
	length := cmp.Or(math.Sqrt(squares), 1)
	for i := range entries {
		entries[i].value /= length
	}
	return entries
}

// depth returns the sum of a row's counts.
func depth(entries []entry) float64 {
	sum := 0.0
	for _, e := range entries {
		if e.value > 0 {
			sum += e.value
		}
	}
	return sum
}

// medianDepth returns the median of the sample's sums of counts.
func medianDepth(b *Binding, s sample) float64 {
	depths := make([]weighted, len(s.rows))
	var entries []entry
	for i, r := range s.rows {
		entries = b.readEntries(entries[:0], r)
		depths[i] = weighted{depth(entries), s.weights[i]}
	}
	return quantile(depths, 0.5)
}
