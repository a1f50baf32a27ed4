package ensemble

import (
	"context"
	"slices"

	"github.com/concord/concord/internal/core/packed"
	"github.com/concord/concord/internal/job/plan"
	"github.com/concord/concord/internal/method/base"
	"github.com/concord/concord/internal/num/distance"
	"github.com/concord/concord/internal/num/matrix"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

// The blobs of a space: what runs read, and what carries their results back to the rows.
const (
	BlobSpace = "space"
	BlobRows  = "rows"
	// BlobFeatures names the features, if runs draw them. Components have no names.
	BlobFeatures = "features"
	// BlobTableRecipe tells the features of a space of pairs, if it has any. It makes no model.
	BlobTableRecipe = "table recipe"
)

// spaceHead is the first blob of a space. The arrays follow as they lie in memory,
// so that reading them copies nothing.
type spaceHead struct {
	Items  int
	Metric distance.Metric
	Centre []float64
}

// ItemRows is the rows of a dataset.
type ItemRows struct {
	IDs []string
	Of  []int32 // each row's distinct item, or -1 if it is not usable
}

// writeSpace counts the items' copies from rows.
func writeSpace(ctx context.Context, t *plan.Task, space base.Space, weights []float64, rows ItemRows) error {
	copies := make([]float64, len(weights))
	for _, item := range rows.Of {
		if item >= 0 {
			copies[item]++
		}
	}
	head, err := plan.Encode(spaceHead{len(weights), space.Metric, space.Centre})
	if err != nil {
		return err
	}
	for _, part := range [][]byte{
		head, packed.Bytes(weights), packed.Bytes(copies),
		packed.Bytes(space.Points.Data), packed.Bytes(space.Observations.Data), packed.Bytes(space.Distances.Cells),
	} {
		if err := t.WriteBytes(ctx, BlobSpace, part); err != nil {
			return err
		}
	}
	return t.WriteLabels(ctx, BlobRows, &concordv1.Labels{Ids: rows.IDs, Clusters: rows.Of})
}

// ReadItems returns the input BlobSpace, which the caller must not change.
func ReadItems(ctx context.Context, t *plan.Task) (items base.Items, err error) {
	var parts [6][]byte
	for i, blob := range t.Input(BlobSpace) {
		if parts[i], err = t.Blobs.Get(ctx, blob); err != nil {
			return items, err
		}
	}
	var head spaceHead
	if err := plan.Decode(parts[0], &head); err != nil {
		return items, err
	}
	items.Weights, items.Copies = packed.Values[float64](parts[1]), packed.Values[float64](parts[2])
	items.Space = base.Space{Metric: head.Metric, Centre: head.Centre, Points: unpackRows[float32](parts[3], head.Items), Observations: unpackRows[float64](parts[4], head.Items)}
	if cells := packed.Values[float64](parts[5]); len(cells) > 0 {
		items.Distances = distance.Matrix[float64]{N: head.Items, Cells: cells}
	}
	return items, nil
}

func unpackRows[T float32 | float64](data []byte, rows int) matrix.Dense[T] {
	cells := packed.Values[T](data)
	return matrix.Dense[T]{Rows: min(rows, len(cells)), Cols: len(cells) / rows, Data: cells}
}

// ReadItemRows returns the input blobRows.
func ReadItemRows(ctx context.Context, t *plan.Task) (ItemRows, error) {
	return readItemRows(ctx, t, BlobRows)
}

// readItemRows returns the ids and the clusters of an input that holds labels.
func readItemRows(ctx context.Context, t *plan.Task, name string) (rows ItemRows, err error) {
	var parts [][]int32
	for _, blob := range t.Input(name) {
		var chunk concordv1.ResultChunk
		if err := t.Read(ctx, blob, &chunk); err != nil {
			return rows, err
		}
		rows.IDs, parts = append(rows.IDs, chunk.GetLabels().GetIds()...), append(parts, chunk.GetLabels().GetClusters())
	}
	rows.Of = slices.Concat(parts...)
	return rows, nil
}

// ByRow gives each row the values of its item, and a row without one the given value throughout.
func ByRow[T any](rows ItemRows, values []T, width int, otherwise T) matrix.Dense[T] {
	spread := matrix.New[T](len(rows.Of), width)
	for row, item := range rows.Of {
		for j := range width {
			if spread.Data[row*width+j] = otherwise; item >= 0 {
				spread.Data[row*width+j] = values[int(item)*width+j]
			}
		}
	}
	return spread
}
