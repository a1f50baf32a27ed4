package prepare

import (
	"context"
	"math"
	"slices"
)

// fillsFromDonors reports whether gaps take the values of similar rows. In a narrow table, medians
// would put many rows on one plane, which is then a cluster; in a wide one each row has other gaps.
func (f *fitter) fillsFromDonors() bool {
	n := len(f.recipe.Numbers)
	return f.options.Doubt && f.options.Missing == Fill && f.report.Missing > 0 && n > 1 && n <= maxUnitColumns
}

// fitDonors keeps the first rows of the sample, and the scale of each column.
func (f *fitter) fitDonors(ctx context.Context, columns columnSet) error {
	recipe, n := f.recipe, f.recipe.measured()
	for i := range min(columns.Rows, donorRows) {
		for _, v := range columns.Row(i)[:n] {
			recipe.Donors = append(recipe.Donors, v+0) // -0 + 0 is 0
		}
	}
	recipe.DonorFactors = make([]float64, n)
	return columns.each(ctx, n, func(j int, values []weighted) {
		if size := deviation(withoutOutliers(values, recipe.Fills[j]), recipe.Fills[j]).size; size > 1e-300 {
			recipe.DonorFactors[j] = 1 / size
		}
	})
}

// fill gives each gap the value of the nearest donor that has one (a hot deck), or else the column's median.
func (t *transformer) fill(row []float64) {
	recipe := t.recipe
	gaps := countOf(row, math.IsNaN)
	if gaps == 0 {
		return
	}
	t.distances = t.distances[:0]
	if gaps < len(row) {
		for donor := range slices.Chunk(recipe.Donors, len(row)) {
			t.distances = append(t.distances, distanceToDonor(row, donor, recipe.DonorFactors))
		}
	}
	for j, v := range row {
		if !math.IsNaN(v) {
			continue
		}
		row[j] = recipe.Fills[j]
		nearest := math.Inf(1)
		for d, distance := range t.distances {
			if given := recipe.Donors[d*len(row)+j]; distance < nearest && !math.IsNaN(given) {
				row[j], nearest = given, distance
			}
		}
	}
}

// distanceToDonor sums the squared standardised differences over the values that the row has.
// Where the donor has none it adds 2, which is the mean for two unrelated rows.
func distanceToDonor(row, donor, factors []float64) float64 {
	sum := 0.0
	for j, v := range row {
		if d := (v - donor[j]) * factors[j]; !math.IsNaN(d) {
			sum += d * d
		} else if !math.IsNaN(v) {
			sum += 2
		}
	}
	return sum
}
