package prepare

import (
	"context"
	"math"
	"slices"
)

// tails is what decides whether a column takes logs.
type tails struct {
	cofactor    float64 // for asinh(x / cofactor) if the column is skewed, and otherwise 0
	rightSkewed bool    // the upper values lie far out, be they a tail or a second peak
	high        float64 // the 95th percentile
	top         float64 // the 99th
	noisy       bool    // noise takes values a little below zero
	zeros       float64 // their share
}

func tailsOf(values []weighted) tails {
	var positives, negatives []weighted
	for _, v := range values {
		if v.value > 0 {
			positives = append(positives, v)
		} else if v.value < 0 {
			negatives = append(negatives, weighted{-v.value, v.weight})
		}
	}
	if len(positives) == 0 {
		return tails{}
	}
	t := tails{high: quantile(values, 0.95), top: quantile(values, 0.99)}
	t.zeros = 1 - float64(len(positives)+len(negatives))/float64(len(values))
	if len(negatives) > 0 {
		dip := quantile(negatives, 0.9)
		isCode := !slices.ContainsFunc(negatives, func(v weighted) bool { return v.value != dip })
		t.noisy = !isCode && t.top >= signalToNoise*dip
		return t
	}
	low, median, high := quantile(positives, 0.025), quantile(positives, 0.5), quantile(positives, 0.975)
	t.rightSkewed = high-median > skewedTails*(median-low) && math.Log(high/median) < skewedLogTails*math.Log(median/low)
	if t.rightSkewed && hasDecayingTail(positives) {
		t.cofactor = linearShare * median
	}
	return t
}

// hasDecayingTail compares the widths of five deciles, from the 47.5th to the 97.5th percentile. In a tail the last is
// the widest. With a second mode, the one that spans the valley is over valleyWidth times as wide as the last.
func hasDecayingTail(values []weighted) bool {
	edge := quantile(values, 0.475)
	var last, widest float64
	for _, q := range []float64{0.575, 0.675, 0.775, 0.875, 0.975} {
		next := quantile(values, q)
		last, edge = next-edge, next
		widest = max(widest, last)
	}
	return widest <= valleyWidth*last
}

func (f *fitter) tailsOfColumns(ctx context.Context, columns columnSet) ([]tails, error) {
	rows := min(columns.Rows, profileRows)
	all := make([]tails, f.recipe.measured())
	first := columnSet{columns.Span(0, rows), columns.weights[:rows]}
	return all, first.each(ctx, len(all), func(j int, values []weighted) { all[j] = tailsOf(values) })
}

// cytometryCofactor returns the cofactor for columns that are a cytometer's raw channels, and otherwise 0.
// Such channels reach high, and where a marker is absent they read zero, or noise about it.
func cytometryCofactor(columns []tails) float64 {
	n := len(columns)
	if n < minChannels || n > maxUnitColumns || !slices.ContainsFunc(columns, func(t tails) bool { return t.top >= rawReading }) {
		return 0
	}
	noisy := countOf(columns, func(t tails) bool { return t.noisy })
	blank := countOf(columns, func(t tails) bool { return t.zeros >= massZeros && t.rightSkewed })
	if 3*noisy < n && (n < minMassChannels || 2*blank < n) {
		return 0
	}
	highs := make([]weighted, n)
	for j, t := range columns {
		highs[j] = weighted{t.high, 1}
	}
	return cofactorShare * quantile(highs, 0.5)
}

// takeLogs gives the recipe a cofactor for each column, and applies them to columns.
func (f *fitter) takeLogs(columns columnSet, cofactors []float64) {
	f.recipe.Cofactors = cofactors
	for i := range columns.Rows {
		f.recipe.takeLogs(columns.Row(i))
	}
}

func (r *Recipe) takeLogs(row []float64) {
	for j, cofactor := range r.Cofactors {
		if cofactor > 0 {
			row[j] = math.Asinh(row[j] / cofactor)
		}
	}
}
