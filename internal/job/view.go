package job

import (
	"context"

	"google.golang.org/protobuf/proto"

	"github.com/concord/concord/internal/consensus"
	"github.com/concord/concord/internal/matrix"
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

// coassociationAmong returns the co-association of some items, given the label that each run of like gave them.
func coassociationAmong(labels matrix.Dense[uint16], like *consensus.Ensemble) matrix.Dense[float32] {
	c := consensus.NewCoassociation(&consensus.Ensemble{Labels: labels, Clusters: like.Clusters, Pairwise: like.Pairwise})
	square := matrix.New[float32](labels.Rows, labels.Rows)
	for i := range square.Rows {
		c.Row(square.Row(i), i)
	}
	return square
}
