package live_test

import (
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/concord/concord/client"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

// Two senders of one producer start at random places, and each divides the rows in its own way.
func TestNumberedRowsCountOnceHoweverTheyAreReplayed(t *testing.T) {
	inBubble(t, func(t *testing.T) {
		s, r := newStream(t, &concordv1.StreamOptions{K: 2, Runs: 4, Window: 400}), seeded()
		rows, _ := blobs(r, 400, west, east)
		for done := 0; done < len(rows); done += 100 {
			var senders sync.WaitGroup
			for range 2 {
				first, size := r.IntN(done+1), 5+r.IntN(40)
				senders.Go(func() {
					labelled := 0
					table := &pieces{client.Rows(rows), slices.Collect(slices.Chunk(rows[first:done+100], size))}
					err := s.FeedWith(t.Context(), s.stream, table, client.FeedOptions{Producer: "q", Sequence: int64(first)}, func(l client.Labelled) error {
						labelled += len(slices.DeleteFunc(l.GetLabels().GetClusters(), func(cluster int32) bool { return cluster == 0 }))
						return nil
					})
					if err != nil || labelled != done+100-first {
						t.Errorf("from row %d, %d rows were labelled: %v", first, labelled, err)
					}
				})
			}
			senders.Wait()
		}
		var want []string
		for i := range rows {
			want = append(want, fmt.Sprint("q:", i))
		}
		if ids, _ := s.retained(); s.get().GetItems() != 400 || !slices.Equal(ids, want) {
			t.Errorf("the stream has %d items: %v", s.get().GetItems(), ids)
		}
	})
}

// pieces is a table in the given chunks.
type pieces struct {
	client.Table
	left [][][]float32
}

func (p *pieces) Next() (*client.Chunk, error) {
	if len(p.left) == 0 {
		return nil, io.EOF
	}
	first := p.left[0]
	p.left = p.left[1:]
	return chunkOf(first), nil
}

func TestNumberedRowsLeaveNoGapAtARefusal(t *testing.T) {
	inBubble(t, func(t *testing.T) {
		s := newStream(t, &concordv1.StreamOptions{K: 2, Runs: 4})
		rows, _ := blobs(seeded(), 60, west, east)
		feed := func(first int64) error {
			table := &pieces{client.Rows(rows), slices.Collect(slices.Chunk(rows, 10))}
			return s.FeedWith(t.Context(), s.stream, table, client.FeedOptions{Producer: "q", Sequence: first}, func(client.Labelled) error { return nil })
		}
		rows[25][0] = float32(math.Inf(1))
		if err := feed(0); !errors.Is(err, client.ErrInvalid) || !strings.Contains(err.Error(), "item 26") || s.get().GetItems() != 20 {
			t.Errorf("%d items were taken: %v", s.get().GetItems(), err)
		}
		rows[25][0] = 0
		check(t, feed(0))
		if err := feed(1); err == nil || !strings.Contains(err.Error(), "the next new one is 60") || s.get().GetItems() != 60 {
			t.Errorf("with other rows under old numbers there are %d items: %v", s.get().GetItems(), err)
		}
	})
}

func TestBadRowsAreSkippedBeforeAndAfterTheFirstModel(t *testing.T) {
	inBubble(t, func(t *testing.T) {
		s := newStream(t, &concordv1.StreamOptions{K: 2, Runs: 8, Metric: "cosine", Preparation: &concordv1.Preparation{Missing: "error", Weights: "3"}})
		rows := [][]float32{{1, float32(math.Inf(1)), 1}, {1, 0, 1}, {float32(math.NaN()), 1, 1}, {0, 0, 1}, {0, 1, 1}, {1, 0.1, 2}, {1, 1, -1}}
		for round := range 2 {
			var rejected []string
			var kept []float32
			options := client.FeedOptions{Reject: func(row client.Rejected) error {
				rejected = append(rejected, fmt.Sprint(row.Sequence, " ", row.Row))
				return nil
			}}
			check(t, s.FeedWith(t.Context(), s.stream, client.Rows(rows), options, func(l client.Labelled) error {
				if kept = l.Batch.Float32; len(l.GetLabels().GetClusters()) != l.Batch.Rows {
					t.Errorf("%d rows have the labels %v", l.Batch.Rows, l.GetLabels())
				}
				return nil
			}))
			want := []string{"1 1,+Inf,1", "3 ,1,1", "4 0,0,1", "7 1,1,-1"}
			if !slices.Equal(rejected, want) || !slices.Equal(kept, slices.Concat(rows[1], rows[4], rows[5])) || s.get().GetItems() != int64(3*round+3) {
				t.Errorf("round %d: rejected %q, and kept %v", round, rejected, kept)
			}
		}
		// What is wrong with every row is not put aside row by row.
		p := s.produce(client.ProducerOptions{SkipBadRows: true})
		if _, err := p.Label(chunkOf([][]float32{{1, 2}})); !errors.Is(err, client.ErrInvalid) {
			t.Errorf("a batch of another width: %v", err)
		}
	})
}
