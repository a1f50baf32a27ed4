package state

import (
	"cmp"
	"slices"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/concord/concord/internal/node/failure"
	"github.com/concord/concord/internal/node/wire"
	nodev1 "github.com/concord/concord/proto/concord/node/v1"
)

// How much of its past a stream remembers.
const (
	maxProducers = 4096
	maxReceipts  = 128 // of each
	maxVersions  = 256
	// The latest versions keep their models: fewer of them if they are large.
	maxModels, minModels = 32, 4
	maxModelBytes        = 1 << 30
	maxRemoved           = 1 << 20
)

// Placement is where a batch stands in its stream.
type Placement struct {
	Offset    int64 // -1 if that has been forgotten
	Duplicate bool
}

// FindStream returns the stream with an id that a viewer sees, or else an owner's with that name.
func (s *State) FindStream(viewer, owner, stream string) (*nodev1.Record, error) {
	record, err := s.Find(viewer, Stream, stream)
	if err == nil {
		return record, nil
	}
	if named := s.streamNamed(owner, stream); named != nil {
		return named, nil
	}
	return nil, err
}

func (s *State) streamNamed(owner, name string) *nodev1.Record {
	for record := range s.Records() {
		if record.GetStream() != nil && record.GetOwner() == owner && record.GetDisplayName() == name {
			return record
		}
	}
	return nil
}

// changeStream replaces a stream's batches and versions, and never edits one: the leader reads them without a lock.
func (s *State) changeStream(id string, change *nodev1.StreamChange, now *timestamppb.Timestamp) (reply Reply) {
	if reply.Record, reply.Err = s.Find(Anybody, Stream, id); reply.Err != nil {
		return reply
	}
	switch stream := reply.Record.GetStream(); c := change.GetChange().(type) {
	case *nodev1.StreamChange_SetSchema:
		stream.Schema = cmp.Or(stream.GetSchema(), c.SetSchema)
	case *nodev1.StreamChange_Append:
		reply.Placed, reply.Err = appendBatch(stream, c.Append)
	case *nodev1.StreamChange_Seal:
		sealBatches(stream, c.Seal)
	case *nodev1.StreamChange_Remove:
		reply.Err = removeOffsets(stream, c.Remove.GetOffsets())
	case *nodev1.StreamChange_FinishRefit:
		finishRefit(stream, c.FinishRefit, now)
	}
	return reply
}

func appendBatch(stream *nodev1.StreamRecord, c *nodev1.AppendBatch) (Placement, error) {
	receipt, batch, receipts := c.GetReceipt(), c.GetBatch(), stream.GetProducers()[c.GetProducer()].GetReceipts()
	if n := len(receipts); n > 0 && receipt.GetSequence() <= receipts[n-1].GetSequence() {
		return placeRepeat(receipts, receipt)
	}
	if stream.GetSize()+sizeOf(batch) > c.GetMaxSize() {
		return Placement{}, failure.LimitReached.Errorf("the stream's window, with the items that await a refit, would exceed the server's limit of %d bytes", c.GetMaxSize())
	}
	receipt.Offset, batch.Offset = stream.GetItems(), stream.GetItems()
	stream.Items, stream.Size, stream.Batches = end(batch), stream.GetSize()+sizeOf(batch), append(stream.Batches, batch)
	dropBatches(stream)
	if c.GetProducer() != "" {
		if len(receipts) == 0 {
			admitProducer(stream, c.GetProducer())
		}
		stream.Producers[c.GetProducer()].Receipts = append(receipts[max(0, len(receipts)+1-maxReceipts):], receipt)
	}
	return Placement{Offset: batch.GetOffset()}, nil
}

func placeRepeat(receipts []*nodev1.Receipt, repeat *nodev1.Receipt) (Placement, error) {
	sequence := repeat.GetSequence()
	i, found := slices.BinarySearchFunc(receipts, sequence, func(r *nodev1.Receipt, s int64) int { return cmp.Compare(r.GetSequence(), s) })
	switch {
	case found && receipts[i].GetChecksum() == repeat.GetChecksum():
		return Placement{receipts[i].GetOffset(), true}, nil
	case found:
		return Placement{}, failure.InvalidInput.Errorf("the producer has sent other rows as batch %d: a sender that starts again from 1 needs a new name", sequence)
	case i == 0 && len(receipts) == maxReceipts:
		return Placement{-1, true}, nil
	default:
		return Placement{}, failure.InvalidInput.Errorf("batch %d comes after batch %d: a producer's numbers must rise", sequence, receipts[len(receipts)-1].GetSequence())
	}
}

// admitProducer adds a producer. At the limit it forgets the one that has been silent longest.
func admitProducer(stream *nodev1.StreamRecord, name string) {
	if stream.Producers == nil {
		stream.Producers = map[string]*nodev1.Producer{}
	}
	if len(stream.GetProducers()) >= maxProducers {
		oldest, offset := "", stream.GetItems()
		for other, producer := range stream.GetProducers() {
			if last := producer.GetReceipts()[len(producer.GetReceipts())-1].GetOffset(); last < offset {
				oldest, offset = other, last
			}
		}
		delete(stream.Producers, oldest)
	}
	stream.Producers[name] = &nodev1.Producer{}
}

func end(batch *nodev1.StreamBatch) int64 { return batch.GetOffset() + int64(batch.GetCount()) }

func sizeOf(batch *nodev1.StreamBatch) int64 {
	return int64(len(batch.GetData())) + batch.GetBlob().GetSize()
}

// dropBatches forgets those that have left the window, or of which the sample has all that is kept.
func dropBatches(stream *nodev1.StreamRecord) {
	retention := wire.DecodeRetention(stream.GetOptions())
	needed := retention.Start(stream.GetItems())
	if !retention.KeepsAll() {
		needed = max(needed, stream.GetSample().GetItems())
	}
	for len(stream.Batches) > 0 && end(stream.Batches[0]) <= needed {
		stream.Size -= sizeOf(stream.Batches[0])
		stream.Batches[0], stream.Batches = nil, stream.Batches[1:]
	}
}

func sealBatches(stream *nodev1.StreamRecord, sealed *nodev1.StreamBatch) {
	from := func(offset int64) int {
		i, _ := slices.BinarySearchFunc(stream.GetBatches(), offset, func(b *nodev1.StreamBatch, o int64) int { return cmp.Compare(b.GetOffset(), o) })
		return i
	}
	lo, hi := from(sealed.GetOffset()), from(end(sealed))
	if lo == hi {
		return
	}
	for _, batch := range stream.GetBatches()[lo:hi] {
		stream.Size -= sizeOf(batch)
	}
	stream.Size, stream.Batches = stream.GetSize()+sizeOf(sealed), slices.Replace(stream.Batches, lo, hi, sealed)
}

func removeOffsets(stream *nodev1.StreamRecord, offsets []int64) error {
	removed := slices.Concat(stream.GetRemoved(), offsets)
	if len(removed) > maxRemoved {
		return failure.LimitReached.Errorf("at most %d items of a window can be removed", maxRemoved)
	}
	slices.Sort(removed)
	stream.Removed, stream.Removals = slices.Compact(removed), stream.GetRemovals()+1
	return nil
}

func finishRefit(stream *nodev1.StreamRecord, c *nodev1.FinishRefit, now *timestamppb.Timestamp) {
	stream.Problem, stream.Sample = c.GetProblem(), cmp.Or(c.GetSample(), stream.GetSample())
	dropBatches(stream)
	retention, sample := wire.DecodeRetention(stream.GetOptions()), stream.GetSample()
	stored := retention.Start(stream.GetItems())
	if !retention.KeepsAll() && sample.GetRemovals() == stream.GetRemovals() {
		stored = max(stored, sample.GetItems())
	}
	first, _ := slices.BinarySearch(stream.GetRemoved(), stored)
	stream.Removed = stream.Removed[first:]
	if c.GetVersion() != nil {
		publish(stream, c.GetVersion(), now)
	}
}

// publish numbers a version and adds it to the stream. The first version also labels the items that came before it.
func publish(stream *nodev1.StreamRecord, stored *nodev1.StoredVersion, now *timestamppb.Timestamp) {
	parent, version := wire.CurrentVersion(stream).GetVersion(), stored.GetVersion()
	version.Number, version.Parent, version.TrainedTo, version.CreateTime = parent.GetNumber()+1, parent.GetNumber(), stream.GetSample().GetItems(), now
	if stream.GetOptions().GetClusterings() {
		version.AppliesFrom = parent.GetTrainedTo()
	} else if parent != nil {
		version.AppliesFrom = stream.GetItems()
	}
	versions := append(slices.Clone(stream.GetVersions()[max(0, len(stream.GetVersions())+1-maxVersions):]), stored)
	var size int64
	for i, v := range slices.Backward(versions) {
		size += v.GetModel().GetSize()
		if newer := len(versions) - 1 - i; v.GetModel() != nil && (newer >= maxModels || newer >= minModels && size > maxModelBytes) {
			versions[i] = &nodev1.StoredVersion{Version: v.GetVersion()}
		}
	}
	stream.Versions = versions
}

// VersionFor returns the version that labels the batch which ends before an offset, or
// nil if there is none yet. A version is passed over for the next if its model is gone, or if it was fitted to too few items for this batch.
func VersionFor(stream *nodev1.StreamRecord, end int64) (found *nodev1.StoredVersion) {
	retention, clusterings := wire.DecodeRetention(stream.GetOptions()), stream.GetOptions().GetClusterings()
	for _, v := range slices.Backward(stream.GetVersions()) {
		trained := v.GetVersion().GetTrainedTo()
		if v.GetModel() == nil || clusterings && trained < end || !clusterings && retention.Outgrown(trained, end) {
			break
		}
		if found = v; v.GetVersion().GetAppliesFrom() < end {
			break
		}
	}
	return found
}
