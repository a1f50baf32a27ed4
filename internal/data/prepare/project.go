package prepare

import (
	"context"
	"math"

	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/core/random"
	"github.com/concord/concord/internal/num/matrix"
	"github.com/concord/concord/internal/num/pca"
)

const (
	// ProjectionCells is how much of the sample components are found from.
	ProjectionCells = 32 << 20
	// Tables no wider than this are not projected unless asked.
	narrowTable = 100
	// So few items are quick to cluster in all of their dimensions.
	fewItems = 256
	// Rotating more items costs more than it saves.
	maxRotatedRows = 2000

	minComponents   = 10
	weakComponents  = 30 // unless the spectrum has a step, as those just below the noise still carry classes
	usualComponents = 50
	manyComponents  = 128
)

// fitProjection finds the basis, if one is asked for or the data is wide.
func (f *fitter) fitProjection(ctx context.Context, s sample, seed uint64) error {
	width, asked := f.recipe.expanded(), f.options.Components()
	n := len(s.rows)
	rotated := asked == 0 && n <= fewItems && width > max(n, narrowTable)
	if f.options.PCA == Off {
		rotated = f.options.MayRotate && n <= maxRotatedRows && width > max(2*n, narrowTable) && n*width <= 4*ProjectionCells
	}
	if !rotated && (f.options.PCA == Off || asked == 0 && (width <= narrowTable || n <= fewItems)) {
		return nil
	}
	if !rotated {
		s = s.within(ProjectionCells, width, 2*fewItems)
	}
	prepared, err := prepareRows(ctx, f.binding, len(s.rows), s.row)
	if err != nil {
		return err
	}
	rows := prepared.Dense
	sphere := f.recipe.TermWeights != nil && f.options.Scale == Auto
	if sphere {
		f.moveOriginToMean(rows, s.weights)
	}
	if rotated {
		err = f.rotate(ctx, rows)
	} else {
		err = f.reduce(ctx, rows, s.weights, seed)
	}
	if err != nil {
		return err
	}
	f.recipe.Residuals = f.recipe.Basis.Rows > 0
	f.leverage = float64(f.recipe.Basis.Rows+1) / float64(rows.Rows)
	if sphere && f.recipe.Basis.Rows > 0 { // short documents keep less of their length
		f.recipe.Sphere = true
		f.report.stepf("gave each row unit length again")
	}
	return f.bind()
}

// moveOriginToMean changes both the recipe and the rows that it has prepared.
func (f *fitter) moveOriginToMean(rows matrix.Dense[float32], weights []float64) {
	mean, total := make([]float64, rows.Cols), 0.0
	for i, weight := range weights {
		total += weight
		for j, v := range rows.Row(i) {
			mean[j] += weight * float64(v)
		}
	}
	for j := range mean {
		mean[j] /= total
		f.recipe.Origin[j] += mean[j] / f.recipe.Unit
	}
	for i := range rows.Rows {
		row := rows.Row(i)
		for j, m := range mean {
			row[j] -= float32(m)
		}
	}
}

func (f *fitter) rotate(ctx context.Context, rows matrix.Dense[float32]) (err error) {
	f.recipe.Basis, err = pca.Span(ctx, rows)
	if f.recipe.Basis.Rows > 0 {
		f.report.stepf("rotated %d features into %s, which changes no distance", rows.Cols, fault.Counted(f.recipe.Basis.Rows, "dimension"))
	}
	return err
}

// reduce keeps the components asked for, or else those that stand above the
// noise, up to a number that grows when there are many clusters to tell apart.
func (f *fitter) reduce(ctx context.Context, rows matrix.Dense[float32], weights []float64, seed uint64) error {
	asked := f.options.Components()
	cloud, err := pca.NewCloud(ctx, rows, weights, asked == 0)
	if err != nil {
		return err
	}
	limit, steps := asked, 7
	if asked == 0 {
		limit, steps = min(max(f.options.Clusters, usualComponents)+f.recipe.batchAxes(), manyComponents), 3
	}
	found, err := cloud.Components(ctx, limit, steps, random.New(seed, "pca", 0))
	if err == nil && asked == 0 && f.options.Clusters == 0 && !f.recipe.countsOnly() && hidesClusters(found, rows) {
		found, err = cloud.Components(ctx, manyComponents, steps, random.New(seed, "pca", 1))
	}
	faint := err == nil && asked == 0 && hasManyWeakComponents(found)
	if faint { // components next to the noise are slow to part from it
		found, err = cloud.Refine(ctx, found, 2*steps)
	}
	if err != nil || found.Axes.Rows == 0 {
		return err
	}
	keep := found.Axes.Rows
	if asked == 0 && (f.options.Clusters > 0 || !faint) {
		minKept := minComponents
		if lacksEigengap(found) {
			minKept = weakComponents
		}
		keep = min(keep, max(found.AboveNoise()+2, minKept, f.options.Clusters))
	}
	f.recipe.Basis = found.Axes.Span(0, keep)
	f.report.stepf("projected %d features on %s, with %.0f%% of the variance; --pca off keeps them all",
		rows.Cols, fault.Counted(keep, "principal component"), math.Min(100, 100*found.Explained(keep)))
	return nil
}

// hidesClusters reports whether the components that were found leave much of the variance out, though they all stand
// above the noise. With many rows for each feature, it is enough that they sink into it without a gap.
func hidesClusters(found pca.Components, rows matrix.Dense[float32]) bool {
	const rowsPerFeature = 20
	all, explained := found.AboveNoise() >= usualComponents, found.Explained(usualComponents)
	if rows.Rows >= rowsPerFeature*rows.Cols {
		return explained < 0.6 && (all || hasManyWeakComponents(found))
	}
	return explained < 0.5 && all
}

// hasManyWeakComponents reports whether over minComponents eigenvalues exceed the noise, and the last of them is under
// 1.25 times the next. There are then many clusters, and the small ones lie along the following components.
func hasManyWeakComponents(c pca.Components) bool {
	return c.AboveNoise() > minComponents && lacksEigengap(c)
}

func lacksEigengap(c pca.Components) bool {
	above := c.AboveNoise()
	return above > 0 && above < len(c.Shares) && c.Shares[above-1] < 1.25*c.Shares[above]
}
