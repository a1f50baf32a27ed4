package prepare

import (
	"cmp"
	"context"
	"slices"

	"github.com/concord/concord/internal/core/parallel"
	"github.com/concord/concord/internal/core/random"
	"github.com/concord/concord/internal/data/dataset"
)

// sample is distinct rows in falling order of priority = weight / u, where u in
// (0, 1] comes from a row's content. Any first n rows, each weighing at least the
// next row's priority, estimate every sum without bias (Duffield, Lund and
// Thorup 2007).
type sample struct {
	rows       []rowRef
	weights    []float64
	priorities []float64
}

func (s sample) row(i int) rowRef { return s.rows[i] }

// first returns the sample of at most n rows.
func (s sample) first(n int) sample {
	if n >= len(s.rows) {
		return s
	}
	weights := make([]float64, n)
	for i := range weights {
		weights[i] = max(s.weights[i], s.priorities[n])
	}
	return sample{s.rows[:n], weights, s.priorities[:n]}
}

// within returns a sample of about so many cells, but of at least minRows rows.
func (s sample) within(cells, width, minRows int) sample {
	return s.first(max(cells/max(width, 1), minRows))
}

// draw returns the n distinct rows of highest priority, and how many distinct rows there are.
func (c *keyIndex) draw(ctx context.Context, n int, seed uint64) ([]distinctRow, int, error) {
	return c.drawAbove(ctx, n, 0, seed)
}

// drawAbove is draw among the rows whose priority reaches a floor.
func (c *keyIndex) drawAbove(ctx context.Context, n int, floor float64, seed uint64) ([]distinctRow, int, error) {
	seedHash := random.New(seed, "sample", 0).Uint64()
	tops := make(chan *topRows, 1<<c.bucketBits)
	err := parallel.With(ctx, 1<<c.bucketBits, func() func(int) error {
		var m merger
		top := &topRows{size: n, floor: floor}
		tops <- top
		return func(bucket int) error {
			distinct := m.merge(c, bucket)
			top.seen += len(distinct)
			for i := range distinct {
				r := &distinct[i]
				if priority := r.weight * (1 << 53) / float64(int64(random.Mix(r.key^seedHash)>>11+1)); priority >= top.floor {
					r.priority = priority
					top.add(*r)
				}
			}
			return nil
		}
	})
	close(tops)
	all := <-tops
	for top := range tops {
		all.rows, all.seen = append(all.rows, top.rows...), all.seen+top.seen
	}
	all.prune()
	return highest(all.rows, n), all.seen, err
}

// highest sorts rows by falling priority, and returns the first n.
func highest(rows []distinctRow, n int) []distinctRow {
	slices.SortFunc(rows, func(a, b distinctRow) int {
		if a.priority != b.priority {
			return cmp.Compare(b.priority, a.priority)
		}
		return cmp.Compare(a.key, b.key)
	})
	return rows[:min(n, len(rows))]
}

// topRows keeps at least the size rows of highest priority among those offered.
type topRows struct {
	size, seen int
	floor      float64
	rows       []distinctRow
}

// add takes a row that reaches the floor.
func (l *topRows) add(r distinctRow) {
	l.rows = append(l.rows, r)
	if len(l.rows)/2 > l.size {
		l.prune()
	}
}

func (l *topRows) prune() {
	if len(l.rows)-2 <= l.size {
		return
	}
	priorities := make([]weighted, len(l.rows))
	for i, r := range l.rows {
		priorities[i] = weighted{r.priority, 1}
	}
	l.floor = quantile(priorities, float64(len(l.rows)-l.size-1)/float64(len(l.rows)))
	l.rows = slices.DeleteFunc(l.rows, func(r distinctRow) bool { return r.priority < l.floor })
}

// sampleOf returns a sample that lacks only its rows' cells.
func sampleOf(drawn []distinctRow) sample {
	s := sample{make([]rowRef, len(drawn)), make([]float64, len(drawn)), make([]float64, len(drawn))}
	for i, r := range drawn {
		s.weights[i], s.priorities[i] = r.weight, r.priority
	}
	return s
}

// gather fetches the drawn rows. It holds on to a chunk only if most of it is drawn.
func gather(ctx context.Context, source *dataset.Source, b *Binding, drawn []distinctRow) (sample, error) {
	s, byChunk := sampleOf(drawn), make([][]int, source.Chunks())
	for i, r := range drawn {
		byChunk[r.chunk] = append(byChunk[r.chunk], i)
	}
	return s, parallel.Try(ctx, source.Chunks(), func(c int) error {
		if len(byChunk[c]) == 0 {
			return nil
		}
		chunk, err := source.Chunk(ctx, c)
		if err != nil {
			return err
		}
		rows := make([]int, len(byChunk[c]))
		for n, i := range byChunk[c] {
			rows[n] = int(drawn[i].row)
		}
		if 2*len(rows) < chunk.Rows {
			chunk = chunk.Select(b.width, rows)
			for n := range rows {
				rows[n] = n
			}
		}
		chunk = b.withGaps(chunk)
		for n, i := range byChunk[c] {
			s.rows[i] = rowRef{chunk, rows[n], source.Starts[c] + int(drawn[i].row)}
		}
		return nil
	})
}
