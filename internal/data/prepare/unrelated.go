package prepare

import (
	"cmp"
	"context"
	"math"
	"slices"
)

// setAsideUninformative makes annotations of the columns with few values that would only split every
// cluster: those that differ by rounding alone, and those unrelated to every other column.
func (f *fitter) setAsideUninformative(ctx context.Context) error {
	numbers, categories := f.recipe.Numbers, f.recipe.Categories
	if n := len(numbers) + len(categories); n < 2 || n > maxUnitColumns || len(categories) == 0 && f.isOneMeasure() {
		return nil
	}
	s := f.sample.first(profileRows)
	weights, rows := effectiveCounts(s.weights)
	if rows < minRelatedRows {
		return nil
	}
	variables := f.variables(s)
	var rounded, unrelated []Column
	informative := false
	pairs := float64(len(variables) * (len(variables) - 1) / 2)
	for _, v := range variables {
		isRelated := func(other *variable) bool {
			return other != v && gTest(v, other, weights) < familywiseAlpha/pairs
		}
		switch {
		case v.constant:
		case v.rounding:
			rounded = append(rounded, v.Column)
		case !v.discrete || slices.ContainsFunc(variables, isRelated):
			informative = true
		case v.isNumber || len(f.options.Categorical) == 0:
			unrelated = append(unrelated, v.Column)
		}
	}
	if !informative {
		unrelated = nil
		if len(rounded) == len(variables) {
			return nil
		}
	}
	if err := f.setAside(ctx, rounded, "constant but for rounding"); err != nil {
		return err
	}
	return f.setAside(ctx, unrelated, "few values, unrelated to any other column")
}

// isOneMeasure reports whether the Numbers are parts of one thing, as coordinates and pixels are.
func (f *fitter) isOneMeasure() bool {
	spreads := make([]spread, len(f.summary.columns))
	for j, c := range f.summary.columns {
		spreads[j].highest = c.size
	}
	return namedAlike(f.recipe.Numbers) || shareCeiling(spreads)
}

// effectiveCounts scales weights to add up to Kish's effective sample size, (Σw)² / Σw².
func effectiveCounts(weights []float64) (counts []float64, total float64) {
	maxWeight, sum, squares := slices.Max(weights), 0.0, 0.0
	for _, w := range weights {
		sum += w / maxWeight
		squares += (w / maxWeight) * (w / maxWeight)
	}
	for _, w := range weights {
		counts = append(counts, w/maxWeight*sum/squares)
	}
	return counts, sum * sum / squares
}

// variable is a column of the sample, cut into classes for a contingency table.
type variable struct {
	Column
	isNumber, discrete, constant, rounding bool

	values  []float64 // of a number, by row
	classes []int8    // by row, with −1 for a gap; nil until it is needed
}

func (f *fitter) variables(s sample) []*variable {
	var all []*variable
	for j, column := range f.recipe.Numbers {
		values := make([]float64, len(s.rows))
		for i, r := range s.rows {
			values[i] = r.chunk.Number(f.binding.width, r.row, int(f.binding.numbers[j]))
		}
		all = append(all, numberVariable(column, values))
	}
	for c, column := range f.recipe.Categories {
		v, codes := &variable{Column: column, discrete: true}, map[string]int8{"": -1}
		for _, r := range s.rows {
			level := f.binding.level(r, c)
			if _, known := codes[level]; !known {
				codes[level] = int8(min(len(codes), maxClasses) - 1) // the rarest tend to come last, and share a class
			}
			v.classes = append(v.classes, codes[level])
		}
		v.constant = len(codes) <= 2
		all = append(all, v)
	}
	return all
}

func numberVariable(column Column, values []float64) *variable {
	v := &variable{Column: column, isNumber: true, values: values}
	var levels []float64
	for _, value := range values {
		if at, known := slices.BinarySearch(levels, value); !known && !math.IsNaN(value) {
			levels = slices.Insert(levels, at, value)
			if len(levels) > maxClasses {
				return v
			}
		}
	}
	v.constant = len(levels) < 2
	if v.constant || len(levels)*rowsPerLevel > len(values) {
		return v
	}
	low, high := levels[0], levels[len(levels)-1]
	hasFractions := slices.ContainsFunc(levels, func(level float64) bool { return level != math.Trunc(level) })
	v.rounding = hasFractions && high-low <= max(singleRounding*math.Abs(high), doubleRounding)
	v.discrete = len(levels) <= fewLevels || !evenlySpaced(levels)
	if v.discrete {
		v.cut(levels)
	}
	return v
}

// evenlySpaced reports whether the median step between levels is under 2.5 times the smallest, as for a rounded
// measurement.
func evenlySpaced(levels []float64) bool {
	steps := make([]float64, len(levels)-1)
	for i := range steps {
		steps[i] = levels[i+1] - levels[i]
	}
	slices.Sort(steps)
	return steps[len(steps)/2] < 2.5*steps[0]
}

// cut gives each row the index of the first upper bound in tops that its value does not exceed.
func (v *variable) cut(tops []float64) {
	v.classes = make([]int8, len(v.values))
	for i, value := range v.values {
		class, _ := slices.BinarySearch(tops, value)
		v.classes[i] = int8(class)
		if math.IsNaN(value) {
			v.classes[i] = -1
		}
	}
}

// classified returns the classes. Those of a continuous number are its quantiles.
func (v *variable) classified() []int8 {
	if v.classes == nil {
		sorted := slices.DeleteFunc(slices.Clone(v.values), math.IsNaN)
		slices.SortFunc(sorted, cmp.Compare)
		var tops []float64
		for i := 1; i < quantileClasses && len(sorted) > 0; i++ {
			tops = append(tops, sorted[i*len(sorted)/quantileClasses])
		}
		v.cut(tops)
	}
	return v.classes
}
