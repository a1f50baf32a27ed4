package job

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/concord/concord/internal/core/packed"
	"github.com/concord/concord/internal/method/base"
	"github.com/concord/concord/internal/num/distance"
	"github.com/concord/concord/internal/num/matrix"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

// The blobs of a space: what runs read, and what carries their results back to the rows.
const (
	blobSpace = "space"
	blobRows  = "rows"
)

// spaceHead is the first blob of a space. The arrays follow as they lie in memory,
// so that reading them copies nothing.
type spaceHead struct {
	Items  int
	Metric distance.Metric
	Centre []float64
}

// itemRows is the rows of a dataset.
type itemRows struct {
	ids []string
	of  []int32 // each row's distinct item, or -1 if it is not usable
}

// writeSpace counts the items' copies from rows.
func (t *task) writeSpace(ctx context.Context, space base.Space, weights []float64, rows itemRows) error {
	copies := make([]float64, len(weights))
	for _, item := range rows.of {
		if item >= 0 {
			copies[item]++
		}
	}
	head, err := json.Marshal(spaceHead{len(weights), space.Metric, space.Centre})
	if err != nil {
		return err
	}
	for _, part := range [][]byte{
		head, packed.Bytes(weights), packed.Bytes(copies),
		packed.Bytes(space.Points.Data), packed.Bytes(space.Observations.Data), packed.Bytes(space.Distances.Cells),
	} {
		if err := t.writeBytes(ctx, blobSpace, part); err != nil {
			return err
		}
	}
	return t.writeLabels(ctx, blobRows, &concordv1.Labels{Ids: rows.ids, Clusters: rows.of})
}

// items returns the input blobSpace, which the caller must not change.
func (t *task) items(ctx context.Context) (items base.Items, err error) {
	var parts [6][]byte
	for i, blob := range t.input(blobSpace) {
		if parts[i], err = t.blobs.Get(ctx, blob); err != nil {
			return items, err
		}
	}
	var head spaceHead
	if err := json.Unmarshal(parts[0], &head); err != nil {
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

// itemRows returns the input blobRows.
func (t *task) itemRows(ctx context.Context) (rows itemRows, err error) {
	var parts [][]int32
	for _, blob := range t.input(blobRows) {
		var chunk concordv1.ResultChunk
		if err := t.read(ctx, blob, &chunk); err != nil {
			return rows, err
		}
		rows.ids, parts = append(rows.ids, chunk.GetLabels().GetIds()...), append(parts, chunk.GetLabels().GetClusters())
	}
	rows.of = slices.Concat(parts...)
	return rows, nil
}

// byRow gives each row the values of its item, and a row without one the given value throughout.
func byRow[T any](rows itemRows, values []T, width int, otherwise T) matrix.Dense[T] {
	spread := matrix.New[T](len(rows.of), width)
	for row, item := range rows.of {
		for j := range width {
			if spread.Data[row*width+j] = otherwise; item >= 0 {
				spread.Data[row*width+j] = values[int(item)*width+j]
			}
		}
	}
	return spread
}
