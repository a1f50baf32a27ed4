package job

import (
	"context"

	"google.golang.org/protobuf/proto"

	"github.com/concord/concord/internal/data/dataset"
	"github.com/concord/concord/internal/data/prepare"
	"github.com/concord/concord/internal/method/consensus"
	"github.com/concord/concord/internal/num/matrix"
	"github.com/concord/concord/internal/render/view"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

// The step that makes the view of a job's labels, and its output.
const (
	stepView   = "view"
	outputView = "view"
)

// viewMemory counts the labels of every item, and the samples that a view studies.
func viewMemory(items int) int64 { return 96<<20 + 16*int64(items) }

func (t *task) writeView(ctx context.Context, v *concordv1.View) error {
	data, err := proto.MarshalOptions{Deterministic: true}.Marshal(v)
	if err != nil {
		return err
	}
	return t.writeFile(ctx, outputView, data)
}

// readLabels returns the clusters and confidences of an input that holds the labels of n items.
func (t *task) readLabels(ctx context.Context, name string, n int) (clusters []int32, confidences []float32, err error) {
	clusters, confidences = make([]int32, 0, n), make([]float32, 0, n)
	for _, blob := range t.input(name) {
		var chunk concordv1.ResultChunk
		if err := t.read(ctx, blob, &chunk); err != nil {
			return nil, nil, err
		}
		clusters, confidences = append(clusters, chunk.GetLabels().GetClusters()...), append(confidences, chunk.GetLabels().GetConfidences()...)
	}
	return clusters, confidences, nil
}

// viewOfLabels builds the view of the input outputLabels. If the job made no
// recipe but the data is observations, it fits one, for the map and the profiles.
func (t *task) viewOfLabels(ctx context.Context, among view.Consensus) (v *concordv1.View, heat []int32, err error) {
	c := view.Clustering{Consensus: among}
	if c.Source, err = t.source(ctx, Main); err != nil {
		return nil, nil, err
	}
	if c.Clusters, c.Confidences, err = t.readLabels(ctx, outputLabels, c.Source.Rows()); err != nil {
		return nil, nil, err
	}
	options := t.preparation()
	switch {
	case len(t.input(blobRecipe)) > 0:
		c.Recipe, err = t.recipe(ctx)
	case options.Holds(c.Source.Schema) == dataset.Observations:
		options.PCA = prepare.Off
		var fitted *prepare.Fitted
		if fitted, err = prepare.Fit(ctx, c.Source, options, 1, t.spec().GetSeed()); err == nil {
			c.Recipe = fitted.Recipe
		}
	}
	if err != nil {
		return nil, nil, err
	}
	return view.Build(ctx, c)
}

// consensusOfRows is for rows whose items in an ensemble are given by of.
func consensusOfRows(e *consensus.Ensemble, of []int32) view.Consensus {
	return func(_ context.Context, rows []int32) (matrix.Dense[float32], error) {
		return coassociationAmong(e.Labels.Select(matrix.Pick(of, rows)), e), nil
	}
}

// coassociationAmong returns the co-association of some items, given the label that each run of like gave them.
func coassociationAmong(labels matrix.Dense[uint16], like *consensus.Ensemble) matrix.Dense[float32] {
	c := consensus.NewCoassociation(&consensus.Ensemble{Labels: labels, Clusters: like.Clusters, Pairwise: like.Pairwise})
	square := matrix.New[float32](labels.Rows, labels.Rows)
	for i := range square.Rows {
		c.Row(square.Row(i), i)
	}
	return square
}
