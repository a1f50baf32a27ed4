package coordinator

import (
	"errors"
	"log/slog"
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/concord/concord/internal/node/failure"

	"google.golang.org/protobuf/proto"

	"github.com/concord/concord/coordinator/replica"
	"github.com/concord/concord/coordinator/state"
	"github.com/concord/concord/internal/node/store"
	nodev1 "github.com/concord/concord/proto/concord/node/v1"
)

func TestNewerEntryStopsTheCoordinator(t *testing.T) {
	unknown := protowire.AppendBytes(protowire.AppendTag(nil, 99, protowire.BytesType), nil)
	command, change := &nodev1.Command{}, &nodev1.StreamChange{}
	command.ProtoReflect().SetUnknown(unknown)
	change.ProtoReflect().SetUnknown(unknown)
	for name, entry := range map[string]*nodev1.Entry{
		"a newer format":             {Format: state.Format + 1},
		"an unknown command":         {Commands: []*nodev1.Command{command}},
		"an unknown stream's change": {Commands: []*nodev1.Command{{Change: &nodev1.Command_Stream{Stream: change}}}},
	} {
		silent, leading := slog.New(slog.DiscardHandler), make(chan struct{})
		c := must(Open(Config{Replica: replica.Config{Logger: silent}, Store: store.NewTemporary(0), Logger: silent, Lead: func(*Leader) { close(leading) }}))
		if err := c.Replica().Found([]replica.Member{c.Replica().Self()}); err != nil {
			t.Fatal(err)
		}
		go func() {
			<-leading
			_, _ = c.Replica().Append(must(proto.Marshal(entry)))
		}()
		if err := errors.Join(c.Run(t.Context()), c.Replica().Close()); err == nil || !strings.Contains(err.Error(), "use a newer one") {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestACommandIsNotWrittenBeforeItsFormat(t *testing.T) {
	r := newLeaderState(state.New(), 0, Config{}, func() {})
	command, replied := &nodev1.Command{Change: &nodev1.Command_CountTries{CountTries: &nodev1.CountTries{}}}, make(chan state.Reply, 1)
	started := false
	r.propose(command, replied)
	r.tries.begin(&try{}, func() { started = true })()
	if entry := r.nextEntry(time.Now()); entry != nil || !started || !failure.WrongBuild.Is((<-replied).Err) {
		t.Fatalf("in the first format the log gets %v, and the task has started: %v", entry, started)
	}
	r.propose(&nodev1.Command{Change: &nodev1.Command_RaiseFormat{RaiseFormat: state.TriesFormat}}, nil)
	r.settle(r.state.Apply(r.nextEntry(time.Now())))
	r.propose(command, nil)
	if format := state.EntryFormat(r.nextEntry(time.Now())); format != state.TriesFormat {
		t.Errorf("the entry has format %d, which would not stop an older build", format)
	}
}

func TestIdleUploadsExpire(t *testing.T) {
	start := time.Now()
	r := newLeaderState(state.New(), 0, Config{}, func() {})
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
