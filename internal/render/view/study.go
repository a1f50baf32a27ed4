package view

import (
	"context"
	"slices"
	"strconv"

	"github.com/concord/concord/internal/core/parallel"
	"github.com/concord/concord/internal/data/dataset"
	"github.com/concord/concord/internal/num/matrix"
)

// study is what was read from the table about a sample of the items.
type study struct {
	items    []int32
	names    []string
	original matrix.Dense[float64]
	prepared matrix.Dense[float32]
	ids      map[int32]string // of other items
}

// affordable returns how many items to study.
func (c Clustering) affordable() int {
	const cells, fewest, most = 1 << 20, 300, 20_000
	if c.Recipe == nil {
		return 0
	}
	return min(max(cells/len(c.Recipe.Origin), fewest), most)
}

// study reads the features of items, and the ids of named.
func (c Clustering) study(ctx context.Context, items, named []int32) (*study, error) {
	slices.Sort(named)
	ids := make([]string, len(named))
	err := Visit(ctx, c.Source, named, func(part *dataset.Chunk, first int) error {
		copy(ids[first:], part.IDs)
		return nil
	})
	s := &study{items: items, ids: map[int32]string{}}
	for i, item := range named {
		if s.ids[item] = brief(ids[i]); ids[i] == "" {
			s.ids[item] = strconv.Itoa(int(item) + 1)
		}
	}
	if err != nil || c.Recipe == nil {
		return s, err
	}
	s.names = c.Recipe.Names()
	s.original, s.prepared = matrix.New[float64](len(items), len(s.names)), matrix.New[float32](len(items), c.Recipe.Width())
	binding, err := c.Recipe.Bind(c.Source.Schema)
	if err != nil {
		return nil, err
	}
	return s, Visit(ctx, c.Source, items, func(part *dataset.Chunk, first int) error {
		block, err := binding.Prepare(part, 0)
		copy(s.prepared.Data[first*s.prepared.Cols:], block.Data)
		copy(s.original.Data[first*s.original.Cols:], binding.Original(part).Data)
		return err
	})
}

// Visit calls do, on all cores, with the rows that each chunk has of items, which
// ascend, and with the place in items of the first of them.
func Visit(ctx context.Context, source *dataset.Source, items []int32, do func(part *dataset.Chunk, first int) error) error {
	width, _ := source.Schema.Widths()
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
		rows := make([]int, end-first)
		for n := range rows {
			rows[n] = int(items[first+n]) - source.Starts[i]
		}
		return do(chunk.Select(width, rows), first)
	})
}
