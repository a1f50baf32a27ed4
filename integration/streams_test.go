//go:build unix

package integration

import (
	"errors"
	"io"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/concord/concord/client"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

// numberedBatch has items whose ids count from first, and which alternate between two groups.
func numberedBatch(r *rand.Rand, first, rows int) *client.Chunk {
	chunk := &client.Chunk{Rows: rows}
	for item := first; item < first+rows; item++ {
		chunk.IDs = append(chunk.IDs, strconv.Itoa(item))
		chunk.Float64 = append(chunk.Float64, float64(item%2*5)+r.Float64(), r.Float64())
	}
	return chunk
}

// Each fault comes with 32 batches under way, of which some travel in the log and some through the store.
func TestStreamLosesAndRepeatsNothingThroughFaults(t *testing.T) {
	t.Parallel()
	streamThroughFaults(t, false, killLeader, pauseLeader, killAll)
}

func TestNumberedRowsCountOnceThroughAFault(t *testing.T) {
	t.Parallel()
	streamThroughFaults(t, true, killLeader)
}

func streamThroughFaults(t *testing.T, numberRows bool, faults ...fault) {
	const batchesPerFault = 60
	ctx, c := t.Context(), startCluster(t, layout{coordinators: 3})
	options := &concordv1.StreamOptions{K: 2, Window: 1_000_000, Sample: 300, Runs: 8}
	_, err := c.client.CreateStream(ctx, client.StreamRequest{Name: "s", Options: options})
	check(t, err)
	p := c.client.Produce(ctx, "s", client.ProducerOptions{})
	go func() {
		defer p.CloseSend()
		r, sent := rand.New(rand.NewPCG(1, 2)), 0
		for range batchesPerFault * (len(faults) + 1) {
			rows := []int{2, 40, 1200}[r.IntN(3)]
			send := p.Send
			if numberRows {
				send = func(batch *client.Chunk) error { return p.SendNumbered(batch, int64(sent)) }
			}
			if send(numberedBatch(r, sent, rows)) != nil {
				return
			}
			sent += rows
		}
	}()

	var clusters []int32
	leader, mend := c.awaitHealth(), func() {}
	for batch := 1; ; batch++ {
		l, err := p.Receive()
		if errors.Is(err, io.EOF) {
			break
		}
		if check(t, err); l.GetRepeatedRows() == 0 && l.GetOffset() != int64(len(clusters)) {
			t.Fatalf("batch %d is at offset %d, after %d items", batch, l.GetOffset(), len(clusters))
		}
		clusters = append(clusters, l.GetLabels().GetClusters()...)
		switch turn := batch / batchesPerFault; {
		case batch%batchesPerFault == 0 && turn <= len(faults):
			mend = faults[turn-1].inflict(c, leader)
		case batch%batchesPerFault == 40: // which was sent after the fault
			mend()
			leader = c.awaitHealth()
		}
	}

	var kept []int32
	check(t, c.client.ReadLabels(ctx, "s", func(labels *concordv1.Labels, _ int64) error {
		for i, id := range labels.GetIds() {
			if id != strconv.Itoa(len(kept)) {
				t.Fatalf("item %s is in place %d", id, len(kept))
			}
			kept = append(kept, labels.GetClusters()[i])
		}
		return nil
	}))
	if want := slices.Repeat(clusters[:2], len(clusters)/2); clusters[0] == clusters[1] || !slices.Equal(clusters, want) || !slices.Equal(kept, want) {
		t.Errorf("of %d items, %d are kept, or their clusters have changed", len(clusters), len(kept))
	}
}
