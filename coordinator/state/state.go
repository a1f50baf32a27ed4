// Package state is the replicated state machine: records, and the commands that
// change them. It has no clock, no lock and no side effects.
package state

import (
	"fmt"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/concord/concord/internal/node/failure"
	nodev1 "github.com/concord/concord/proto/concord/node/v1"
)

// How long, and how many, request ids are remembered.
const (
	requestLifetime = 24 * time.Hour
	maxRequests     = 100_000
)

// State is what the coordinators agree on.
type State struct {
	data     *nodev1.State
	requests map[string]string // the record's id, by request key
}

// Reply is the outcome of a command.
type Reply struct {
	Record *nodev1.Record // the one that the command made or changed
	Err    error          // why the command changed nothing
	Placed Placement      // of a stream's batch
}

// New returns the state before any entry.
func New() *State {
	return &State{data: &nodev1.State{Format: FirstFormat, Records: map[string]*nodev1.Record{}}, requests: map[string]string{}}
}

// Encode returns a snapshot.
func (s *State) Encode() ([]byte, error) {
	return proto.MarshalOptions{Deterministic: true}.Marshal(s.data)
}

// Decode returns the state in a snapshot.
func Decode(snapshot []byte) (*State, error) {
	s := New()
	if err := (proto.UnmarshalOptions{Merge: true}).Unmarshal(snapshot, s.data); err != nil {
		return nil, fmt.Errorf("decode the snapshot: %w", err)
	}
	for _, request := range s.data.GetRequests() {
		s.requests[request.GetKey()] = request.GetRecord()
	}
	return s, CheckFormat("the snapshot", s.data.GetFormat())
}

// Cluster returns the cluster's name, which is empty before its first epoch.
func (s *State) Cluster() string { return s.data.GetCluster() }

// Epoch returns the current epoch, which is how many leaders the cluster has had.
func (s *State) Epoch() uint64 { return s.data.GetEpoch() }

// Apply carries out an entry, which the state then owns, and returns a reply for each command.
func (s *State) Apply(entry *nodev1.Entry) []Reply {
	if entry.GetBegin() != "" {
		s.data.Epoch++
		if s.Cluster() == "" {
			s.data.Cluster = entry.GetBegin()
		}
	}
	replies := make([]Reply, len(entry.GetCommands()))
	for i, command := range entry.GetCommands() {
		if entry.GetEpoch() == s.Epoch() {
			replies[i] = s.applyOnce(command, entry.GetTime())
		} else {
			replies[i].Err = failure.NoLeader.Errorf("the leader has changed")
		}
	}
	return replies
}

// Remembers reports whether a request has been carried out.
func (s *State) Remembers(requestKey string) bool { return s.requests[requestKey] != "" }

func (s *State) applyOnce(command *nodev1.Command, now *timestamppb.Timestamp) Reply {
	key := command.GetRequestKey()
	if s.Remembers(key) {
		record := s.Record(s.requests[key])
		if record == nil && command.GetDelete() == nil {
			return Reply{Err: failure.NotFound.Errorf("an earlier call with this request id made %s, which has since been deleted", s.requests[key])}
		}
		return Reply{Record: record}
	}
	if change := command.GetStream(); change != nil {
		return s.changeStream(command.GetRecord(), change, now)
	}
	record, err := s.change(command, now)
	if err != nil {
		return Reply{Err: err}
	}
	if key != "" {
		s.remember(&nodev1.Request{Key: key, Record: record.GetId(), Time: now})
	}
	return Reply{Record: record}
}

func (s *State) remember(request *nodev1.Request) {
	s.requests[request.GetKey()] = request.GetRecord()
	kept := s.data.GetRequests()
	for len(kept) >= maxRequests || len(kept) > 0 && request.GetTime().AsTime().Sub(kept[0].GetTime().AsTime()) > requestLifetime {
		delete(s.requests, kept[0].GetKey())
		kept = kept[1:]
	}
	s.data.Requests = append(kept, request)
}

// change is the one place where commands are told apart.
func (s *State) change(command *nodev1.Command, now *timestamppb.Timestamp) (*nodev1.Record, error) {
	edit := func(kind Kind, do func(*nodev1.Record) error) (*nodev1.Record, error) {
		record, err := s.Find(command.GetViewer(), kind, command.GetRecord())
		if err != nil {
			return nil, err
		}
		return record, do(record)
	}
	switch c := command.GetChange().(type) {
	case *nodev1.Command_Create:
		return c.Create.GetRecord(), s.create(command.GetViewer(), c.Create, now)
	case *nodev1.Command_Delete:
		return edit(Kind(c.Delete.GetKind()), s.remove)
	case *nodev1.Command_Import:
		return nil, s.load(c.Import.GetRecords())
	case *nodev1.Command_AppendChunk:
		return edit(Dataset, func(r *nodev1.Record) error { return appendChunk(r.GetDataset(), c.AppendChunk, now) })
	case *nodev1.Command_FinishDataset:
		return edit(Dataset, func(r *nodev1.Record) error { return finishDataset(r.GetDataset(), c.FinishDataset) })
	case *nodev1.Command_FinishTask:
		return edit(Job, whileRunning(func(job *nodev1.JobRecord) { finishTask(job, c.FinishTask) }))
	case *nodev1.Command_RedoTask:
		return edit(Job, whileRunning(func(job *nodev1.JobRecord) { redoTask(job, c.RedoTask) }))
	case *nodev1.Command_RestartJob:
		return edit(Job, whileRunning(func(job *nodev1.JobRecord) { restartJob(job, c.RestartJob) }))
	case *nodev1.Command_EndJob:
		return edit(Job, whileRunning(func(job *nodev1.JobRecord) { endJob(job, c.EndJob, now) }))
	case *nodev1.Command_CountTries:
		countTries(s.Record(command.GetRecord()), c.CountTries)
		return nil, nil
	case *nodev1.Command_RaiseFormat:
		s.data.Format = max(s.Format(), c.RaiseFormat)
		return nil, nil
	default: // a read: see FormatOf for a command that this build does not know
		return nil, nil
	}
}
