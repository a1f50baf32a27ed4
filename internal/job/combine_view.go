package job

import (
	"context"

	"github.com/concord/concord/internal/consensus"
	"github.com/concord/concord/internal/dataset"
	"github.com/concord/concord/internal/matrix"
	"github.com/concord/concord/internal/view"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

// viewCombined writes the view of a combine job, in which the clusterings are the annotations.
func (t *task) viewCombined(ctx context.Context, source *dataset.Source, given *consensus.Given, labels *concordv1.Labels) error {
	v, _, err := view.Build(ctx, view.Clustering{
		Source: source, OfLabels: true, Clusters: labels.GetClusters(), Confidences: labels.GetConfidences(),
		Consensus: func(_ context.Context, items []int32) (matrix.Dense[float32], error) {
			return coassociationAmong(given.Labels.Select(consensus.Spread(given.Of, items)), given.Ensemble), nil
		},
	})
	if err != nil {
		return err
	}
	return t.writeView(ctx, v)
}
