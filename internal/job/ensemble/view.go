package ensemble

import (
	"context"
	"math"
	"slices"
	"strconv"

	"github.com/concord/concord/internal/data/dataset"
	"github.com/concord/concord/internal/data/prepare"
	"github.com/concord/concord/internal/job/input"
	"github.com/concord/concord/internal/job/plan"
	"github.com/concord/concord/internal/method/consensus"
	"github.com/concord/concord/internal/method/layout"
	"github.com/concord/concord/internal/num/matrix"
	"github.com/concord/concord/internal/render/view"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

// The outputs that picture a result.
const (
	OutputMap  = "map"
	OutputView = "view"
)

// WantsPicture reports whether a job asks for either of those outputs.
func WantsPicture(spec *concordv1.JobSpec) bool { return spec.GetMap() || spec.GetView() }

// PictureMemory counts every item's point, weight and labels at so many other levels, and the samples that a view studies.
func PictureMemory(items, levels int) int64 {
	const perSampled = 3 << 10
	return 64<<20 + perSampled*int64(min(items, layout.MaxItems)) + int64(items)*int64(32+8*levels)
}

// WritePicture lays out a clustering by the given runs, and writes the outputs that the job asks for.
func WritePicture(ctx context.Context, t *plan.Task, c view.Clustering, runs layout.Runs) (err error) {
	if c.Points, err = layout.Map(ctx, runs, len(c.Clusters), c.Sample(), t.Spec().GetSeed()); err != nil {
		return err
	}
	if t.Spec().GetMap() {
		if err := writeMap(ctx, t, c.Source, c.Points); err != nil {
			return err
		}
	}
	if !t.Spec().GetView() {
		return nil
	}
	if c.Weights, err = prepare.Weights(ctx, c.Source, input.Preparation(t)); err != nil {
		return err
	}
	v, err := view.Build(ctx, c)
	if err != nil {
		return err
	}
	data, err := plan.Encode(v)
	if err != nil {
		return err
	}
	return t.WriteFile(ctx, OutputView, data)
}

// writeMap gives rows without ids their numbers, and keeps four decimals.
func writeMap(ctx context.Context, t *plan.Task, source *dataset.Source, points []layout.Point) error {
	shape := []int64{int64(len(points)), 2}
	for i := range source.Chunks() {
		chunk, err := source.Chunk(ctx, i)
		if err != nil {
			return err
		}
		ids := chunk.IDs
		for row := len(ids); row < chunk.Rows; row++ {
			ids = append(ids, strconv.Itoa(source.Starts[i]+row+1))
		}
		if err := t.WriteIDs(ctx, OutputMap, ids, shape...); err != nil {
			return err
		}
	}
	table := matrix.New[float64](len(points), 2)
	for i, p := range points {
		table.Data[2*i], table.Data[2*i+1] = math.Round(1e4*float64(p.X))/1e4, math.Round(1e4*float64(p.Y))/1e4
	}
	return t.WriteColumns(ctx, OutputMap, table, "x", "y")
}

// ReadLabels returns the clusters and confidences of an input that holds the labels of n items.
func ReadLabels(ctx context.Context, t *plan.Task, name string, n int) (clusters []int32, confidences []float32, err error) {
	clusters, confidences = make([]int32, 0, n), make([]float32, 0, n)
	err = EachLabels(ctx, t, name, func(chunk *concordv1.Labels) {
		clusters, confidences = append(clusters, chunk.GetClusters()...), append(confidences, chunk.GetConfidences()...)
	})
	return clusters, confidences, err
}

// EachLabels visits, in order, the chunks of an input that holds labels.
func EachLabels(ctx context.Context, t *plan.Task, name string, visit func(*concordv1.Labels)) error {
	for _, blob := range t.Input(name) {
		var chunk concordv1.ResultChunk
		if err := t.ReadOnce(ctx, blob, &chunk); err != nil {
			return err
		}
		visit(chunk.GetLabels())
	}
	return nil
}

// MarkerNames lists the best markers of the clusters described: each one's first, then each one's second, and so on.
func MarkerNames(descriptions []*concordv1.Description) (names []string) {
	const perCluster = 5
	for rank := range perCluster {
		for _, d := range descriptions {
			if rank < len(d.GetMarkers()) {
				names = append(names, d.GetMarkers()[rank].GetFeature())
			}
		}
	}
	return names
}

// ReadClustering returns the input plan.OutputLabels with its data. If the job made
// no recipe but the data is observations, it fits one, for the view's features.
func ReadClustering(ctx context.Context, t *plan.Task) (c view.Clustering, err error) {
	if c.Source, err = t.Source(ctx, plan.Main); err != nil {
		return c, err
	}
	if c.Clusters, c.Confidences, err = ReadLabels(ctx, t, plan.OutputLabels, c.Source.Rows()); err != nil || !t.Spec().GetView() {
		return c, err
	}
	options := input.Preparation(t)
	switch {
	case len(t.Input(plan.BlobRecipe)) > 0:
		c.Recipe, err = input.ReadRecipe(ctx, t)
	case options.Holds(c.Source.Schema) == dataset.Observations:
		options.PCA = prepare.Off
		if options.Missing == prepare.Pairwise { // a map needs a value in every cell
			options.Missing = prepare.Fill
		}
		var fitted *prepare.Fitted
		if fitted, err = prepare.Fit(ctx, c.Source, options, 1, t.Spec().GetSeed()); err == nil {
			c.Recipe = fitted.Recipe
		}
	}
	return c, err
}

// RunsOfRows is for rows whose items in an ensemble are given by of, with -1 for none.
func RunsOfRows(e *consensus.Ensemble, of []int32) layout.Runs {
	return layout.Runs{Clusters: e.Clusters, Pairwise: e.Pairwise, Label: func(_ context.Context, rows, runs []int32) (matrix.Dense[uint16], error) {
		labels := matrix.Dense[uint16]{Rows: len(rows), Cols: len(runs), Data: slices.Repeat([]uint16{consensus.Missing}, len(rows)*len(runs))}
		for i, row := range rows {
			if of[row] < 0 {
				continue
			}
			all := e.Labels.Row(int(of[row]))
			for place, run := range runs {
				labels.Row(i)[place] = all[run]
			}
		}
		return labels, nil
	}}
}
