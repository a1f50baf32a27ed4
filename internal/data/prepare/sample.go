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

// within returns the sample of about so many cells, and of at least least rows.
func (s sample) within(cells, width, least int) sample {
	return s.first(max(cells/max(width, 1), least))
}

// draw returns the n distinct rows of highest priority, and how many distinct rows there are.
func (c *census) draw(ctx context.Context, n int, seed uint64) ([]distinctRow, int, error) {
	stir := random.New(seed, "sample", 0).Uint64()
	boards := make(chan *leaderboard, 1<<c.bucketBits)
	err := parallel.With(ctx, 1<<c.bucketBits, func() func(int) error {
		var m merger
		board := &leaderboard{size: n}
		boards <- board
		return func(bucket int) error {
			distinct := m.merge(c, bucket)
			board.offers += len(distinct)
			for i := range distinct {
				r := &distinct[i]
				if priority := r.weight * (1 << 53) / float64(int64(random.Mix(r.key^stir)>>11+1)); priority >= board.floor {
					r.priority = priority
					board.add(*r)
				}
			}
			return nil
		}
	})
	close(boards)
	all := <-boards
	for board := range boards {
		all.rows, all.offers = append(all.rows, board.rows...), all.offers+board.offers
	}
	all.prune()
	slices.SortFunc(all.rows, func(a, b distinctRow) int {
		if a.priority != b.priority {
			return cmp.Compare(b.priority, a.priority)
		}
		return cmp.Compare(a.key, b.key)
	})
	return all.rows[:min(n, len(all.rows))], all.offers, err
}

// leaderboard keeps at least the size rows of highest priority among those offered.
type leaderboard struct {
	size, offers int
	floor        float64
	rows         []distinctRow
}

// add takes a row that reaches the floor.
func (l *leaderboard) add(r distinctRow) {
	if l.rows = append(l.rows, r); len(l.rows)/2 > l.size {
		l.prune()
	}
}

func (l *leaderboard) prune() {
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
