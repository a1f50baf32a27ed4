package live_test

import (
	"errors"
	"io"
	"math"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"google.golang.org/protobuf/proto"

	"github.com/concord/concord/client"
	"github.com/concord/concord/internal/node/failure"
	"github.com/concord/concord/internal/node/wire"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

func containing(part string) func(string) bool {
	return func(text string) bool { return strings.Contains(text, part) }
}

func TestAnEarlyBatchIsAcknowledgedAndThenLabelled(t *testing.T) {
	inBubble(t, func(t *testing.T) {
		s := newStream(t, &concordv1.StreamOptions{K: 5})
		call := s.call(t.Context())
		check(t, call.Send(&concordv1.AppendItemsRequest{Sequence: 1, Rows: wire.EncodeRows(chunkOf([][]float32{{1, 2}}))}))
		var responses []*concordv1.AppendItemsResponse
		for len(responses) < 2 {
			if response := must(call.Recv())(t); response.GetSequence() == 1 {
				responses = append(responses, response)
			}
		}
		if !responses[0].GetPending() || responses[0].GetLabels() != nil || !slices.Equal(responses[1].GetLabels().GetClusters(), []int32{1}) {
			t.Errorf("the responses are %v", responses)
		}
		rows, _ := blobs(seeded(), 40, west, east)
		if l := must(s.produce(client.ProducerOptions{}).Label(chunkOf(rows)))(t); l.GetVersion() != 2 {
			t.Errorf("40 items were labelled by version %d, and the first is a model of one", l.GetVersion())
		}
	})
}

func TestItemsThatAllowNoModelGetNoClusterAndTheStreamLivesOn(t *testing.T) {
	inBubble(t, func(t *testing.T) {
		s, gap := newStream(t, &concordv1.StreamOptions{K: 2}), float32(math.NaN())
		p := s.produce(client.ProducerOptions{})
		if l := must(p.Label(chunkOf([][]float32{{gap, gap}})))(t); l.GetVersion() != 0 || l.GetProblem() == "" || l.GetLabels().GetClusters()[0] != 0 {
			t.Errorf("got %v", l.AppendItemsResponse)
		}
		l := must(p.Label(chunkOf([][]float32{{0, 0}, {gap, gap}, {9, 9}, {9, 8}})))(t)
		if !slices.Equal(l.GetLabels().GetClusters(), []int32{2, 0, 1, 1}) || s.get().GetProblem() != "" {
			t.Errorf("got %v", l.AppendItemsResponse)
		}
	})
}

func TestARepeatCountsOnceAndGetsTheSameLabels(t *testing.T) {
	inBubble(t, func(t *testing.T) {
		s := newStream(t, &concordv1.StreamOptions{K: 3, Window: 200, Runs: 8})
		rows, _ := blobs(seeded(), 600, center{0, 0}, center{3, 0})
		p := s.produce(client.ProducerOptions{Name: "sensor"})
		var first []client.Labelled
		for batch := range slices.Chunk(rows, 200) {
			first = append(first, must(p.Label(chunkOf(batch)))(t))
			s.caughtUp()
		}
		again := s.produce(client.ProducerOptions{Name: "sensor"})
		for _, want := range first {
			got := must(again.Label(want.Batch))(t)
			if want.Duplicate = true; !proto.Equal(got.AppendItemsResponse, want.AppendItemsResponse) {
				t.Errorf("batch %d got other labels, from version %d and not %d", want.GetSequence(), got.GetVersion(), want.GetVersion())
			}
		}
		_, err := s.produce(client.ProducerOptions{Name: "sensor", Sent: 1}).Label(first[0].Batch)
		if stream := s.get(); stream.GetItems() != 600 || first[2].GetVersion() != 2 || !errors.Is(err, client.ErrInvalid) {
			t.Errorf("%d items, the last by version %d; other rows under an old number: %v", stream.GetItems(), first[2].GetVersion(), err)
		}
	})
}

func TestABadBatchIsRefusedWholeBeforeAndAfterTheFirstModel(t *testing.T) {
	inBubble(t, func(t *testing.T) {
		s := newStream(t, &concordv1.StreamOptions{K: 2, Runs: 8, Metric: "cosine", Preparation: &concordv1.Preparation{Missing: "error", Weights: "w"}})
		schema := &client.Schema{Columns: []client.Column{{Name: "a"}, {Name: "b"}, {Name: "w"}}}
		good := chunkOf([][]float32{{1, 0, 1}, {0, 1, 1}, {1, 0.1, 2}})
		for round := range 2 {
			for want, bad := range map[string][]float32{
				`item 2 has an infinite value in column 2 ("b")`: {1, float32(math.Inf(1)), 1},
				`row 2, column 1 ("a") has no value`:             {float32(math.NaN()), 1, 1},
				"row 2 is all zeros":                             {0, 0, 1},
				`row 2, column 3 ("w")`:                          {1, 1, -1},
				"there are 5 numbers":                            {1, 1},
			} {
				l, err := s.produce(client.ProducerOptions{Schema: schema}).Label(chunkOf([][]float32{{1, 1, 1}, bad}))
				if l.Batch == nil || !errors.Is(err, client.ErrInvalid) || !strings.Contains(err.Error(), want) {
					t.Errorf("round %d: got %v, want %q", round, err, want)
				}
			}
			p := s.produce(client.ProducerOptions{Schema: schema})
			_, _ = p.Label(chunkOf([][]float32{{1}}))
			if l := must(p.Label(good))(t); l.GetOffset() != int64(3*round) {
				t.Errorf("round %d: the good batch is at %d", round, l.GetOffset())
			}
		}
		schema = &client.Schema{Columns: []client.Column{{Name: "b"}, {Name: "a"}, {Name: "w"}}}
		if _, err := s.produce(client.ProducerOptions{Schema: schema}).Label(good); err == nil || !strings.Contains(err.Error(), "same order") {
			t.Errorf("columns in another order: %v", err)
		}
	})
}

func TestProducersShareAStream(t *testing.T) {
	inBubble(t, func(t *testing.T) {
		const producers, batches, size = 4, 20, 10
		s := newStream(t, &concordv1.StreamOptions{K: 2, Runs: 8})
		rows, _ := blobs(seeded(), size, west, east)
		offsets := make([][]int64, producers)
		var group sync.WaitGroup
		for i := range producers {
			group.Go(func() {
				p := s.produce(client.ProducerOptions{})
				for range batches {
					_ = p.Send(chunkOf(rows)) // Receive has the error too
				}
				p.CloseSend()
				for l, err := p.Receive(); !errors.Is(err, io.EOF); l, err = p.Receive() {
					if offsets[i] = append(offsets[i], l.GetOffset()); err != nil || !slices.IsSorted(offsets[i]) {
						t.Errorf("offsets %v, %v", offsets[i], err)
						return
					}
				}
			})
		}
		group.Wait()
		all := slices.Compact(slices.Sorted(slices.Values(slices.Concat(offsets...))))
		if len(all) != producers*batches || s.get().GetItems() != producers*batches*size {
			t.Errorf("%d offsets for %d items", len(all), s.get().GetItems())
		}
	})
}

func TestACallerWhoDoesNotReadIsHeldBack(t *testing.T) {
	inBubble(t, func(t *testing.T) {
		const batches = 300
		s := newStream(t, &concordv1.StreamOptions{K: 2, Runs: 8})
		rows, _ := blobs(seeded(), 5, west, east)
		s.feed(rows)
		call, sent := s.call(t.Context()), atomic.Int64{}
		go func() {
			for sent.Load() < batches && call.Send(&concordv1.AppendItemsRequest{Sequence: sent.Load() + 1, Rows: wire.EncodeRows(chunkOf(rows))}) == nil {
				sent.Add(1)
			}
		}()
		synctest.Wait()
		if sent.Load() > 30 {
			t.Errorf("%d batches were taken with no response read", sent.Load())
		}
		for must(call.Recv())(t).GetSequence() < batches {
		}
	})
}

func TestDeletingAStreamEndsItsCalls(t *testing.T) {
	inBubble(t, func(t *testing.T) {
		s := newStream(t, &concordv1.StreamOptions{K: 1})
		p := s.produce(client.ProducerOptions{})
		must(p.Label(chunkOf([][]float32{{1}})))(t)
		watched := s.WatchStream(t.Context(), "test", 0, func(*concordv1.StreamVersion) error { return s.DeleteStream(t.Context(), "test") })
		if _, err := p.Receive(); !failure.NotFound.Is(err) || !failure.NotFound.Is(watched) {
			t.Errorf("the producer got %v, and the watcher %v", err, watched)
		}
		if again := create(t, s.Client, nil).get(); again.GetItems() != 0 || again.GetId() == s.stream.GetId() {
			t.Errorf("a new stream of that name is %v", again)
		}
	})
}
