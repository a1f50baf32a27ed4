package ensemble

import (
	"context"

	"github.com/concord/concord/internal/data/dataset"
	"github.com/concord/concord/internal/data/prepare"
	"github.com/concord/concord/internal/job/input"
	"github.com/concord/concord/internal/job/plan"
	"github.com/concord/concord/internal/method/consensus"
	"github.com/concord/concord/internal/num/matrix"
	"github.com/concord/concord/internal/render/view"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

const OutputView = "view"

// ViewMemory counts the labels of every item, and the samples that a view studies.
func ViewMemory(items int) int64 { return 96<<20 + 16*int64(items) }

func WriteView(ctx context.Context, t *plan.Task, v *concordv1.View) error {
	data, err := plan.Encode(v)
	if err != nil {
		return err
	}
	return t.WriteFile(ctx, OutputView, data)
}

// ReadLabels returns the clusters and confidences of an input that holds the labels of n items.
func ReadLabels(ctx context.Context, t *plan.Task, name string, n int) (clusters []int32, confidences []float32, err error) {
	clusters, confidences = make([]int32, 0, n), make([]float32, 0, n)
	for _, blob := range t.Input(name) {
		var chunk concordv1.ResultChunk
		if err := t.Read(ctx, blob, &chunk); err != nil {
			return nil, nil, err
		}
		clusters, confidences = append(clusters, chunk.GetLabels().GetClusters()...), append(confidences, chunk.GetLabels().GetConfidences()...)
	}
	return clusters, confidences, nil
}

// ViewOfLabels builds the view of the input outputLabels. If the job made no
// recipe but the data is observations, it fits one, for the map and the profiles.
func ViewOfLabels(ctx context.Context, t *plan.Task, among view.Consensus) (v *concordv1.View, heat []int32, err error) {
	c := view.Clustering{Consensus: among}
	if c.Source, err = t.Source(ctx, plan.Main); err != nil {
		return nil, nil, err
	}
	if c.Clusters, c.Confidences, err = ReadLabels(ctx, t, plan.OutputLabels, c.Source.Rows()); err != nil {
		return nil, nil, err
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
	if err != nil {
		return nil, nil, err
	}
	return view.Build(ctx, c)
}

// ConsensusOfRows is for rows whose items in an ensemble are given by of.
func ConsensusOfRows(e *consensus.Ensemble, of []int32) view.Consensus {
	return func(_ context.Context, rows []int32) (matrix.Dense[float32], error) {
		return CoassociationAmong(e.Labels.Select(matrix.Pick(of, rows)), e), nil
	}
}

// CoassociationAmong returns the co-association of some items, given the label that each run of like gave them.
func CoassociationAmong(labels matrix.Dense[uint16], like *consensus.Ensemble) matrix.Dense[float32] {
	c := consensus.NewCoassociation(&consensus.Ensemble{Labels: labels, Clusters: like.Clusters, Pairwise: like.Pairwise})
	square := matrix.New[float32](labels.Rows, labels.Rows)
	for i := range square.Rows {
		c.Row(square.Row(i), i)
	}
	return square
}
