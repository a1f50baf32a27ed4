package client

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/status"
	"google.golang.org/grpc/test/bufconn"

	"github.com/concord/concord/internal/node/failure"
	"github.com/concord/concord/internal/node/wire"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

// echoCluster is the state that fake servers share. Its one job labels each row
// with the row's first value, a chunk of labels for each chunk of rows.
type echoCluster struct {
	concordv1.UnimplementedDatasetServiceServer
	concordv1.UnimplementedJobServiceServer

	mutex    sync.Mutex
	chunks   map[int32]*concordv1.Rows
	requests map[string]bool
	deleted  []string
	// fault, if it returns an error, takes the place of a reply or of a stream's next message.
	fault func(ctx context.Context, method string) error
	state concordv1.JobState
}

func (e *echoCluster) CreateDataset(_ context.Context, r *concordv1.CreateDatasetRequest) (*concordv1.CreateDatasetResponse, error) {
	e.requests[r.GetRequestId()] = true
	return &concordv1.CreateDatasetResponse{Dataset: &concordv1.Dataset{Id: "dataset"}}, nil
}

func (e *echoCluster) AppendRows(_ context.Context, r *concordv1.AppendRowsRequest) (*concordv1.AppendRowsResponse, error) {
	e.chunks[r.GetFirstRow()] = r.GetRows()
	return &concordv1.AppendRowsResponse{}, nil
}

func (e *echoCluster) FinishDataset(context.Context, *concordv1.FinishDatasetRequest) (*concordv1.FinishDatasetResponse, error) {
	return &concordv1.FinishDatasetResponse{Dataset: &concordv1.Dataset{Id: "dataset"}}, nil
}

func (e *echoCluster) DeleteDataset(_ context.Context, r *concordv1.DeleteDatasetRequest) (*concordv1.DeleteDatasetResponse, error) {
	e.deleted = append(e.deleted, r.GetDataset())
	return &concordv1.DeleteDatasetResponse{}, nil
}

func (e *echoCluster) CreateJob(_ context.Context, r *concordv1.CreateJobRequest) (*concordv1.CreateJobResponse, error) {
	e.requests[r.GetRequestId()] = true
	return &concordv1.CreateJobResponse{Job: &concordv1.Job{Id: "job"}}, nil
}

func (e *echoCluster) DeleteJob(_ context.Context, r *concordv1.DeleteJobRequest) (*concordv1.DeleteJobResponse, error) {
	e.deleted = append(e.deleted, r.GetJob())
	return &concordv1.DeleteJobResponse{}, nil
}

func (e *echoCluster) WatchJob(_ *concordv1.WatchJobRequest, stream grpc.ServerStreamingServer[concordv1.WatchJobResponse]) error {
	job := &concordv1.Job{Id: "job", State: concordv1.JobState_JOB_STATE_RUNNING}
	if err := errors.Join(stream.Send(&concordv1.WatchJobResponse{Job: job}), e.fault(stream.Context(), "WatchJob")); err != nil {
		return err
	}
	return stream.Send(&concordv1.WatchJobResponse{Job: &concordv1.Job{
		Id: "job", State: e.state, Outputs: []*concordv1.OutputInfo{{Name: "labels"}},
		Failure: &concordv1.Failure{Code: int32(codes.InvalidArgument), Reason: "INPUT_TOO_LARGE", Message: "k is too large"},
	}})
}

func (e *echoCluster) ReadResult(r *concordv1.ReadResultRequest, stream grpc.ServerStreamingServer[concordv1.ReadResultResponse]) error {
	for first, index := int32(0), int32(0); e.chunks[first] != nil; index++ {
		rows, labels := wire.DecodeRows(e.chunks[first]), &concordv1.Labels{}
		if first += int32(rows.Rows); index < r.GetFirstChunk() {
			continue
		}
		for row := range slices.Chunk(rows.Float32, len(rows.Float32)/rows.Rows) {
			labels.Clusters = append(labels.Clusters, int32(row[0]))
		}
		chunk := &concordv1.ResultChunk{Content: &concordv1.ResultChunk_Labels{Labels: labels}}
		if err := errors.Join(stream.Send(&concordv1.ReadResultResponse{Chunk: chunk}), e.fault(stream.Context(), "ReadResult")); err != nil {
			return err
		}
	}
	return nil
}

func (e *echoCluster) Run(r *concordv1.RunRequest, stream grpc.ServerStreamingServer[concordv1.RunResponse]) error {
	for _, value := range wire.DecodeRows(r.GetTable().GetRows()).Float32 {
		chunk := &concordv1.ResultChunk{Content: &concordv1.ResultChunk_Labels{Labels: &concordv1.Labels{Clusters: []int32{int32(value)}}}}
		if err := stream.Send(&concordv1.RunResponse{Event: &concordv1.RunResponse_Chunk{Chunk: chunk}, Output: "labels"}); err != nil {
			return err
		}
	}
	return e.fault(stream.Context(), "Run")
}

// serve returns a client of three servers. A unary call takes effect before its fault.
func serve(t *testing.T, fault func(context.Context, string) error) (*Client, *echoCluster) {
	t.Helper()
	e := &echoCluster{chunks: map[int32]*concordv1.Rows{}, requests: map[string]bool{}, fault: fault, state: concordv1.JobState_JOB_STATE_SUCCEEDED}
	unary := func(ctx context.Context, request any, info *grpc.UnaryServerInfo, handle grpc.UnaryHandler) (any, error) {
		e.mutex.Lock()
		reply, _ := handle(ctx, request)
		e.mutex.Unlock()
		return reply, fault(ctx, info.FullMethod[strings.LastIndex(info.FullMethod, "/")+1:])
	}
	var connections []grpc.ClientConnInterface
	for range 3 {
		listener, server := bufconn.Listen(1<<20), grpc.NewServer(grpc.UnaryInterceptor(unary))
		concordv1.RegisterDatasetServiceServer(server, e)
		concordv1.RegisterJobServiceServer(server, e)
		go func() { _ = server.Serve(listener) }()
		t.Cleanup(server.Stop)
		dial := func(ctx context.Context, _ string) (net.Conn, error) { return listener.DialContext(ctx) }
		connection, err := grpc.NewClient("passthrough:///fake", grpc.WithContextDialer(dial), grpc.WithTransportCredentials(insecure.NewCredentials()))
		if err != nil {
			t.Fatal(err)
		}
		connections = append(connections, connection)
	}
	c := New(connections...)
	t.Cleanup(func() { _ = c.Close() })
	return c, e
}

func healthy(context.Context, string) error { return nil }

func dies(context.Context) error { return status.Error(codes.Unavailable, "gone") }

func hangs(ctx context.Context) error { <-ctx.Done(); return ctx.Err() }

// everyOther fails the first, third, … exchange of each method.
func everyOther(fail func(context.Context) error) func(context.Context, string) error {
	var mutex sync.Mutex
	calls := map[string]int{}
	return func(ctx context.Context, method string) error {
		mutex.Lock()
		calls[method]++
		odd := calls[method]%2 == 1
		mutex.Unlock()
		if odd {
			return fail(ctx)
		}
		return nil
	}
}

// numbered returns rows that begin with their own number, and those numbers.
func numbered(rows, columns int) (values []float32, numbers []int32) {
	values = make([]float32, rows*columns)
	for i := range rows {
		values[i*columns], numbers = float32(i), append(numbers, int32(i))
	}
	return values, numbers
}

func TestEveryCallSurvivesAServerThatDiesOrHangs(t *testing.T) {
	for name, fail := range map[string]func(context.Context) error{"dies": dies, "hangs": hangs} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				c, cluster := serve(t, everyOther(fail))
				values, want := numbered(1200, 1000)
				result, err := c.Cluster(t.Context(), Matrix(values, 1000), 3)
				if err != nil {
					t.Fatal(err)
				}
				if !slices.Equal(result.Labels.GetClusters(), want) || len(cluster.chunks) < 4 {
					t.Errorf("got %d labels from %d chunks", len(result.Labels.GetClusters()), len(cluster.chunks))
				}
				if len(cluster.requests) != 2 {
					t.Errorf("a repeated call changed its request id: %v", cluster.requests)
				}
			})
		})
	}
}

func TestSmallDataGoesInOneCall(t *testing.T) {
	busy := func(_ context.Context, method string) error {
		if method == "Run" {
			return status.Error(codes.ResourceExhausted, "too many calls")
		}
		return nil
	}
	for storedChunks, fault := range []func(context.Context, string) error{everyOther(dies), busy} {
		c, cluster := serve(t, fault)
		values, want := numbered(5, 1)
		result, err := c.Cluster(t.Context(), Matrix(values, 1), 2)
		if err != nil || !slices.Equal(result.Labels.GetClusters(), want) || len(cluster.chunks) != storedChunks {
			t.Errorf("got %v, %v, with %d chunks stored", result, err, len(cluster.chunks))
		}
	}
}

func TestASlowReaderIsNoSilentServer(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, _ := serve(t, healthy)
		values, _ := numbered(600, 1000)
		if _, err := c.Upload(t.Context(), "", Matrix(values, 1000)); err != nil {
			t.Fatal(err)
		}
		err := c.Read(t.Context(), "job", "", func(*concordv1.ResultChunk) error { time.Sleep(time.Hour); return nil })
		if err != nil || c.servers.turn.Load() != 0 {
			t.Errorf("error %v after %d moves", err, c.servers.turn.Load())
		}
	})
}

func TestASlowLinkIsLearnt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var abandoned atomic.Int32
		c, _ := serve(t, func(ctx context.Context, method string) error {
			if method != "AppendRows" {
				return nil
			}
			select {
			case <-time.After(40 * time.Second):
			case <-ctx.Done():
				abandoned.Add(1)
			}
			return nil
		})
		values, _ := numbered(3000, 1000)
		// Only the first chunks are tried too briefly: for 3, 6, 12 and 24 s.
		if _, err := c.Upload(t.Context(), "", Matrix(values, 1000)); err != nil || abandoned.Load() > 4*chunksInFlight {
			t.Errorf("error %v, %d attempts abandoned", err, abandoned.Load())
		}
	})
}

func TestAJobThatIsCreatedAsTheContextEndsIsDeleted(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		c, cluster := serve(t, func(_ context.Context, method string) error {
			if method == "CreateJob" {
				cancel()
				time.Sleep(time.Second)
			}
			return nil
		})
		if err := c.Run(ctx, Request{Spec: &concordv1.JobSpec{}}, nil); !errors.Is(err, context.Canceled) || !slices.Contains(cluster.deleted, "job") {
			t.Errorf("error %v, deleted %v", err, cluster.deleted)
		}
	})
}

func TestPatience(t *testing.T) {
	for from, want := range map[string]time.Duration{"CreateDataset": firstContact, "CreateJob": 2 * time.Minute} {
		synctest.Test(t, func(t *testing.T) {
			c, _ := serve(t, func(ctx context.Context, method string) error {
				if method == from {
					return dies(ctx)
				}
				return nil
			})
			start := time.Now()
			_, err := c.Start(t.Context(), Request{Spec: &concordv1.JobSpec{}, Data: Rows([][]float32{{1}})})
			if waited := time.Since(start); status.Code(err) != codes.Unavailable || Reason(err) != "UNREACHABLE" || waited < want || waited > want+time.Second {
				t.Errorf("%s: %v after %v", from, err, waited)
			}
		})
	}
}

func TestWhatARunLeavesBehind(t *testing.T) {
	full := errors.New("disk full")
	for _, test := range []struct {
		name    string
		state   concordv1.JobState
		cancel  bool
		use     error
		want    error
		deleted string
	}{
		{"success", concordv1.JobState_JOB_STATE_SUCCEEDED, false, nil, nil, "dataset job"},
		{"failure", concordv1.JobState_JOB_STATE_FAILED, false, nil, ErrInvalid, "dataset job"},
		{"interrupt", concordv1.JobState_JOB_STATE_RUNNING, true, nil, context.Canceled, "dataset job"},
		{"unread", concordv1.JobState_JOB_STATE_SUCCEEDED, false, full, full, "dataset"},
	} {
		t.Run(test.name, func(t *testing.T) {
			c, cluster := serve(t, healthy)
			cluster.state = test.state
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			request := Request{Spec: &concordv1.JobSpec{}, Data: Rows([][]float32{{1}})}
			if test.cancel {
				request.Progress = func(*concordv1.Progress) { cancel() }
			}
			err := c.Run(ctx, request, func(*concordv1.Job) error { return test.use })
			if deleted := strings.Join(cluster.deleted, " "); !errors.Is(err, test.want) || deleted != test.deleted {
				t.Errorf("error %v, deleted %q", err, deleted)
			}
		})
	}
}

// oneChunk is a table that ignores the size of messages.
type oneChunk struct{ chunk *Chunk }

func (*oneChunk) Schema() *Schema { return &Schema{} }

func (o *oneChunk) Next() (chunk *Chunk, err error) {
	if chunk, o.chunk = o.chunk, nil; chunk == nil {
		return nil, io.EOF
	}
	return chunk, nil
}

func TestErrorsKeepTheirReason(t *testing.T) {
	c, cluster := serve(t, healthy)
	cluster.state = concordv1.JobState_JOB_STATE_FAILED
	if _, err := c.Wait(t.Context(), "job", nil); Reason(fmt.Errorf("wrapped: %w", err)) != "INPUT_TOO_LARGE" {
		t.Errorf("a failed job has the reason %q", Reason(err))
	}
	if _, err := c.Cluster(t.Context(), Rows([][]float64{{1, 2}, {3}}), 1); Reason(err) != "INVALID_INPUT" {
		t.Errorf("a ragged table has the reason %q", Reason(err))
	}
	c, _ = serve(t, func(context.Context, string) error { return failure.StoreFull.Errorf("full") })
	if _, err := c.Upload(t.Context(), "", Rows([][]float64{{1}})); Reason(err) != "STORE_FULL" {
		t.Errorf("a refused call has the reason %q", Reason(err))
	}
}

func TestLargeChunksAreSplit(t *testing.T) {
	c, _ := serve(t, healthy)
	values, want := numbered(2501, 1000)
	result, err := c.Cluster(t.Context(), &oneChunk{&Chunk{Rows: len(want), Float32: values}}, 1)
	if err != nil || !slices.Equal(result.Labels.GetClusters(), want) {
		t.Errorf("got %v", err)
	}
}

func TestBadTablesAreRefusedAndFreed(t *testing.T) {
	for want, table := range map[string]Table{
		"row 2 has 1 values, but row 1 has 2":    Rows([][]float64{{1, 2}, {3}}),
		"3 values do not make rows of 2 columns": Matrix([]float32{1, 2, 3}, 2),
		"row 1 takes":                            Matrix(make([]float32, 1<<20), 1<<20),
	} {
		c, cluster := serve(t, healthy)
		_, err := c.Cluster(t.Context(), table, 1)
		if !errors.Is(err, ErrInvalid) || !strings.Contains(err.Error(), want) || len(cluster.deleted) != 1 {
			t.Errorf("got %v, want %q; deleted %v", err, want, cluster.deleted)
		}
	}
}
