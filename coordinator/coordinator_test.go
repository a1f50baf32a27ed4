package coordinator

import (
	"log/slog"
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/concord/concord/coordinator/replica"
	"github.com/concord/concord/coordinator/state"
	"github.com/concord/concord/internal/store"
	nodev1 "github.com/concord/concord/proto/concord/node/v1"
)

func TestNewerEntryStopsTheCoordinator(t *testing.T) {
	silent, leading := slog.New(slog.DiscardHandler), make(chan struct{})
	c := must(Open(Config{Replica: replica.Config{Logger: silent}, Store: store.NewTemporary(0), Logger: silent, Lead: func(*Term) { close(leading) }}))
	defer c.Replica().Close()
	if err := c.Replica().Found([]replica.Member{c.Replica().Self()}); err != nil {
		t.Fatal(err)
	}
	go func() {
		<-leading
		_, _ = c.Replica().Append(must(proto.Marshal(&nodev1.Entry{Format: state.Format + 1})))
	}()
	if err := c.Run(t.Context()); err == nil || !strings.Contains(err.Error(), "use a newer one") {
		t.Errorf("got %v", err)
	}
}

func TestIdleUploadsExpire(t *testing.T) {
	start := time.Now()
	r := newReign(state.New(), 0, Config{}, func() {})
	commit := func(at time.Duration) { r.settle(r.state.Apply(r.nextEntry(start.Add(at)))) }
	for _, id := range []string{"dataset-idle", "dataset-active", "dataset-finished"} {
		body := &nodev1.DatasetRecord{Stored: &nodev1.StoredDataset{}, Finished: id == "dataset-finished"}
		create := &nodev1.Create{Record: &nodev1.Record{Id: id, Body: &nodev1.Record_Dataset{Dataset: body}}, MaxRecords: 9}
		r.propose(&nodev1.Command{Change: &nodev1.Command_Create{Create: create}}, nil)
	}
	commit(0)
	chunk := &nodev1.AppendChunk{Chunk: &nodev1.StoredChunk{Rows: 1}}
	r.propose(&nodev1.Command{Record: "dataset-active", Change: &nodev1.Command_AppendChunk{AppendChunk: chunk}}, nil)
	commit(time.Hour)
	r.expireUploads(start.Add(uploadLifetime + time.Minute))
	commit(uploadLifetime)
	if left := r.state.List(state.Anybody, state.Dataset); len(left) != 2 || r.state.Record("dataset-idle") != nil {
		t.Errorf("left: %v", left)
	}
}
