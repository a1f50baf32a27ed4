package state

import (
	"cmp"
	"crypto/rand"
	"iter"
	"maps"
	"slices"
	"strings"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/concord/concord/internal/node/failure"
	nodev1 "github.com/concord/concord/proto/concord/node/v1"
)

// Kind is a sort of record. It begins the record's id.
type Kind string

// The kinds of record.
const (
	Dataset Kind = "dataset"
	Job     Kind = "job"
	Model   Kind = "model"
	Stream  Kind = "stream"
	Token   Kind = "token"
)

// Anybody is the viewer who sees every owner's records.
const Anybody = ""

// NewID returns an id with 80 random bits.
func (k Kind) NewID() string { return string(k) + "-" + strings.ToLower(rand.Text()[:16]) }

// Has reports whether an id is of this kind.
func (k Kind) Has(id string) bool { return strings.HasPrefix(id, string(k)+"-") }

// Record returns the record with an id, or nil.
func (s *State) Record(id string) *nodev1.Record { return s.data.GetRecords()[id] }

// Records yields every record, in no order.
func (s *State) Records() iter.Seq[*nodev1.Record] { return maps.Values(s.data.GetRecords()) }

// Find returns a record. To a viewer, another's record is one that does not exist.
func (s *State) Find(viewer string, kind Kind, id string) (*nodev1.Record, error) {
	record := s.Record(id)
	if !visible(record, viewer, kind) {
		return nil, failure.NotFound.Errorf("there is no %s %q", kind, id)
	}
	return record, nil
}

// List returns the records that a viewer sees, oldest first.
func (s *State) List(viewer string, kind Kind) []*nodev1.Record {
	var records []*nodev1.Record
	for record := range s.Records() {
		if visible(record, viewer, kind) {
			records = append(records, record)
		}
	}
	slices.SortFunc(records, BySequence)
	return records
}

// BySequence orders records by age.
func BySequence(a, b *nodev1.Record) int { return cmp.Compare(a.GetSequence(), b.GetSequence()) }

// Describe returns what messages call a record.
func Describe(record *nodev1.Record) string {
	if record.GetDisplayName() == "" {
		return record.GetId()
	}
	return record.GetId() + " (" + record.GetDisplayName() + ")"
}

func visible(record *nodev1.Record, viewer string, kind Kind) bool {
	return kind.Has(record.GetId()) && (viewer == Anybody || viewer == record.GetOwner())
}

func (s *State) create(viewer string, c *nodev1.Create, now *timestamppb.Timestamp) error {
	record := c.GetRecord()
	if s.Record(record.GetId()) != nil {
		return failure.WrongState.Errorf("%s exists already", record.GetId())
	}
	if taken := s.streamNamed(record.GetOwner(), record.GetDisplayName()); record.GetStream() != nil && taken != nil {
		return failure.AlreadyExists.Errorf("there is a stream %q already", taken.GetDisplayName())
	}
	var held, running int32
	for other := range s.Records() {
		if other.GetOwner() == record.GetOwner() {
			held++
			if Running(other) {
				running++
			}
		}
	}
	if held >= c.GetMaxRecords() {
		return failure.LimitReached.Errorf("%s holds %d datasets, jobs, models and streams, which is the limit: delete some", record.GetOwner(), held)
	}
	if job := record.GetJob(); job != nil {
		if running >= c.GetMaxRunning() {
			return failure.LimitReached.Errorf("%s has %d unfinished jobs, which is the limit: wait for one, or cancel it", record.GetOwner(), running)
		}
		if err := s.Resolve(viewer, job); err != nil {
			return err
		}
	}
	record.CreateTime = now
	s.insert(record)
	return nil
}

func (s *State) insert(record *nodev1.Record) {
	s.data.Sequence++
	record.Sequence = s.data.GetSequence()
	s.data.Records[record.GetId()] = record
}

func (s *State) remove(record *nodev1.Record) error {
	delete(s.data.Records, record.GetId())
	return nil
}

// CheckEmpty refuses a state that holds anything but tokens.
func (s *State) CheckEmpty() error {
	for record := range s.Records() {
		if record.GetToken() == nil {
			return failure.WrongState.Errorf("the cluster holds datasets, jobs, models or streams: restore into an empty one")
		}
	}
	return nil
}

func (s *State) load(records []*nodev1.Record) error {
	if err := s.CheckEmpty(); err != nil {
		return err
	}
	for _, record := range records {
		s.insert(record)
	}
	return nil
}

// countTries does nothing for a record that has been deleted, which is nil.
func countTries(record *nodev1.Record, c *nodev1.CountTries) {
	switch {
	case c.GetCount() == 0:
		delete(record.GetTries(), c.GetTask())
	case record != nil:
		if record.Tries == nil {
			record.Tries = map[string]int32{}
		}
		record.Tries[c.GetTask()] = c.GetCount()
	}
}
