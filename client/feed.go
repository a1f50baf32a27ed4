package client

import (
	"cmp"
	"context"
	"encoding/csv"
	"errors"
	"io"
	"math"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/concord/concord/internal/node/wire"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

// FeedOptions are for a table that comes from a queue.
type FeedOptions struct {
	// Producer names the sender, and Sequence is the number of the table's first row, from which the others count up.
	// Rows that this producer has sent before are labelled, but not added again. Rows without ids are called PRODUCER:NUMBER.
	Producer string
	Sequence int64
	// Reject, if set, is given each row that the stream cannot take, or for which the table
	// returns a *BadRow, and the rest go on. It is called by one goroutine at a time.
	Reject func(Rejected) error
}

// Rejected is a row that was left out.
type Rejected struct {
	Sequence int64  `json:"sequence"` // without a producer, rows count from 1
	Problem  string `json:"problem"`
	Row      string `json:"row"` // as it was written or, if it was the stream that refused it, its id and cells as CSV
}

// Feed sends a table to a stream as its rows come, at a pace that refits can follow,
// and hands over each batch's labels. At a bad row it stops reading, hands over
// the labels of all that the stream has taken, and returns the error.
func (c *Client) Feed(ctx context.Context, stream *concordv1.Stream, table Table, handle func(Labelled) error) error {
	return c.FeedWith(ctx, stream, table, FeedOptions{}, handle)
}

// FeedWith is Feed with options. The Batch that it hands over has only the rows that have labels.
func (c *Client) FeedWith(ctx context.Context, stream *concordv1.Stream, table Table, options FeedOptions, handle func(Labelled) error) error {
	if options.Producer == "" {
		options.Sequence = 1
	}
	f := &feeder{FeedOptions: options, schema: table.Schema(), refused: make(chan struct{})}
	defer f.stopRejecting()
	ctx, end := context.WithCancel(ctx)
	defer end()
	f.producer = c.Produce(ctx, stream.GetId(), ProducerOptions{Schema: f.schema, Pace: true, Name: options.Producer, SkipBadRows: options.Reject != nil})
	pieces := make(chan piece)
	var unreadable atomic.Pointer[error]
	go func() {
		defer close(pieces)
		if err := f.read(ctx, table, batchRows(stream.GetOptions()), pieces); !errors.Is(err, io.EOF) {
			unreadable.Store(&err)
		}
	}()
	go f.send(pieces)
	if err := f.receive(handle); err != nil {
		return err
	}
	return *cmp.Or(unreadable.Load(), new(error))
}

// feeder is one FeedWith. One goroutine reads the table, one sends, and the caller's receives.
type feeder struct {
	FeedOptions
	schema   *Schema
	producer *Producer
	refused  chan struct{} // closed when a batch has been

	mutex   sync.Mutex // is held to call Reject
	stopped bool
}

// piece is a batch, and how many rows of the table came before it, bad ones included.
type piece struct {
	*Chunk
	before int64
}

// batchRows keeps a batch small beside the window, as it is labelled by one version.
func batchRows(o *concordv1.StreamOptions) int {
	const most = 2048
	if o.GetWindow() == 0 {
		return most
	}
	return min(max(int(o.GetWindow())/8, 1), most)
}

func (f *feeder) read(ctx context.Context, table Table, rows int, to chan<- piece) error {
	for before := int64(0); ; {
		chunk, err := table.Next()
		if bad, ok := errors.AsType[*BadRow](err); ok && f.Reject != nil {
			chunk, err = &Chunk{}, f.reject(before, err.Error(), bad.Text)
			before++
		}
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		for lo := 0; lo < chunk.Rows; lo += rows {
			select {
			case to <- piece{chunk.Slice(lo, min(chunk.Rows, lo+rows)), before + int64(lo)}:
			case <-ctx.Done():
				return ctx.Err()
			}
		}
		before += int64(chunk.Rows)
	}
}

// send sends batches until there are no more or one has been refused, and then closes.
func (f *feeder) send(pieces <-chan piece) {
	defer f.producer.CloseSend()
	for {
		select {
		case p, more := <-pieces:
			if !more || f.sendPiece(p) != nil {
				return
			}
		case <-f.refused:
			return
		case <-f.producer.ended:
			return
		}
	}
}

func (f *feeder) sendPiece(p piece) error {
	if f.producer.rows = p.before; f.Producer == "" {
		return f.producer.Send(p.Chunk)
	}
	first := f.Sequence + p.before
	if len(p.IDs) == 0 { // the offsets that rows had when they were first sent are not known
		p.IDs = make([]string, p.Rows)
		for row := range p.IDs {
			p.IDs[row] = f.Producer + ":" + strconv.FormatInt(first+int64(row), 10)
		}
	}
	return f.producer.SendNumbered(p.Chunk, first)
}

// receive hands over all the labels, and then returns the first refusal.
func (f *feeder) receive(handle func(Labelled) error) (refusal error) {
	for {
		labelled, err := f.producer.Receive()
		switch {
		case err == nil:
			if err := f.handOver(labelled, handle); err != nil {
				return err
			}
		case labelled.Batch != nil && refusal == nil:
			refusal = err
			close(f.refused)
		case labelled.Batch != nil:
		case errors.Is(err, io.EOF):
			return refusal
		default:
			return err
		}
	}
}

func (f *feeder) handOver(l Labelled, handle func(Labelled) error) error {
	for _, skipped := range l.GetSkipped() {
		problem := cmp.Or(skipped.GetProblem(), "the stream cannot take this row")
		if err := f.reject(l.before+int64(skipped.GetRow()), problem, rowText(f.schema, l.Batch, int(skipped.GetRow()))); err != nil {
			return err
		}
	}
	if len(l.GetSkipped()) > 0 {
		width, _ := f.schema.Widths()
		l.Batch = l.Batch.Select(width, wire.KeptRows(l.Batch.Rows, l.GetSkipped()))
	}
	if l.Batch.Rows == 0 {
		return nil
	}
	return handle(l)
}

func (f *feeder) reject(before int64, problem, text string) error {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if f.stopped {
		return nil
	}
	return f.Reject(Rejected{f.Sequence + before, problem, text})
}

// stopRejecting is needed because a read of the table can outlast FeedWith.
func (f *feeder) stopRejecting() {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	f.stopped = true
}

// rowText returns a row's id and cells as a line of CSV.
func rowText(schema *Schema, chunk *Chunk, row int) string {
	width, _ := schema.Widths()
	numbers := make([]float64, width)
	chunk.Numbers(numbers, row)
	var cells []string
	if len(chunk.IDs) > 0 {
		cells = append(cells, chunk.IDs[row])
	}
	for j, slot := range schema.Slots() {
		switch {
		case schema.Columns[j].Text:
			cells = append(cells, chunk.Texts[slot][row])
		case math.IsNaN(numbers[slot]):
			cells = append(cells, "")
		default:
			cells = append(cells, strconv.FormatFloat(numbers[slot], 'g', -1, 64))
		}
	}
	var line strings.Builder
	_ = csv.NewWriter(&line).WriteAll([][]string{cells}) // a Builder takes everything
	return strings.TrimSuffix(line.String(), "\n")
}
