package view

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/concord/concord/internal/num/matrix"
	"github.com/concord/concord/internal/num/score"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

const (
	// A level has three profiles for each cluster, within these bounds.
	minProfiles, maxProfiles = 30, 48
	// maxShaded features can colour the map.
	maxShaded = 60
)

// profiles picks each level's features on a sample, and then reads those for all the map's items.
func (b *builder) profiles(ctx context.Context) error {
	if b.Recipe == nil {
		return nil
	}
	names := b.Recipe.Names()
	picks, err := b.pickFeatures(ctx, names)
	if err != nil {
		return err
	}
	features := union(picks...)
	values, err := readFeatures(ctx, b.Source, b.Recipe, b.shown, features)
	if err != nil {
		return err
	}
	weights := b.standingFor(b.shown)
	for i, l := range b.levels {
		own := values.SelectColumns(placesIn(features, picks[i]))
		profile, bars := l.profile(own, b.shown, weights), own.Select(l.view.GetHeatMap().GetPlaces())
		for j, feature := range picks[i] {
			p := &concordv1.FeatureProfile{Name: brief(names[feature]), Bar: standardScores(column(bars, j))}
			for place := range l.numbers {
				p.Means, p.Scores = append(p.Means, profile.Means.Row(place)[j]), append(p.Scores, float32(profile.Scores.Row(place)[j]))
			}
			l.view.Profiles = append(l.view.Profiles, p)
		}
		for _, item := range b.shown {
			l.view.Profiled += min(l.Clusters[item], 1)
		}
	}
	v := b.levels[0].view
	v.Normalised = b.Recipe.Depth > 0 || b.Recipe.LogUnit > 0
	var shaded []int32
	for _, feature := range slices.Concat(picks...) {
		if len(shaded) < maxShaded && !slices.Contains(shaded, feature) {
			shaded = append(shaded, feature)
			v.Features = append(v.Features, shades(brief(names[feature]), column(values, slices.Index(features, feature))))
		}
	}
	if len(names) == 2 && len(b.Recipe.Categories) == 0 {
		v.Map.XLabel, v.Map.YLabel, v.Map.Projected = brief(names[0]), brief(names[1]), false
		v.Map.X, v.Map.Y = column(values, 0), column(values, 1)
	}
	return nil
}

// pickFeatures has each level's clusters take turns to pick the feature that is highest in them. The result's markers come first.
func (b *builder) pickFeatures(ctx context.Context, names []string) ([][]int32, error) {
	const cells, minItems, maxItems = 2 << 20, 300, 5000
	features, finest := len(names), b.levels[len(b.levels)-1]
	items := draw(b.Clusters, b.levels[0].shownSizes(), min(max(cells/features, minItems), maxItems), 10)
	items = union(items, finest.lacking(items))
	values, err := readFeatures(ctx, b.Source, b.Recipe, items, matrix.Count(features))
	if err != nil {
		return nil, err
	}
	picks, weights := make([][]int32, len(b.levels)), b.standingFor(items)
	for i, l := range b.levels {
		scores := l.profile(values, items, weights).Scores
		left, wanted := matrix.Count(features), min(features, max(minProfiles, min(3*scores.Rows, maxProfiles)))
		pick := func(place int) {
			picks[i] = append(picks[i], left[place])
			left = slices.Delete(left, place, place+1)
		}
		for _, marker := range b.Markers {
			place := slices.IndexFunc(left, func(j int32) bool { return names[j] == marker })
			if i == 0 && place >= 0 && len(picks[i]) < wanted {
				pick(place)
			}
		}
		for turn := 0; len(picks[i]) < wanted; turn++ {
			own := scores.Row(turn % scores.Rows)
			pick(slices.Index(left, slices.MaxFunc(left, func(x, y int32) int { return cmp.Compare(own[x], own[y]) })))
		}
	}
	return picks, nil
}

// standingFor returns the weight that each item of a sample, drawn cluster by cluster, stands for.
func (b *builder) standingFor(items []int32) []float64 {
	sizes := b.levels[0].sizes
	drawn := make([]float64, len(sizes))
	for _, item := range items {
		drawn[b.Clusters[item]]++
	}
	weights := make([]float64, len(items))
	for i, item := range items {
		weights[i] = weightOf(b.Weights, item) * float64(sizes[b.Clusters[item]]) / drawn[b.Clusters[item]]
	}
	return weights
}

// profile measures the clusters shown on some items, whose features are the rows of values.
func (l *level) profile(values matrix.Dense[float64], items []int32, weights []float64) score.Profile {
	labels := make([]int32, len(items))
	for i, item := range items {
		labels[i] = l.places[l.Clusters[item]]
		if labels[i] < 0 && l.Clusters[item] > 0 {
			labels[i] = int32(len(l.numbers)) // counts among all items only
		}
	}
	return score.NewProfile(values, score.Clustering{Labels: labels, Weights: weights}, len(l.numbers))
}

func column(m matrix.Dense[float64], j int) []float64 { return m.SelectColumns([]int32{int32(j)}).Data }

func present(values []float64) []float64 { return slices.DeleteFunc(slices.Clone(values), math.IsNaN) }

// standardScores keeps NaN, and gives equal values 0.
func standardScores(values []float64) []float32 {
	mean, deviation := matrix.MeanAndDeviation(present(values))
	scores := make([]float32, len(values))
	for i, value := range values {
		if z := (value - mean) / deviation; math.IsNaN(value) || math.Abs(z) < math.MaxFloat32 {
			scores[i] = float32(z)
		}
	}
	return scores
}

// shades spans all but the outer hundredths of the values, unless that leaves only one.
func shades(name string, values []float64) *concordv1.FeatureShades {
	const probes = 2000
	f := &concordv1.FeatureShades{Name: name, Shades: make([]byte, len(values))}
	all := present(values)
	if len(all) == 0 {
		return f
	}
	var sorted []float64
	for i := 0; i < len(all); i += len(all)/probes + 1 {
		sorted = append(sorted, all[i])
	}
	slices.Sort(sorted)
	trim := len(sorted) / 100
	f.Low, f.High = sorted[trim], sorted[len(sorted)-1-trim]
	if f.GetLow() == f.GetHigh() {
		f.Low, f.High = slices.Min(all), slices.Max(all)
	}
	span := max(f.GetHigh()/2-f.GetLow()/2, math.SmallestNonzeroFloat64) // halves cannot overflow
	for i, value := range values {
		if !math.IsNaN(value) {
			f.Shades[i] = 1 + byte(math.Round(254*max(0, min((value/2-f.GetLow()/2)/span, 1))))
		}
	}
	return f
}
