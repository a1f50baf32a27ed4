package client

import (
	"cmp"
	"context"
	"crypto/rand"
	"io"
	"math"
	"slices"
	"sync"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/concord/concord/internal/node/wire"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

// openBatches is how many a producer may have sent without having received their labels.
const openBatches = 32

// ProducerOptions describe a producer. The zero value suits live items without column names.
type ProducerOptions struct {
	Schema *Schema
	// Pace takes batches no faster than refits can follow, while the data is changing. Set it for a backlog.
	Pace bool
	// Name and Sent let a program that starts again carry on as the producer that it
	// was, after its first Sent batches: those that it sends again count once.
	Name string
	Sent int64
	// SkipBadRows leaves out the rows that the stream cannot take, instead of refusing their batch.
	// The response lists them in Skipped, and has no labels for them.
	SkipBadRows bool
}

// Labelled is what a stream made of a batch.
type Labelled struct {
	Batch *Chunk
	*concordv1.AppendItemsResponse

	before int64 // the rows that came before the batch
}

// Producer sends batches to a stream and receives their labels, in order. Each
// batch counts once, whichever servers fail. One goroutine may send while another receives.
type Producer struct {
	header    *concordv1.AppendItemsRequest
	sequence  int64
	rows      int64
	room      chan struct{} // has a token for each batch sent and not received
	outgoing  chan sentBatch
	closeSend func()
	labelled  chan Labelled
	ended     chan struct{}
	err       error // set before labelled and ended are closed

	mutex sync.Mutex
	open  []sentBatch // that a server may have, and has not answered
}

type sentBatch struct {
	chunk   *Chunk
	request *concordv1.AppendItemsRequest
	before  int64 // rows
}

// Produce returns a producer for the stream with a name or an id. It lasts until
// ctx ends, or until CloseSend has been called and every batch has its labels.
func (c *Client) Produce(ctx context.Context, stream string, options ProducerOptions) *Producer {
	p := &Producer{
		header:   &concordv1.AppendItemsRequest{Stream: stream, Producer: cmp.Or(options.Name, rand.Text()), Pace: options.Pace, SkipBadRows: options.SkipBadRows},
		sequence: options.Sent, room: make(chan struct{}, openBatches), outgoing: make(chan sentBatch, openBatches),
		labelled: make(chan Labelled, openBatches), ended: make(chan struct{}),
	}
	if options.Schema != nil {
		p.header.Schema = wire.EncodeSchema(options.Schema)
	}
	p.closeSend = sync.OnceFunc(func() { close(p.outgoing) })
	go func() {
		p.err = cmp.Or(c.servers.retry(ctx, p.exchange), io.EOF)
		close(p.labelled)
		close(p.ended)
	}()
	return p
}

// Send queues a batch, which must not change until it has been received. It waits
// while 32 batches have not been.
func (p *Producer) Send(batch *Chunk) error {
	p.sequence++
	return p.send(batch, &concordv1.AppendItemsRequest{Sequence: p.sequence})
}

// SendNumbered is Send for rows that have sequence numbers of their own, such as their offsets in a queue. They count
// up from first. Rows that a producer of this name has sent before get labels, but are not added again, however they
// were divided into batches. A batch that is refused ends the producer. A producer's name must keep to one way of sending.
func (p *Producer) SendNumbered(batch *Chunk, first int64) error {
	return p.send(batch, &concordv1.AppendItemsRequest{RowSequence: &first})
}

func (p *Producer) send(batch *Chunk, request *concordv1.AppendItemsRequest) error {
	select {
	case p.room <- struct{}{}:
	case <-p.ended:
		return p.err
	}
	request.Rows, request.FirstRow = wire.EncodeRows(batch), int32(p.rows%(math.MaxInt32/2)) // messages can count no further
	p.outgoing <- sentBatch{batch, request, p.rows}
	p.rows += int64(batch.Rows)
	return nil
}

// CloseSend says that Send will not be called again.
func (p *Producer) CloseSend() { p.closeSend() }

// Receive returns the labels of the next batch, which is then durable, or io.EOF
// after the last. An error that comes with a Batch refuses only that one.
func (p *Producer) Receive() (Labelled, error) {
	labelled, ok := <-p.labelled
	if !ok {
		return Labelled{}, p.err
	}
	<-p.room
	if failure := labelled.GetFailure(); failure != nil {
		return labelled, failureError(failure)
	}
	return labelled, nil
}

// Label is Send and then Receive, for a producer that has one batch under way at a time.
func (p *Producer) Label(batch *Chunk) (Labelled, error) {
	if err := p.Send(batch); err != nil {
		return Labelled{}, err
	}
	return p.Receive()
}

// exchange is one call, which begins with the batches that the last one left open.
func (p *Producer) exchange(ctx context.Context, a *attempt) error {
	var sender sync.WaitGroup
	defer sender.Wait()
	ctx, end := context.WithCancel(ctx)
	defer end()
	call, err := concordv1.NewStreamServiceClient(a.connection).AppendItems(ctx)
	if err != nil {
		return err
	}
	again := slices.Clone(p.open)
	sender.Go(func() { p.transmit(ctx, call, again) })
	return each(a, call, func(response *concordv1.AppendItemsResponse) error {
		if response.GetLabels() == nil && response.GetFailure() == nil {
			return nil
		}
		p.mutex.Lock()
		defer p.mutex.Unlock()
		if len(p.open) == 0 || p.open[0].request.GetSequence() != response.GetSequence() {
			return status.Errorf(codes.Internal, "the server answered batch %d out of turn", response.GetSequence())
		}
		answered := p.open[0]
		p.labelled <- Labelled{answered.chunk, response, answered.before}
		p.open = slices.Delete(p.open, 0, 1)
		if answered.request.RowSequence != nil && response.GetFailure() != nil { // later rows would leave a gap
			return failureError(response.GetFailure())
		}
		return nil
	})
}

// transmit leaves it to the receiver to learn why a message could not be sent.
func (p *Producer) transmit(ctx context.Context, call concordv1.StreamService_AppendItemsClient, again []sentBatch) {
	err := call.Send(p.header)
	for i := 0; err == nil && i < len(again); i++ {
		err = call.Send(again[i].request)
	}
	for err == nil {
		select {
		case batch, more := <-p.outgoing:
			if !more {
				_ = call.CloseSend() // never fails
				return
			}
			p.mutex.Lock()
			p.open = append(p.open, batch)
			p.mutex.Unlock()
			err = call.Send(batch.request)
		case <-ctx.Done():
			return
		}
	}
}
