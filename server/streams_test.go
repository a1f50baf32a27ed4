package server

import (
	"math/rand/v2"
	"slices"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/concord/concord/client"
	"github.com/concord/concord/internal/job"
	"github.com/concord/concord/internal/node/failure"
	concordv1 "github.com/concord/concord/proto/concord/v1"
	"github.com/concord/concord/worker"
)

func smallStream(name string) client.StreamRequest {
	return client.StreamRequest{Name: name, Options: &concordv1.StreamOptions{K: 2, Window: 3000, Sample: 100, Runs: 4}}
}

// twoGroups is a batch that is too large to travel in the log.
func twoGroups() *client.Chunk {
	r, chunk := rand.New(rand.NewPCG(1, 2)), &client.Chunk{Rows: 1500}
	for i := range 2 * chunk.Rows {
		chunk.Float64 = append(chunk.Float64, float64(i/2%2*5)+r.Float64())
	}
	return chunk
}

func retainedLabels(t testing.TB, c *client.Client, stream string) (clusters []int32) {
	t.Helper()
	check(t, c.ReadLabels(t.Context(), stream, func(labels *concordv1.Labels, _ int64) error {
		clusters = append(clusters, labels.GetClusters()...)
		return nil
	}))
	return clusters
}

func TestAStreamIsItsOwnersAlone(t *testing.T) {
	t.Parallel()
	ctx, n := t.Context(), start(t, Config{Engine: realEngine, Limits: Limits{Records: 1, DatasetBytes: 30_000}})
	ada, _ := n.clientAs(t, "ada", roleClient)
	bob, _ := n.clientAs(t, "bob", roleClient)
	id := must(ada.CreateStream(ctx, smallStream("s")))(t).GetId()
	for _, name := range []string{"s", id} {
		for _, err := range []error{
			second(bob.Streams.GetStream(ctx, &concordv1.GetStreamRequest{Stream: name})),
			second(bob.Produce(ctx, name, client.ProducerOptions{}).Label(twoGroups())),
			second(bob.Streams.RemoveItems(ctx, &concordv1.RemoveItemsRequest{Stream: name})),
			bob.WatchStream(ctx, name, 0, nil), bob.ReadLabels(ctx, name, nil), bob.DeleteStream(ctx, name),
		} {
			wantError(t, err, "there is no stream")
		}
	}
	must(bob.CreateStream(ctx, smallStream("s")))(t)
	for c, want := range map[*client.Client]int{ada: 1, n.client(t): 2} {
		if got := must(c.Streams.ListStreams(ctx, &concordv1.ListStreamsRequest{}))(t).GetStreams(); len(got) != want || got[0].GetId() != id {
			t.Errorf("listed %v, want %d", got, want)
		}
	}
	machine, _ := n.clientAs(t, "machine", roleWorker)
	wantFailure(t, second(machine.CreateStream(ctx, smallStream("s"))), failure.WrongRole, "client")
	wantFailure(t, second(ada.CreateStream(ctx, smallStream("s"))), failure.AlreadyExists, "already")
	wantFailure(t, second(ada.CreateStream(ctx, smallStream("t"))), failure.LimitReached, "limit")
	p := ada.Produce(ctx, "s", client.ProducerOptions{})
	must(p.Label(twoGroups()))(t)
	wantError(t, second(p.Label(twoGroups())), "limit of 30000 bytes")

	deletion := &concordv1.DeleteStreamRequest{Stream: "s", RequestId: "once"}
	must(ada.Streams.DeleteStream(ctx, deletion))(t)
	must(ada.CreateStream(ctx, smallStream("s")))(t)
	must(ada.Streams.DeleteStream(ctx, deletion))(t)
	must(ada.Streams.GetStream(ctx, &concordv1.GetStreamRequest{Stream: "s"}))(t)
}

func TestAStreamIsRefittedByWorkersBackedUpAndFreed(t *testing.T) {
	t.Parallel()
	ctx, old := t.Context(), start(t, Config{Engine: realEngine, NoWorker: true})
	c := old.client(t)
	must(c.CreateStream(ctx, smallStream("s")))(t)
	p := c.Produce(ctx, "s", client.ProducerOptions{Name: "sensor"})
	for range 10 {
		check(t, p.Send(twoGroups()))
	}
	eventually(t, "the batches are taken without a worker", func() bool {
		stream := must(c.Streams.GetStream(ctx, &concordv1.GetStreamRequest{Stream: "s"}))(t).GetStream()
		return stream.GetItems() == 15_000 && stream.GetVersion() == nil
	})
	startWorker(t, old.options(), worker.Config{Execute: job.Execute})
	want := must(p.Receive())(t)
	blobs := func(n *testNode) int { return len(blobNames(t, n.Store)) }
	eventually(t, "the batches that have left the window are freed", func() bool { return blobs(old) < 10 })
	var archive []byte
	for _, piece := range must(drain(c.Admin.Backup(ctx, &concordv1.BackupRequest{})))(t) {
		archive = append(archive, piece.GetData()...)
	}

	fresh := start(t, Config{Engine: realEngine})
	restored := fresh.client(t)
	members(t, restored)
	if got := must(restore(t, restored, archive))(t); got.GetStreams() != 1 {
		t.Errorf("restored %v", got)
	}
	got := must(restored.Produce(ctx, "s", client.ProducerOptions{Name: "sensor"}).Label(twoGroups()))(t)
	if want.Duplicate = true; !proto.Equal(got.AppendItemsResponse, want.AppendItemsResponse) {
		t.Errorf("the repeat is at %d by version %d, and the first was at %d by %d", got.GetOffset(), got.GetVersion(), want.GetOffset(), want.GetVersion())
	}
	if clusters := retainedLabels(t, restored, "s"); len(clusters) != 3000 || !slices.Equal(clusters, retainedLabels(t, c, "s")) {
		t.Errorf("the %d retained items have other labels", len(clusters))
	}
	if blobs(fresh) == 0 {
		t.Error("the restored stream has no blobs")
	}
	check(t, restored.DeleteStream(ctx, "s"))
	eventually(t, "the stream is freed", func() bool { return blobs(fresh) == 0 })
}
