package prepare

import (
	"math"
	"slices"
)

// fitSeam cuts the circle of longitudes in their widest gap, if that is not where their numbers start again.
func (f *fitter) fitSeam(columns columnSet) {
	if f.recipe.measured() > maxUnitColumns {
		return
	}
	names := f.recipe.rowNames()[:f.recipe.measured()]
	named := func(options ...string) int {
		return slices.IndexFunc(names, func(name string) bool { return hasWord(words(name), options...) })
	}
	j := named("lon", "long", "lng", "longitude")
	if j < 0 || named("lat", "latitude") < 0 {
		return
	}
	var sorted []float64
	for i := range columns.Rows {
		if v := columns.Row(i)[j]; math.Abs(v) <= 360 {
			sorted = append(sorted, v)
		}
	}
	slices.Sort(sorted)
	if len(sorted) == 0 || sorted[len(sorted)-1]-sorted[0] > 360 {
		return
	}
	widest := 360 - (sorted[len(sorted)-1] - sorted[0])
	for i, v := range sorted[1:] {
		if gap := v - sorted[i]; gap > widest {
			widest, f.recipe.Longitude, f.recipe.Seam = gap, j+1, v-gap/2
		}
	}
	if f.recipe.Longitude > 0 {
		f.report.stepf("added 360 to %.60s under %.4g, so that no group is cut where longitudes start again", names[j], f.recipe.Seam)
	}
}

// unwrap moves a row's longitude to the far side of the seam.
func (r *Recipe) unwrap(row []float64) {
	if r.Longitude > 0 && row[r.Longitude-1] < r.Seam {
		row[r.Longitude-1] += 360
	}
}
