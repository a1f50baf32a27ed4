package client

import (
	"context"
	"errors"
	"io"
	"maps"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/concord/concord/internal/node/wire"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

// inlineBytes is the most data for which storing a job costs more than starting it again would.
// A prediction is quick for its size, and may bring its model.
const inlineBytes, inlinePredictBytes = 256 << 10, 16 << 20

// ComputeSmall is Compute in a single call, of which nothing is stored. If the request is not small, or the server
// has too many such calls, it returns neither a result nor an error, and the request can still be run as a job.
func (c *Client) ComputeSmall(ctx context.Context, request *Request) (*Result, error) {
	inline := request.inline()
	if inline == nil {
		return nil, nil
	}
	result, err := c.computeInline(ctx, inline, request.Progress)
	if status.Code(err) == codes.ResourceExhausted {
		return nil, nil
	}
	return result, err
}

// inline returns the request as one message, or nil if it is not small. Either
// way its tables can still be read from their start.
func (r *Request) inline() *concordv1.RunRequest {
	if r.Spec == nil || r.Data == nil || len(r.Spec.GetOtherDatasets()) > 0 {
		return nil
	}
	message := &concordv1.RunRequest{Spec: r.Spec, Model: r.Model, Outputs: []string{"*"}, OtherTables: map[string]*concordv1.Table{}}
	if r.Data, message.Table = peek(r.Data); message.GetTable() == nil {
		return nil
	}
	r.Others = maps.Clone(r.Others)
	for role, table := range r.Others {
		if r.Others[role], message.OtherTables[role] = peek(table); message.GetOtherTables()[role] == nil {
			return nil
		}
	}
	if size := proto.Size(message); size > inlineBytes && (size > inlinePredictBytes || r.Spec.GetPredict() == nil) {
		return nil
	}
	return message
}

// peek returns the table, rewound, and its message if it is a single chunk.
func peek(table Table) (Table, *concordv1.Table) {
	ahead := &rewound{Table: table}
	for len(ahead.chunks) < 2 && ahead.err == nil {
		var chunk *Chunk
		if chunk, ahead.err = table.Next(); ahead.err == nil {
			ahead.chunks = append(ahead.chunks, chunk)
		}
	}
	if len(ahead.chunks) != 1 || !errors.Is(ahead.err, io.EOF) {
		return ahead, nil
	}
	return ahead, &concordv1.Table{Schema: wire.EncodeSchema(table.Schema()), Rows: wire.EncodeRows(ahead.chunks[0])}
}

// rewound yields what has been read of a table, and then the rest.
type rewound struct {
	Table
	chunks []*Chunk
	err    error
}

func (r *rewound) Next() (chunk *Chunk, err error) {
	switch {
	case len(r.chunks) > 0:
		chunk, r.chunks = r.chunks[0], r.chunks[1:]
		return chunk, nil
	case r.err != nil:
		return nil, r.err
	default:
		return r.Table.Next()
	}
}

func (c *Client) computeInline(ctx context.Context, request *concordv1.RunRequest, progress func(*concordv1.Progress)) (*Result, error) {
	var result *Result
	err := c.servers.retry(ctx, func(ctx context.Context, a *attempt) error {
		result = newResult()
		stream, err := concordv1.NewJobServiceClient(a.connection).Run(ctx, request)
		if err != nil {
			return err
		}
		return each(a, stream, func(response *concordv1.RunResponse) error {
			switch event := response.GetEvent().(type) {
			case *concordv1.RunResponse_Progress:
				if progress != nil {
					progress(event.Progress)
				}
			case *concordv1.RunResponse_Summary:
				result.Summary = event.Summary
			case *concordv1.RunResponse_Chunk:
				return result.output(response.GetOutput()).add(event.Chunk)
			}
			return nil
		})
	})
	if err != nil {
		return nil, err
	}
	return result, nil
}
