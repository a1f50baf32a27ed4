package ensemble

import (
	"context"
	"slices"

	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/core/parallel"
	"github.com/concord/concord/internal/data/prepare"
	"github.com/concord/concord/internal/job/input"
	"github.com/concord/concord/internal/job/plan"
	"github.com/concord/concord/internal/method/base"
	"github.com/concord/concord/internal/node/wire"
	"github.com/concord/concord/internal/num/distance"
	"github.com/concord/concord/internal/num/kernel"
	"github.com/concord/concord/internal/num/kmeans"
)

type spaceArguments struct {
	Metric       distance.Metric
	DrawFeatures bool
}

// PlanSpace finds the distinct items of the main dataset, as the base needs them.
// For K-means it takes the most clusters sought; admit may refuse a number of items first.
func PlanSpace(p *plan.Planner, b Base, r Resampling, k int, admit func(items int) error) (input.Prepared, plan.Inputs, error) {
	stored, a := p.Work.GetDatasets()[plan.Main], spaceArguments{b.Metric, r.FeatureFraction < 1}
	needs := plan.Needs{Datasets: p.MainData()}
	if !b.Distances {
		if err := admit(plan.RowCount(stored)); err != nil {
			return input.Prepared{}, nil, err
		}
		note, blobs, err := input.PlanPrepare(p, input.PrepareArguments{Limit: plan.RowCount(stored), Metric: b.Metric.Canonical(), Clusters: k, KeepFeatures: a.DrawFeatures, Arrange: true})
		if err != nil {
			return note, nil, err
		}
		needs.Inputs, needs.Memory = blobs, 32<<20+2*plan.TotalSize(blobs[input.BlobPoints])+128*int64(note.Items)
		_, located, err := plan.RunOne(p, "prepare", stepPointSpace.Call(a, needs))
		blobs.Add(located)
		return note, blobs, err
	}
	shape, err := input.PlanProximities(p, plan.Main)
	switch {
	case err != nil:
		return input.Prepared{}, nil, err
	case shape.Items > maxPairItems:
		err = fault.TooLargef("--base %s holds the distance of every pair, and %d items are over its limit of %d; --base kmeans has none", b.Name, shape.Items, maxPairItems)
	case shape.Features == 0 && a.DrawFeatures:
		err = fault.Invalidf("--feature-fraction needs features, but the data is a matrix of distances or similarities")
	default:
		err = admit(shape.Items)
	}
	if err != nil {
		return input.Prepared{}, nil, err
	}
	needs.Memory, needs.Extra = shape.Memory+plan.MatrixBytes(shape.Items), shape.Extra
	return plan.RunOne(p, "prepare", stepSpace.Call(a, needs))
}

var stepSpace = plan.NewStep("space", locateByPairs)

// locateByPairs fills gaps as for K-means. It scales only for the metrics that add up the features' differences.
func locateByPairs(ctx context.Context, t *plan.Task, a spaceArguments) (note input.Prepared, err error) {
	defaults := prepare.Options{Missing: prepare.Fill, Doubt: true}
	switch a.Metric.Canonical() {
	case "euclidean", "sqeuclidean", "cityblock", "chebyshev", "minkowski":
		defaults.Scale, defaults.Normalize = prepare.Auto, prepare.Auto
	case "cosine", "correlation":
		defaults.Normalize = prepare.Auto
	}
	p, err := input.LoadProximitiesUnder(ctx, t, plan.Main, a.Metric, defaults)
	if err != nil {
		return note, err
	}
	distinct, source, err := p.Distinct(ctx)
	if err != nil {
		return note, err
	}
	if len(distinct.Rows) == 0 {
		return note, fault.Invalidf("every usable row has weight 0")
	}
	space := base.Space{Metric: a.Metric}
	space.Metric.Pairwise = input.Preparation(t).Missing == prepare.Pairwise
	if space.Metric.Categorical = p.Table.Categorical; p.Metric != "" {
		space.Observations = p.Table.Stream().Select(distinct.Rows).Dense()
		recipe, err := p.Table.Recipe(ctx)
		if err == nil {
			err = t.Write(ctx, BlobTableRecipe, wire.EncodeRecipe(recipe))
		}
		if err != nil {
			return note, err
		}
	}
	if a.DrawFeatures {
		err = t.Write(ctx, BlobFeatures, p.Table.Names)
	} else {
		space.Distances, err = distance.AsMatrix(ctx, source)
	}
	if err != nil {
		return note, err
	}
	if slices.Contains(distinct.Of, -1) { // a row of weight 0 goes with the nearest item
		nearest, _ := p.NearestOf(distinct.Rows)
		for row, item := range distinct.Of {
			if item < 0 {
				distinct.Of[row] = nearest[row]
			}
		}
	}
	note = input.Prepared{Report: p.Table.Report, Points: len(distinct.Rows), Width: p.Table.Cols}
	note.Distinct = note.Points
	return note, writeSpace(ctx, t, space, distinct.Weights, ItemRows{p.Items.IDs, input.OfAllRows(distinct.Of, p.Table.Kept, p.Items.Rows, -1)})
}

var stepPointSpace = plan.NewStep("point space", locatePoints)

func locatePoints(ctx context.Context, t *plan.Task, a spaceArguments) (plan.None, error) {
	points, err := input.ReadPoints(ctx, t, input.BlobPoints)
	if err != nil {
		return plan.None{}, err
	}
	recipe, err := input.ReadRecipe(ctx, t)
	if err != nil {
		return plan.None{}, err
	}
	l, err := NewMatcher(ctx, t, points.Keys)
	if err != nil {
		return plan.None{}, err
	}
	rows, ids := ItemRows{Of: make([]int32, l.Source.Rows())}, make([][]string, l.Source.Chunks())
	err = parallel.Try(ctx, len(ids), func(i int) error {
		return l.match(ctx, i, func(chunk MatchedChunk, firstRow int) error {
			if n := len(chunk.Others); n > 0 { // a row of weight 0 goes with the nearest point
				nearest := make([]int32, n)
				kmeans.Assign(kernel.NewTiles(chunk.Select(chunk.Others)), points.Dense, nearest, make([]float32, n))
				for j, row := range chunk.Others {
					chunk.Points[row] = nearest[j]
				}
			}
			ids[i] = append(ids[i], chunk.IDs...)
			copy(rows.Of[firstRow:], chunk.Points)
			return nil
		})
	})
	if err != nil {
		return plan.None{}, err
	}
	rows.IDs = slices.Concat(ids...)
	if a.DrawFeatures {
		if err := t.Write(ctx, BlobFeatures, recipe.PointNames()); err != nil {
			return plan.None{}, err
		}
	}
	return plan.None{}, writeSpace(ctx, t, base.Space{Points: points.Dense, Centre: recipe.Centre()}, points.Weights, rows)
}
