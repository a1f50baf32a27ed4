package tables

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/concord/concord/internal/data/dataset"
	"github.com/concord/concord/internal/data/prepare"
	"github.com/concord/concord/internal/job/input"
	"github.com/concord/concord/internal/job/plan"
	"github.com/concord/concord/internal/node/wire"
	"github.com/concord/concord/internal/num/matrix"
	nodev1 "github.com/concord/concord/proto/concord/node/v1"
)

// joinedWriter writes the joined dataset: the points, and then the first table's weights and annotations.
type joinedWriter struct {
	task           *plan.Task
	note           *joinNote
	points         matrix.Dense[float32]
	ids            []string
	schema         dataset.Schema
	width          int       // of the first table's numbers
	numbers, texts []int     // the slots that are taken from it
	absent         []float32 // those numbers, for an item that it lacks
}

func writeJoined(ctx context.Context, t *plan.Task, roles []string, points matrix.Dense[float32], ids []string, note *joinNote) error {
	first, err := t.Source(ctx, plan.Main)
	if err != nil {
		return err
	}
	w := &joinedWriter{task: t, note: note, points: points, ids: ids, schema: dataset.Schema{IDName: first.Schema.IDName}}
	recipes := make([]*prepare.Recipe, len(roles))
	for i, role := range roles {
		var message nodev1.Recipe
		if err := t.Read(ctx, t.Input(ofTable(plan.BlobRecipe, role))[0], &message); err != nil {
			return err
		}
		if recipes[i], err = wire.DecodeRecipe(&message); err != nil {
			return err
		}
		w.addFeatures(nameOf(role), recipes[i])
	}
	if err := w.addAnnotations(first.Schema, recipes[0]); err != nil {
		return err
	}
	note.Numbers, note.Texts = int32(points.Cols+len(w.numbers)), int32(len(w.texts))
	for i := range first.Chunks() {
		chunk, err := first.Chunk(ctx, i)
		if err == nil {
			err = w.write(ctx, first.Starts[i], first.Starts[i+1], chunk)
		}
		if err != nil {
			return err
		}
	}
	if err := w.write(ctx, first.Rows(), points.Rows, nil); err != nil {
		return err
	}
	return t.Write(ctx, blobJoinedSchema, wire.EncodeSchema(&w.schema))
}

func (w *joinedWriter) addFeatures(table string, recipe *prepare.Recipe) {
	names := recipe.PointNames()
	for len(names) < recipe.Width() {
		names = append(names, fmt.Sprintf("%s:component %d", table, len(names)+1))
	}
	for _, name := range names {
		w.schema.Columns = append(w.schema.Columns, dataset.Column{Name: name})
	}
}

func (w *joinedWriter) addAnnotations(schema *dataset.Schema, recipe *prepare.Recipe) error {
	const maxAnnotations = 100
	weights, err := prepare.NamedColumns(schema, prepare.Options{Weights: input.Preparation(w.task).Weights})
	if err != nil {
		return err
	}
	isFeature, slots := make([]bool, len(schema.Columns)), schema.Slots()
	for _, column := range slices.Concat(recipe.Numbers, recipe.Categories) {
		isFeature[column.Index] = true
	}
	w.width, _ = schema.Widths()
	for i, column := range schema.Columns {
		switch {
		case slices.Contains(weights, i):
			w.numbers, w.absent, w.note.Weights = append(w.numbers, slots[i]), append(w.absent, 1), len(w.schema.Columns)+1
		case isFeature[i] || len(w.numbers)+len(w.texts) >= maxAnnotations:
			continue
		case column.Text:
			w.texts = append(w.texts, slots[i])
		default:
			w.numbers, w.absent = append(w.numbers, slots[i]), append(w.absent, float32(math.NaN()))
		}
		w.schema.Columns = append(w.schema.Columns, dataset.Column{Name: prepare.ColumnOf(schema, i).Label(), Text: column.Text, Annotation: true})
	}
	return nil
}

// write stores items first to end−1, which are the rows of a chunk of the first table, or without one are not in it.
func (w *joinedWriter) write(ctx context.Context, first, end int, from *dataset.Chunk) error {
	const cellsPerChunk = 1 << 18
	width := int(w.note.Numbers)
	for lo, step := first, 1+cellsPerChunk/len(w.schema.Columns); lo < end; lo += step {
		hi := min(end, lo+step)
		chunk := &dataset.Chunk{Rows: hi - lo, IDs: plan.Span(w.ids, lo, hi), Float32: make([]float32, 0, (hi-lo)*width)}
		for item := lo; item < hi; item++ {
			chunk.Float32 = append(chunk.Float32, w.points.Row(item)...)
			for j, slot := range w.numbers {
				value := w.absent[j]
				if from != nil {
					value = float32(from.Number(w.width, item-first, slot))
				}
				chunk.Float32 = append(chunk.Float32, value)
			}
		}
		for _, slot := range w.texts {
			cells := make([]string, chunk.Rows)
			if from != nil {
				copy(cells, from.Texts[slot][lo-first:])
			}
			chunk.Texts = append(chunk.Texts, cells)
		}
		data, precision, err := wire.MarshalRows(wire.EncodeRows(chunk))
		if err == nil {
			err = w.task.WriteBytes(ctx, blobJoined, data)
		}
		if err != nil {
			return err
		}
		w.note.Chunks = append(w.note.Chunks, joinedChunk{int32(chunk.Rows), int32(precision)})
	}
	return nil
}
