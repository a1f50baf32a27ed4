package server

import (
	"bufio"
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"io"
	"net"
	"runtime"
	"time"

	"golang.org/x/sync/errgroup"
	"google.golang.org/protobuf/proto"

	"github.com/concord/concord/internal/core/memory"
	"github.com/concord/concord/internal/node/blob"
	"github.com/concord/concord/internal/node/failure"
	"github.com/concord/concord/internal/node/wire"
	nodev1 "github.com/concord/concord/proto/concord/node/v1"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

// plainCall is one Run call on a bare socket. gRPC in Python copies each number
// several times; here packed numbers go straight from and into their arrays.
//
// The client sends the token, and then frames: a RunRequest whose tables have only
// their schemas and, for each table in the order of the roles, its Rows and an
// empty frame. The server answers with RunResponses, an empty frame and a Failure,
// which is empty if all went well. A closed socket cancels the call at the next heartbeat.
type plainCall struct {
	conn     net.Conn
	in       *bufio.Reader
	received int // bytes of numbers
}

func newPlainCall(conn net.Conn) *plainCall { return &plainCall{conn: conn, in: bufio.NewReader(conn)} }

// frameHeader comes before a message and the packed numbers that were taken out of it. All are in bytes.
type frameHeader struct{ Message, Numbers, Precision uint32 }

// servePlain serves the calls of those who hold the node's own token, until the listener is closed.
func (n *node) servePlain(ctx context.Context, listener net.Listener) {
	for {
		conn, err := listener.Accept()
		if errors.Is(err, net.ErrClosed) {
			return
		}
		if err != nil { // too many open files, say
			time.Sleep(watchPoll)
			continue
		}
		go func() {
			defer conn.Close()
			defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
			if p := newPlainCall(conn); p.holds(n.config.Token) {
				p.finish(n.serveOwner(ctx, func(ctx context.Context) error { return p.run(ctx, n) }))
			}
		}()
	}
}

func (p *plainCall) holds(token string) bool {
	const patience = 10 * time.Second
	given := make([]byte, len(token))
	timer := time.AfterFunc(patience, func() { _ = p.conn.Close() })
	defer timer.Stop()
	_, err := io.ReadFull(p.in, given)
	return err == nil && same(string(given), token)
}

func (p *plainCall) run(ctx context.Context, n *node) error {
	request := new(concordv1.RunRequest)
	if _, err := p.receive(request); err != nil {
		return err
	}
	return n.run(ctx, request, p.storeTable, p.respond)
}

// storeTable stores the rows that come next, each piece while the next arrives.
func (p *plainCall) storeTable(ctx context.Context, writer *blob.Writer, table *concordv1.Table) (*nodev1.StoredDataset, error) {
	stored, err := storeSchema(ctx, writer, table.GetSchema())
	if err != nil {
		return nil, err
	}
	var behind errgroup.Group
	first := int32(0)
	for {
		rows, err := p.receiveRows()
		if err = cmp.Or(behind.Wait(), err); err != nil || rows == nil {
			return stored, err
		}
		behind.Go(func() error {
			chunk, err := storeRows(ctx, writer, stored, first, rows)
			stored.Chunks, first = append(stored.Chunks, chunk), first+rows.GetCount()
			return err
		})
	}
}

// receiveRows returns nil for an empty frame.
func (p *plainCall) receiveRows() (*concordv1.Rows, error) {
	rows := new(concordv1.Rows)
	header, err := p.receive(rows)
	if err != nil || header.Message == 0 {
		return nil, err
	}
	numbers := memory.Piece[byte](int(header.Numbers))
	p.received += len(numbers)
	wire.SetPacked(rows, numbers, int(header.Precision))
	_, err = io.ReadFull(p.in, numbers)
	return rows, err
}

// receive reads a frame up to its numbers.
func (p *plainCall) receive(message proto.Message) (header frameHeader, err error) {
	if err := binary.Read(p.in, binary.LittleEndian, &header); err != nil {
		return header, err
	}
	data := make([]byte, header.Message)
	if _, err := io.ReadFull(p.in, data); err != nil {
		return header, err
	}
	return header, proto.Unmarshal(data, message)
}

func (p *plainCall) respond(response *concordv1.RunResponse) error {
	n := response.GetChunk().GetNumbers()
	if n == nil {
		return p.send(response, nil, 0)
	}
	numbers, precision := wire.Packed(n)
	n.Float32S, n.Float64S = nil, nil
	return p.send(response, numbers, precision)
}

func (p *plainCall) send(message proto.Message, numbers []byte, precision int) error {
	data, err := proto.Marshal(message)
	if err != nil {
		return err
	}
	header, err := binary.Append(nil, binary.LittleEndian, frameHeader{uint32(len(data)), uint32(len(numbers)), uint32(precision)})
	if err == nil {
		_, err = (&net.Buffers{header, data, numbers}).WriteTo(p.conn)
	}
	return err
}

// finish says how the call ended. It takes whatever the client still sends, which
// would otherwise lose the answer to a reset.
func (p *plainCall) finish(err error) {
	if p.send(nil, nil, 0) == nil && p.send(failure.Encode(err), nil, 0) == nil {
		_, _ = io.Copy(io.Discard, p.in) // until the client has gone
	}
	if p.received > 64<<20 { // an idle server would keep that memory for minutes, and the next call take more
		runtime.GC()
	}
}
