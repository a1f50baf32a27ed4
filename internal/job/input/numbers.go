package input

import (
	"context"

	"github.com/concord/concord/internal/core/memory"
	"github.com/concord/concord/internal/data/dataset"
	"github.com/concord/concord/internal/job/plan"
	"github.com/concord/concord/internal/num/distance"
	"github.com/concord/concord/internal/num/matrix"
)

// NumberTable returns, as they are, the numeric columns that are no annotations, and their names.
func NumberTable(ctx context.Context, source *dataset.Source) (table distance.Given, names []string) {
	var slots []int // of those columns among all the numeric ones
	for i, slot := range source.Schema.Slots() {
		if column := source.Schema.Columns[i]; !column.Text && !column.Annotation {
			names, slots = append(names, column.Name), append(slots, slot)
		}
	}
	table.Rows, table.Cols = source.Rows(), len(slots)
	for _, start := range source.Starts {
		table.Starts = append(table.Starts, start-source.Starts[0])
	}
	width, _ := source.Schema.Widths()
	table.Part = func(i int) (matrix.Dense[float64], error) {
		chunk, err := source.Chunk(ctx, i)
		if err != nil {
			return matrix.Dense[float64]{}, err
		}
		return chunkNumbers(chunk, width, slots), nil
	}
	return table, names
}

// chunkNumbers returns some of a chunk's width numeric columns, in place if it can.
func chunkNumbers(chunk *dataset.Chunk, width int, slots []int) matrix.Dense[float64] {
	part, whole := matrix.Dense[float64]{Rows: chunk.Rows, Cols: len(slots), Data: chunk.Float64}, len(slots) == width
	if whole && len(chunk.Float64) > 0 {
		return part
	}
	if whole && chunk.Sparse == nil {
		part.Data = make([]float64, part.Rows*part.Cols)
		chunk.Numbers(part.Data, 0) // as one long row
		return part
	}
	part.Data = memory.Table[float64](part.Rows, part.Cols)
	cells := make([]float64, width)
	for row := range chunk.Rows {
		chunk.Numbers(cells, row)
		for j, slot := range slots {
			part.Row(row)[j] = cells[slot]
		}
	}
	return part
}

// ReadNumbers loads the NumberTable of a dataset.
func ReadNumbers(ctx context.Context, t *plan.Task, role string) (matrix.Dense[float64], error) {
	source, err := t.Source(ctx, role)
	if err != nil {
		return matrix.Dense[float64]{}, err
	}
	table, _ := NumberTable(ctx, source)
	all := matrix.New[float64](table.Rows, table.Cols)
	return all, table.CopyTo(ctx, all.Data)
}
