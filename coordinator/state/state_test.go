package state

import (
	"testing"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/concord/concord/internal/node/failure"
	nodev1 "github.com/concord/concord/proto/concord/node/v1"
)

func createModel(s *State, epoch uint64, key string, at time.Duration) Reply {
	record := &nodev1.Record{Id: Model.NewID(), Body: &nodev1.Record_Model{}}
	command := &nodev1.Command{RequestKey: key, Change: &nodev1.Command_Create{Create: &nodev1.Create{Record: record, MaxRecords: 9}}}
	return s.Apply(&nodev1.Entry{Epoch: epoch, Time: timestamppb.New(time.Unix(0, 0).Add(at)), Commands: []*nodev1.Command{command}})[0]
}

func TestRequestsAreRememberedForADay(t *testing.T) {
	s := New()
	first := createModel(s, 0, "a", 0).Record
	createModel(s, 0, "b", requestLifetime)
	if createModel(s, 0, "a", requestLifetime).Record != first {
		t.Error("the request was forgotten early")
	}
	createModel(s, 0, "c", requestLifetime+time.Second)
	if s.Remembers("a") || !s.Remembers("b") || len(s.data.GetRequests()) != 2 {
		t.Errorf("it remembers %v", s.data.GetRequests())
	}
}

func TestEntryOfAnEarlierEpochChangesNothing(t *testing.T) {
	s := New()
	s.Apply(&nodev1.Entry{Begin: "first"})
	s.Apply(&nodev1.Entry{Begin: "second"})
	if err := createModel(s, 1, "", 0).Err; !failure.NoLeader.Is(err) || len(s.List(Anybody, Model)) > 0 || s.Cluster() != "first" {
		t.Errorf("got %v, and the state %v", err, s.data)
	}
}

func TestNewerSnapshotIsRefused(t *testing.T) {
	snapshot, err := proto.Marshal(&nodev1.State{Format: Format + 1})
	if err != nil {
		t.Fatal(err)
	}
	if _, err := Decode(snapshot); !failure.WrongBuild.Is(err) {
		t.Errorf("got %v", err)
	}
}

func TestEveryChangeHasAFormat(t *testing.T) {
	for _, message := range []proto.Message{&nodev1.Command{}, &nodev1.StreamChange{}} {
		fields := message.ProtoReflect().Descriptor().Oneofs().ByName("change").Fields()
		for i := range fields.Len() {
			if name := fields.Get(i).Name(); name != "stream" && (formats[name] < FirstFormat || formats[name] > Format) {
				t.Errorf("%s has no format: a new change needs a new one, so that no member is sent what it does not know", name)
			}
		}
	}
}
