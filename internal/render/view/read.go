package view

import (
	"context"
	"slices"
	"strconv"

	"github.com/concord/concord/internal/core/parallel"
	"github.com/concord/concord/internal/data/dataset"
	"github.com/concord/concord/internal/data/prepare"
	"github.com/concord/concord/internal/num/matrix"
)

// Visit calls do, on all cores, with the rows that each chunk has of items, which
// ascend, and with the place in items of the first of them.
func Visit(ctx context.Context, source *dataset.Source, items []int32, do func(part *dataset.Chunk, first int) error) error {
	numbers, _ := source.Schema.Widths()
	return parallel.Try(ctx, source.Chunks(), func(i int) error {
		first, _ := slices.BinarySearch(items, int32(source.Starts[i]))
		end, _ := slices.BinarySearch(items, int32(source.Starts[i+1]))
		if first == end {
			return nil
		}
		chunk, err := source.Chunk(ctx, i)
		if err != nil {
			return err
		}
		if end-first < chunk.Rows {
			rows := make([]int, end-first)
			for n := range rows {
				rows[n] = int(items[first+n]) - source.Starts[i]
			}
			chunk = chunk.Select(numbers, rows)
		}
		return do(chunk, first)
	})
}

// VisitPieces is Visit with rows that stay small when each grows to width cells.
func VisitPieces(ctx context.Context, source *dataset.Source, items []int32, width int, do func(part *dataset.Chunk, first int) error) error {
	return Visit(ctx, source, items, func(part *dataset.Chunk, first int) error {
		for lo, piece := range part.Pieces(width) {
			if err := do(piece, first+lo); err != nil {
				return err
			}
		}
		return nil
	})
}

// readIDs gives an item without an id its number. Of a sample, long ids are cut to keep the view small.
func readIDs(ctx context.Context, source *dataset.Source, items []int32) ([]string, error) {
	const sampledLength = 64
	ids := make([]string, len(items))
	err := Visit(ctx, source, items, func(part *dataset.Chunk, first int) error {
		copy(ids[first:], part.IDs)
		return nil
	})
	for i, id := range ids {
		switch {
		case id == "":
			ids[i] = strconv.Itoa(int(items[i]) + 1)
		case len(items) < source.Rows():
			ids[i] = shortened(id, sampledLength)
		default:
			ids[i] = brief(id)
		}
	}
	return ids, err
}

// readFeatures returns some of the recipe's features, in their own units, for items that ascend.
func readFeatures(ctx context.Context, source *dataset.Source, recipe *prepare.Recipe, items, features []int32) (matrix.Dense[float64], error) {
	values := matrix.New[float64](len(items), len(features))
	binding, err := recipe.Bind(source.Schema)
	if err != nil {
		return values, err
	}
	return values, VisitPieces(ctx, source, items, 16*len(recipe.Origin), func(part *dataset.Chunk, first int) error { // pieces that stay in cache
		copy(values.Data[first*values.Cols:], binding.Original(part).SelectColumns(features).Data)
		return nil
	})
}

// cells is one column of some items, as text or as numbers.
type cells struct {
	texts   []string
	numbers []float64
}

func readCells(ctx context.Context, source *dataset.Source, columns []int, items []int32) ([]cells, error) {
	all, slots := make([]cells, len(columns)), source.Schema.Slots()
	for i, column := range columns {
		if source.Schema.Columns[column].Text {
			all[i].texts = make([]string, len(items))
		} else {
			all[i].numbers = make([]float64, len(items))
		}
	}
	width, _ := source.Schema.Widths()
	return all, Visit(ctx, source, items, func(part *dataset.Chunk, first int) error {
		for i, column := range columns {
			if all[i].texts != nil {
				copy(all[i].texts[first:], part.Texts[slots[column]])
				continue
			}
			for row := range part.Rows {
				all[i].numbers[first+row] = part.Number(width, row, slots[column])
			}
		}
		return nil
	})
}
