package live

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/concord/concord/coordinator"
	"github.com/concord/concord/coordinator/state"
	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/data/dataset"
	"github.com/concord/concord/internal/node/blob"
	"github.com/concord/concord/internal/node/failure"
	nodev1 "github.com/concord/concord/proto/concord/node/v1"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

// rowNumbers is what a call knows of a producer that numbers its rows. The leader drops the rows that it
// has had before, and logs the rest as an ordinary batch. That batch's receipt has the number after
// that of its last row, and the checksum of that row alone, which a replay in other batches can match.
type rowNumbers struct {
	receipts []*nodev1.Receipt // when the call began
	next     int64             // every row under this number has been taken or passed over
	refused  bool              // a batch has been, so that taking a later one would leave a gap
}

// takeOver makes a call the only one that adds rows for its producer, and reads how far that has come.
// An earlier call may still be under way, if its sender has died or has moved to another connection.
func (c *call) takeOver(ctx context.Context) error {
	c.mutex.Lock()
	c.senders[c.producer] = c
	c.mutex.Unlock()
	context.AfterFunc(ctx, func() {
		c.mutex.Lock()
		defer c.mutex.Unlock()
		if c.senders[c.producer] == c {
			delete(c.senders, c.producer)
		}
	})
	// An empty command is applied after all that the earlier call has proposed.
	if _, err := c.Leader.Commit(ctx, &nodev1.Command{}); err != nil {
		return err
	}
	c.numbering = &rowNumbers{}
	return c.peek(func(_ coordinator.View, stream *nodev1.StreamRecord) {
		c.numbering.receipts = slices.Clone(stream.GetProducers()[c.producer].GetReceipts())
		for _, receipt := range c.numbering.receipts {
			c.numbering.next = receipt.GetSequence()
		}
	})
}

// propose sends a batch to the log, unless it is numbered and another call has taken over.
func (c *call) propose(change *nodev1.AppendBatch, numbered bool) (<-chan state.Reply, error) {
	command := c.command(&nodev1.StreamChange{Change: &nodev1.StreamChange_Append{Append: change}})
	if !numbered {
		return c.Leader.Propose(command), nil
	}
	// The stream's size alone decides, so that a small batch cannot follow a large one that was refused.
	if size := int64(len(change.GetBatch().GetData())) + change.GetBatch().GetBlob().GetSize(); change.GetMaxSize() < math.MaxInt64-size {
		change.MaxSize += size
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.senders[c.producer] != c {
		return nil, failure.Unreachable.Errorf("another call of the producer %q has taken over", c.producer)
	}
	return c.Leader.Propose(command), nil
}

func (c *call) checkNumbering(request *concordv1.AppendItemsRequest) error {
	switch number := request.GetRowSequence(); {
	case request.RowSequence == nil && c.producer != "" && request.GetSequence() < 1:
		return fault.Invalidf("the sequence number is %d, and a producer's must count from 1", request.GetSequence())
	case request.RowSequence == nil:
		return nil
	case c.producer == "":
		return fault.Invalidf("rows that have sequence numbers need a producer")
	case number < 0 || number > math.MaxInt64-maxBatchRows:
		return fault.Invalidf("the first row's sequence number is %d, and must be from 0 to %d", number, int64(math.MaxInt64-maxBatchRows))
	case c.numbering.refused:
		return fault.Invalidf("an earlier batch of this call was refused")
	}
	return nil
}

// findRepeats counts the kept rows that the stream has had, and makes the receipt of the others.
// The rows that were sent have width numeric cells, and their numbers begin with first.
func (c *call) findRepeats(b *batch, sent *dataset.Chunk, width int, first int64, kept []int) error {
	n := c.numbering
	for _, receipt := range n.receipts {
		row := receipt.GetSequence() - 1 - first
		if row >= 0 && row < int64(sent.Rows) && rowChecksum(sent, width, int(row)) != receipt.GetChecksum() {
			return fault.Invalidf("the producer %q has sent another row as number %d: each row has a sequence number of its own, and the next new one is %d",
				c.producer, receipt.GetSequence()-1, n.next)
		}
	}
	for b.repeated < len(kept) && first+int64(kept[b.repeated]) < n.next {
		b.repeated++
	}
	if b.added() > 0 {
		last := kept[len(kept)-1]
		n.next = first + int64(last) + 1
		b.receipt = &nodev1.Receipt{Sequence: n.next, Checksum: rowChecksum(sent, width, last)}
	}
	return nil
}

// rowChecksum is stored in receipts, so it must never change. It leaves out the id, which a sender may make up.
func rowChecksum(chunk *dataset.Chunk, width, row int) uint32 {
	numbers := make([]float64, width)
	chunk.Numbers(numbers, row)
	var text []byte
	for _, number := range numbers {
		text = fmt.Appendf(text, "%x,", float32(number)) // the same in either precision
	}
	for _, cells := range chunk.Texts {
		text = fmt.Appendf(text, "%d:%s", len(cells[row]), cells[row])
	}
	return blob.Checksum(text)
}
