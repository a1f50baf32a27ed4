package job

import (
	"context"
	"slices"

	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/core/parallel"
	"github.com/concord/concord/internal/data/prepare"
	"github.com/concord/concord/internal/method/base"
	"github.com/concord/concord/internal/num/distance"
	"github.com/concord/concord/internal/num/kernel"
	"github.com/concord/concord/internal/num/kmeans"
	nodev1 "github.com/concord/concord/proto/concord/node/v1"
)

// The steps that make a space: from the data's proximities, or from its prepared points.
const (
	stepSpace      = "space"
	stepPointSpace = "point space"
)

// spaceNote describes a space as if it were prepared points.
type spaceNote = prepareNote

type spaceArguments struct {
	Metric       distance.Metric
	DrawFeatures bool
}

// planSpace finds the distinct items of the main dataset, as the base needs them.
// For K-means it takes the most clusters sought; admit may refuse a number of items first.
func planSpace(p *planner, b runBase, r resampling, k int, admit func(items int) error) (spaceNote, inputs, error) {
	stored, a := p.work.GetDatasets()[Main], spaceArguments{b.metric, r.featureFraction < 1}
	plan := taskPlan{step: stepSpace, datasets: map[string]*nodev1.StoredDataset{Main: stored}, arguments: a}
	if !b.byPairs() {
		if err := admit(rowCount(stored)); err != nil {
			return spaceNote{}, nil, err
		}
		note, blobs, err := planPrepare(p, prepareArguments{Limit: rowCount(stored), Metric: b.metric.Canonical(), Clusters: k, KeepFeatures: a.DrawFeatures, Arrange: true})
		if err != nil {
			return note, nil, err
		}
		plan.step, plan.inputs, plan.memory = stepPointSpace, blobs, 32<<20+2*totalSize(blobs[blobPoints])+128*int64(note.Items)
		_, located, err := runSerial[none](p, "prepare", plan)
		blobs.add(located)
		return note, blobs, err
	}
	shape, err := planProximities(p, Main)
	switch {
	case err != nil:
		return spaceNote{}, nil, err
	case shape.items > mostPairItems:
		err = fault.TooLargef("--base %s holds the distance of every pair, and %d items are over its limit of %d; --base kmeans has none", b.name, shape.items, mostPairItems)
	case shape.features == 0 && a.DrawFeatures:
		err = fault.Invalidf("--feature-fraction needs features, but the data is a matrix of distances or similarities")
	default:
		err = admit(shape.items)
	}
	if err != nil {
		return spaceNote{}, nil, err
	}
	plan.memory, plan.extra = shape.memory+matrixBytes(shape.items), shape.extra
	return runSerial[spaceNote](p, "prepare", plan)
}

// locateByPairs fills gaps as for K-means. It scales only for the metrics that add up the features' differences.
func locateByPairs(ctx context.Context, t *task, a spaceArguments) (note spaceNote, err error) {
	defaults := prepare.Options{Missing: prepare.Fill, Doubt: true}
	switch a.Metric.Canonical() {
	case "euclidean", "sqeuclidean", "cityblock", "chebyshev", "minkowski":
		defaults.Scale, defaults.Normalize = prepare.Auto, prepare.Auto
	case "cosine", "correlation":
		defaults.Normalize = prepare.Auto
	}
	p, err := t.proximitiesUnder(ctx, Main, a.Metric, defaults)
	if err != nil {
		return note, err
	}
	distinct, source, err := p.distinct(ctx)
	if err != nil {
		return note, err
	}
	if len(distinct.Rows) == 0 {
		return note, fault.Invalidf("every usable row has weight 0")
	}
	space := base.Space{Metric: a.Metric}
	if space.Metric.Categorical = p.table.Categorical; p.metric != "" {
		space.Observations = p.table.Stream().Select(distinct.Rows).Dense()
	}
	if !a.DrawFeatures {
		if space.Distances, err = distance.AsMatrix(ctx, source); err != nil {
			return note, err
		}
	}
	if slices.Contains(distinct.Of, -1) { // a row of weight 0 goes with the nearest item
		nearest, _ := p.nearestOf(distinct.Rows)
		for row, item := range distinct.Of {
			if item < 0 {
				distinct.Of[row] = nearest[row]
			}
		}
	}
	note = spaceNote{p.table.Report, len(distinct.Rows), p.table.Cols}
	note.Distinct = note.Points
	return note, t.writeSpace(ctx, space, distinct.Weights, itemRows{p.items.ids, ofAllRows(distinct.Of, p.table.Kept, p.items.rows)})
}

func locatePoints(ctx context.Context, t *task, _ spaceArguments) (none, error) {
	points, err := t.points(ctx)
	if err != nil {
		return none{}, err
	}
	recipe, err := t.recipe(ctx)
	if err != nil {
		return none{}, err
	}
	l := &labeller{fitted: placeByKey(points.Keys), width: points.Cols}
	if l.source, err = t.source(ctx, Main); err != nil {
		return none{}, err
	}
	if l.binding, err = recipe.Bind(l.source.Schema); err != nil {
		return none{}, err
	}
	rows, ids := itemRows{of: make([]int32, l.source.Rows())}, make([][]string, l.source.Chunks())
	err = parallel.Try(ctx, len(ids), func(i int) error {
		return l.match(ctx, i, func(chunk matchedChunk, firstRow int) error {
			if n := len(chunk.others); n > 0 { // a row of weight 0 goes with the nearest point
				nearest := make([]int32, n)
				kmeans.Assign(kernel.NewTiles(chunk.Select(chunk.others)), points.Dense, nearest, make([]float32, n))
				for j, row := range chunk.others {
					chunk.points[row] = nearest[j]
				}
			}
			ids[i] = append(ids[i], chunk.ids...)
			copy(rows.of[firstRow:], chunk.points)
			return nil
		})
	})
	if err != nil {
		return none{}, err
	}
	rows.ids = slices.Concat(ids...)
	return none{}, t.writeSpace(ctx, base.Space{Points: points.Dense, Centre: recipe.Centre()}, points.Weights, rows)
}
