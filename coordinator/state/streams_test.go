package state

import (
	"fmt"
	"slices"
	"testing"

	"github.com/concord/concord/internal/node/failure"
	nodev1 "github.com/concord/concord/proto/concord/node/v1"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

const testStream = "stream-1"

// streamState is a state with one stream.
type streamState struct{ *State }

func newStreamState(options *concordv1.StreamOptions) *streamState {
	s := New()
	s.insert(&nodev1.Record{Id: testStream, Body: &nodev1.Record_Stream{Stream: &nodev1.StreamRecord{Options: options}}})
	return &streamState{s}
}

func (s *streamState) stream() *nodev1.StreamRecord { return s.Record(testStream).GetStream() }

func (s *streamState) do(change *nodev1.StreamChange) Reply {
	return s.Apply(&nodev1.Entry{Commands: []*nodev1.Command{{Record: testStream, Change: &nodev1.Command_Stream{Stream: change}}}})[0]
}

// send appends ten items that take 100 bytes.
func (s *streamState) send(producer string, sequence int64, checksum uint32) Reply {
	return s.do(&nodev1.StreamChange{Change: &nodev1.StreamChange_Append{Append: &nodev1.AppendBatch{
		Producer: producer, Receipt: &nodev1.Receipt{Sequence: sequence, Checksum: checksum},
		Batch: &nodev1.StreamBatch{Count: 10, Data: make([]byte, 100)}, MaxSize: 2000,
	}}})
}

func (s *streamState) refit(items int64) {
	s.do(&nodev1.StreamChange{Change: &nodev1.StreamChange_FinishRefit{FinishRefit: &nodev1.FinishRefit{
		Sample:  &nodev1.StreamSample{Items: items, Removals: s.stream().GetRemovals()},
		Version: &nodev1.StoredVersion{Version: &concordv1.StreamVersion{}, Model: &nodev1.Blob{Name: "model"}},
	}}})
}

func TestABatchCountsOnceAcrossASnapshot(t *testing.T) {
	s := newStreamState(&concordv1.StreamOptions{Window: 50})
	for sequence := int64(2); sequence <= 2*(maxReceipts+1); sequence += 2 {
		s.send("a", sequence, 7)
	}
	snapshot, err := s.Encode()
	if s.State, _ = Decode(snapshot); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		producer string
		sequence int64
		checksum uint32
		want     Placement
		refused  bool
	}{
		{"a", 4, 7, Placement{10, true}, false},
		{"a", 2, 7, Placement{-1, true}, false},
		{"a", 4, 8, Placement{}, true},
		{"a", 5, 7, Placement{}, true},
		{"b", 4, 7, Placement{1290, false}, false},
		{"", 0, 7, Placement{1300, false}, false},
		{"", 0, 7, Placement{1310, false}, false},
	} {
		if reply := s.send(c.producer, c.sequence, c.checksum); reply.Placed != c.want || failure.InvalidInput.Is(reply.Err) != c.refused {
			t.Errorf("%+v: got %+v, %v", c, reply.Placed, reply.Err)
		}
	}
}

func TestAStreamsStateIsBounded(t *testing.T) {
	s := newStreamState(&concordv1.StreamOptions{Window: 50, Sample: 20})
	for i := range maxProducers + 10 {
		s.send(fmt.Sprint(i), 1, 0)
		if i%10 == 0 {
			s.do(&nodev1.StreamChange{Change: &nodev1.StreamChange_Remove{Remove: &nodev1.RemoveOffsets{Offsets: []int64{s.stream().GetItems() - 1}}}})
			s.refit(s.stream().GetItems())
		}
	}
	stream := s.stream()
	models := len(slices.DeleteFunc(slices.Clone(stream.GetVersions()), func(v *nodev1.StoredVersion) bool { return v.GetModel() == nil }))
	got := []int{len(stream.GetProducers()), len(stream.GetBatches()), int(stream.GetSize()), len(stream.GetVersions()), models, len(stream.GetRemoved())}
	if want := []int{maxProducers, 5, 500, maxVersions, maxModels, 1}; !slices.Equal(got, want) || stream.GetProducers()["9"] != nil {
		t.Errorf("producers, batches, bytes, versions, models and removed items: %v, want %v", got, want)
	}
}

func TestBacklogIsLimitedAndFreedByARefit(t *testing.T) {
	s := newStreamState(nil)
	for range 20 {
		s.send("", 0, 0)
	}
	if reply := s.send("", 0, 0); !failure.LimitReached.Is(reply.Err) {
		t.Fatalf("got %v past the limit", reply.Err)
	}
	s.refit(50)
	// A seal may have been made before a refit took some of its batches.
	s.do(&nodev1.StreamChange{Change: &nodev1.StreamChange_Seal{Seal: &nodev1.StreamBatch{Offset: 0, Count: 180, Blob: &nodev1.Blob{Size: 900}}}})
	if reply := s.send("", 0, 0); reply.Err != nil || len(s.stream().GetBatches()) != 4 || s.stream().GetSize() != 1200 {
		t.Errorf("%v, with %d batches of %d bytes", reply.Err, len(s.stream().GetBatches()), s.stream().GetSize())
	}
}

func TestEachBatchHasOneVersion(t *testing.T) {
	for options, want := range map[*concordv1.StreamOptions][]int64{
		{Window: 10}: {1, 1, 1, 1, 2}, {Window: 100}: {1, 1, 2, 2, 2}, {Clusterings: true}: {1, 2, 2, 0, 0},
	} {
		s := newStreamState(options)
		for batch := range 5 {
			if s.send("", 0, 0); batch%2 == 1 {
				s.refit(int64(10 * batch))
			}
		}
		var got []int64
		for end := int64(10); end <= 50; end += 10 {
			got = append(got, VersionFor(s.stream(), end).GetVersion().GetNumber())
		}
		if !slices.Equal(got, want) {
			t.Errorf("%v: versions %v, want %v", options, got, want)
		}
	}
}
