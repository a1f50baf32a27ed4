// Package background finds the points that belong to no cluster: a diffuse population in which the clusters lie.
// It sets apart no tail, no sparse cluster and no ring, so clean data has none. docs/methods/models.md has the method.
package background

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/concord/concord/internal/core/random"
	"github.com/concord/concord/internal/method/neighbour"
	"github.com/concord/concord/internal/num/matrix"
)

const (
	// minWindow is the fewest points that make a mode.
	minWindow = 20
	// MinPoints is the fewest points among which background is looked for.
	MinPoints = 4 * minWindow
	// maxShare is the largest share of the points that can be background.
	maxShare = 0.75
	// resolution is the relative precision of the distances.
	resolution = 1.0 / 256
	// sampled is the most points on either side whose shape is studied.
	sampled = 256
)

// Find takes points with their residuals, which may be nil, and their held-out distances to the nearest centroid.
// The background is the points past the highest antimode of those distances at which they surround the others
// and are formless. Both lists ascend, and both are nil without background.
func Find(ctx context.Context, points matrix.Dense[float32], residuals, distances []float32, seed uint64) (aside, kept []int32, err error) {
	for _, cut := range antimodes(distances) {
		aside, kept = aside[:0], kept[:0]
		for i, distance := range distances {
			if distance > cut {
				aside = append(aside, int32(i))
			} else {
				kept = append(kept, int32(i))
			}
		}
		if len(aside) < minWindow {
			continue
		}
		if !newCloud(points, residuals, aside).surrounds(newCloud(points, residuals, kept)) {
			continue
		}
		if ok, err := formless(ctx, points, aside, random.New(seed, "background", 0)); ok || err != nil {
			return aside, kept, err
		}
	}
	return nil, nil, nil
}

// formless reports whether few of some rows are closer to their nearest neighbours than they are once each feature is
// shuffled, which undoes clusters, curves and shells. A tenth of them would pass the first decile of the shuffled ones.
func formless(ctx context.Context, points matrix.Dense[float32], rows []int32, r *rand.Rand) (bool, error) {
	const maxRows, maxClose = 2000, 0.2
	sample := points.Select(rows[:min(len(rows), maxRows)]) // in a row, so that a small cluster keeps its members
	shuffled := matrix.New[float32](sample.Rows, sample.Cols)
	for j := range shuffled.Cols {
		for i, from := range r.Perm(shuffled.Rows) {
			shuffled.Row(i)[j] = sample.Row(from)[j]
		}
	}
	gaps, err := neighbourGaps(ctx, sample)
	if err != nil {
		return false, err
	}
	byChance, err := neighbourGaps(ctx, shuffled)
	if err != nil {
		return false, err
	}
	closer, _ := slices.BinarySearch(gaps, byChance[len(gaps)/10])
	n := float64(len(gaps))
	return float64(closer) <= maxClose*n+math.Sqrt(n), nil
}

// neighbourGaps returns the squared distance of each row to its nearest, in ascending order.
func neighbourGaps(ctx context.Context, x matrix.Dense[float32]) ([]float64, error) {
	nearest, err := neighbour.Nearest(ctx, x, 1)
	gaps := make([]float64, x.Rows)
	for i, j := range nearest.Data {
		gaps[i] = matrix.SquaredDistance(x.Row(i), x.Row(int(j)))
	}
	slices.Sort(gaps)
	return gaps, err
}

// antimodes returns the low points in the density of the logarithms of the values, highest first. The density is that of
// windows of m values in a row. An antimode is 1 + 12/√m times as wide as some window on either side, and at least twice.
func antimodes(values []float32) (cuts []float32) {
	sorted := slices.Sorted(slices.Values(values))
	for m := minWindow; 4*m <= len(sorted); m *= 4 {
		ratio := max(2, 1+12/math.Sqrt(float64(m)))
		narrowest, widest, at := math.Inf(1), 0.0, 0
		for i := len(sorted) - 1 - m; i >= 0 && sorted[i] > 0; i-- {
			low, high := float64(sorted[i]), float64(sorted[i+m])
			width := resolution + (high-low)/math.Sqrt(high*low) // near log(high / low), and the same on every processor
			switch {
			case width > ratio*narrowest && width > widest:
				widest, at = width, i
			case widest > ratio*width:
				if float64(len(sorted)-at) <= maxShare*float64(len(sorted)) {
					cuts = append(cuts, (sorted[at]+sorted[at+m])/2)
				}
				narrowest, widest = width, 0
			default:
				narrowest = min(narrowest, width)
			}
		}
	}
	slices.SortFunc(cuts, func(a, b float32) int { return cmp.Compare(b, a) })
	return cuts
}

// Threshold returns the distance that as many of the fitted points pass as of the background fall short of.
func Threshold(fitted, aside []float32) float32 {
	all := slices.Concat(fitted, aside)
	slices.Sort(all)
	return (all[len(fitted)-1] + all[len(fitted)]) / 2
}
