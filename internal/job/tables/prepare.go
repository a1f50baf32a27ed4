package tables

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/concord/concord/internal/core/memory"
	"github.com/concord/concord/internal/core/packed"
	"github.com/concord/concord/internal/core/parallel"
	"github.com/concord/concord/internal/data/dataset"
	"github.com/concord/concord/internal/data/prepare"
	"github.com/concord/concord/internal/job/input"
	"github.com/concord/concord/internal/job/plan"
	"github.com/concord/concord/internal/node/wire"
	"github.com/concord/concord/internal/num/matrix"
	nodev1 "github.com/concord/concord/proto/concord/node/v1"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

// What preparation leaves of each table, beside its recipe.
const (
	blobPoints = "points" // of every row
	blobItems  = "items"  // a Labels: the ids, and 1 for a usable row
	blobSchema = "schema" // with the features named as in the recipe
)

// roleFirst is the first table, in a task that prepares another.
const roleFirst = "first"

// bytesPerID is for an id in a list and in a map, with its text.
const bytesPerID = 160

type prepareArguments struct {
	Role     string
	Alone    bool // there is no other table
	Metric   string
	Clusters int
}

type preparedNote struct {
	prepare.Report
	Width int
}

func (s *tablesPlan) prepare() error {
	spec, first := s.given.GetSpec(), s.given.GetDatasets()[plan.Main]
	clusters := int(max(spec.GetCluster().GetK(), spec.GetStability().GetK().GetHigh()))
	var tasks []plan.Call[preparedNote]
	for _, role := range s.roles {
		stored := s.given.GetDatasets()[role]
		rows := int64(plan.RowCount(stored))
		needs := plan.Needs{Datasets: map[string]*nodev1.StoredDataset{plan.Main: stored}, Memory: input.PrepareMemory(stored, 1) + bytesPerID*rows}
		// The plan does not see how wide the points will be.
		needs.Extra = s.FitMemory(stored, rows, false)
		if role != plan.Main && spec.GetPreparation().GetBatch() != "" {
			needs.Datasets[roleFirst] = first
			needs.Memory += bytesPerID * int64(plan.RowCount(first))
		}
		tasks = append(tasks, stepPrepare.Call(prepareArguments{role, len(s.roles) == 1, baseOf(spec).Metric.Canonical(), clusters}, needs))
	}
	done, err := plan.Run(s.Planner, "prepare", tasks...)
	s.prepared, s.blobs = done.Notes, done.Blobs
	return err
}

var stepPrepare = plan.NewStep("prepare table", func(ctx context.Context, t *plan.Task, a prepareArguments) (preparedNote, error) {
	note, err := prepareTable(ctx, t, a)
	if err != nil && a.Role != plan.Main {
		err = fmt.Errorf("%s: %w", nameOf(a.Role), err)
	}
	return note, err
})

func prepareTable(ctx context.Context, t *plan.Task, a prepareArguments) (note preparedNote, err error) {
	stored, err := t.Source(ctx, plan.Main)
	if err != nil {
		return note, err
	}
	source, options := stored, input.Preparation(t)
	options.Metric, options.Clusters = a.Metric, a.Clusters
	if a.Role != plan.Main {
		options = ofOtherTable(options, stored.Schema)
		if source, options.Batch, err = withBatches(ctx, t, stored, nameOf(a.Role)); err != nil {
			return note, err
		}
	}
	fitted, err := prepare.Fit(ctx, source, options, 1, t.Spec().GetSeed())
	if err != nil {
		return note, err
	}
	if err := writePoints(ctx, t, a.Role, source, fitted.Recipe); err != nil {
		return note, err
	}
	// The clusters are described by the table as it is stored.
	recipe, schema := *fitted.Recipe, *stored.Schema
	recipe.TableColumns, recipe.Batches = len(schema.Columns), nil
	if !a.Alone {
		qualify(&recipe, &schema, nameOf(a.Role))
	}
	err = cmp.Or(t.Write(ctx, ofTable(plan.BlobRecipe, a.Role), wire.EncodeRecipe(&recipe)), t.Write(ctx, ofTable(blobSchema, a.Role), wire.EncodeSchema(&schema)))
	return preparedNote{fitted.Report, recipe.Width()}, err
}

// ofOtherTable takes away the options that describe the first table. What is dropped there by name is dropped everywhere.
func ofOtherTable(o prepare.Options, schema *dataset.Schema) prepare.Options {
	o.Columns, o.Categorical, o.Normalize = nil, nil, ""
	o.Drop = slices.DeleteFunc(append(slices.Clone(o.Drop), o.Weights), func(name string) bool { return columnNamed(schema, name) < 0 })
	o.Weights = ""
	return o
}

func columnNamed(schema *dataset.Schema, name string) int {
	return slices.IndexFunc(schema.Columns, func(c dataset.Column) bool { return name != "" && c.Name == name })
}

// withBatches returns a further table, and the name of its batch column if the job has batches.
// A table that has no column of that name gets the first table's.
func withBatches(ctx context.Context, t *plan.Task, source *dataset.Source, name string) (*dataset.Source, string, error) {
	reference := t.Spec().GetPreparation().GetBatch()
	if reference == "" {
		return source, "", nil
	}
	first, err := t.Source(ctx, roleFirst)
	if err != nil {
		return nil, "", err
	}
	column, err := prepare.BatchColumn(first.Schema, reference)
	if err != nil {
		return nil, "", err
	}
	header := cmp.Or(first.Schema.Columns[column].Name, "the first table's batch")
	if columnNamed(source.Schema, header) >= 0 {
		return source, header, nil
	}
	batches, err := prepare.BatchNames(ctx, first, column)
	if err != nil {
		return nil, "", err
	}
	from, err := input.ListItems(ctx, plan.Main, first)
	if err != nil {
		return nil, "", err
	}
	to, err := input.ListItems(ctx, name, source)
	if err != nil {
		return nil, "", err
	}
	rows, _, err := from.Carry(matrix.Count(from.Rows), to)
	if err != nil {
		return nil, "", err
	}
	cells := make([]string, len(rows))
	for i, row := range rows {
		if row >= 0 {
			cells[i] = batches[row]
		}
	}
	return withText(source, header, cells), header, nil
}

// withText returns a table with one more column.
func withText(source *dataset.Source, name string, cells []string) *dataset.Source {
	schema := *source.Schema
	schema.Columns = append(slices.Clip(schema.Columns), dataset.Column{Name: name, Text: true})
	return &dataset.Source{Schema: &schema, Starts: source.Starts, Spill: source.Spill, Chunk: func(ctx context.Context, i int) (*dataset.Chunk, error) {
		chunk, err := source.Chunk(ctx, i)
		if err != nil {
			return nil, err
		}
		wider := *chunk
		wider.Texts = append(slices.Clip(wider.Texts), cells[source.Starts[i]:source.Starts[i+1]])
		return &wider, nil
	}}
}

// qualify puts a table's name before that of each feature, since two tables may both have a gene.
func qualify(recipe *prepare.Recipe, schema *dataset.Schema, table string) {
	recipe.Numbers, recipe.Categories, schema.Columns = slices.Clone(recipe.Numbers), slices.Clone(recipe.Categories), slices.Clone(schema.Columns)
	for _, columns := range [][]prepare.Column{recipe.Numbers, recipe.Categories} {
		for i, column := range columns {
			columns[i].Name = table + ":" + column.Label()
			schema.Columns[column.Index].Name = columns[i].Name
		}
	}
}

// writePoints takes every row of a table through its recipe.
func writePoints(ctx context.Context, t *plan.Task, role string, source *dataset.Source, recipe *prepare.Recipe) error {
	binding, err := recipe.Bind(source.Schema)
	if err != nil {
		return err
	}
	points, usable, ids := matrix.New[float32](source.Rows(), recipe.Width()), memory.Make[int32](source.Rows()), make([][]string, source.Chunks())
	err = parallel.Try(ctx, source.Chunks(), func(i int) error {
		chunk, err := source.Chunk(ctx, i)
		if err != nil {
			return err
		}
		ids[i] = chunk.IDs
		for lo, piece := range chunk.Pieces(points.Cols) {
			first := source.Starts[i] + lo
			block, err := binding.Prepare(piece, first)
			if err != nil {
				return err
			}
			copy(points.Data[first*points.Cols:], block.Data)
			for row, ok := range block.Usable {
				if ok {
					usable[first+row] = 1
				}
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	items := &concordv1.Labels{Ids: slices.Concat(ids...), Clusters: usable}
	return cmp.Or(t.WriteBytes(ctx, ofTable(blobPoints, role), packed.Bytes(points.Data)), t.Write(ctx, ofTable(blobItems, role), items))
}

// readPoints returns the points of a table that has so many rows. The caller must not change them.
func readPoints(ctx context.Context, t *plan.Task, role string, rows int) (matrix.Dense[float32], error) {
	data, err := t.Blobs.Get(ctx, t.Input(ofTable(blobPoints, role))[0])
	cells := packed.Values[float32](data)
	return matrix.Dense[float32]{Rows: rows, Cols: len(cells) / rows, Data: cells}, err
}
