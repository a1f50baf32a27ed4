package server

import (
	"bytes"
	"context"
	"crypto/tls"
	"io"
	"log/slog"
	"math"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/concord/concord/client"
	"github.com/concord/concord/internal/core/packed"
	"github.com/concord/concord/internal/job"
	"github.com/concord/concord/internal/job/jobtest"
	"github.com/concord/concord/internal/node/blob"
	"github.com/concord/concord/internal/node/failure"
	"github.com/concord/concord/internal/node/signed"
	"github.com/concord/concord/internal/node/store"
	"github.com/concord/concord/internal/testenv"
	nodev1 "github.com/concord/concord/proto/concord/node/v1"
	concordv1 "github.com/concord/concord/proto/concord/v1"
	"github.com/concord/concord/worker"
)

// watchedS3 is one test's prefix in the bucket. Its requests by signed URL pass through meddle.
type watchedS3 struct {
	*store.S3
	meddle           atomic.Pointer[func(*http.Request)]
	lifetime         atomic.Int64 // of its URLs, if set
	gets, puts       atomic.Int32 // by signed URL
	throughTheLeader atomic.Int32 // large blobs that the leader wrote

	mutex sync.Mutex
	log   strings.Builder
}

func (w *watchedS3) Put(ctx context.Context, name string, data []byte) error {
	if len(data) >= signed.MinBytes && strings.Contains(name, ".u") {
		w.throughTheLeader.Add(1)
	}
	return w.S3.Put(ctx, name, data)
}

func (w *watchedS3) SignGet(ctx context.Context, name string, lifetime time.Duration) (string, error) {
	return w.S3.SignGet(ctx, name, w.shortened(lifetime))
}

func (w *watchedS3) SignPut(ctx context.Context, name string, content store.Content, lifetime time.Duration) (string, map[string]string, error) {
	return w.S3.SignPut(ctx, name, content, w.shortened(lifetime))
}

func (w *watchedS3) shortened(lifetime time.Duration) time.Duration {
	if short := w.lifetime.Load(); short > 0 {
		return time.Duration(short)
	}
	return lifetime
}

// Write takes the logs of the test's coordinators and workers.
func (w *watchedS3) Write(line []byte) (int, error) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	return w.log.Write(line)
}

func (w *watchedS3) logged(text string) bool {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	return strings.Contains(w.log.String(), text)
}

func (w *watchedS3) logger() *slog.Logger { return slog.New(slog.NewTextHandler(w, nil)) }

func (w *watchedS3) config() Config {
	return Config{Store: w, Engine: realEngine, NoWorker: true, Logger: w.logger()}
}

// ready waits until a leader signs uploads, and forgets its trials.
func (w *watchedS3) ready(t *testing.T) {
	eventually(t, "the leader signs uploads", func() bool { return w.logged("the store takes uploads") && w.logged("raised the cluster's format") })
	w.puts.Store(0)
}

// watchS3 starts an S3 server behind a proxy, and returns what opens a prefix in it.
func watchS3(t *testing.T) func(*testing.T) *watchedS3 {
	bucket := testenv.S3(t)
	proxy := httputil.NewSingleHostReverseProxy(must(url.Parse(os.Getenv("AWS_ENDPOINT_URL_S3")))(t))
	proxy.ErrorHandler = func(http.ResponseWriter, *http.Request, error) { panic(http.ErrAbortHandler) }
	var byPrefix sync.Map
	front := httptest.NewServer(http.HandlerFunc(func(answer http.ResponseWriter, r *http.Request) {
		if r.URL.Query().Has("X-Amz-Signature") {
			found, _ := byPrefix.Load(strings.Split(r.URL.Path, "/")[2])
			w, _ := found.(*watchedS3)
			map[string]*atomic.Int32{http.MethodGet: &w.gets, http.MethodPut: &w.puts}[r.Method].Add(1)
			body, _ := io.ReadAll(r.Body)
			r.Body = io.NopCloser(bytes.NewReader(body))
			if meddle := w.meddle.Load(); meddle != nil {
				(*meddle)(r)
			}
		}
		proxy.ServeHTTP(answer, r)
	}))
	t.Cleanup(front.Close)
	t.Setenv("AWS_ENDPOINT_URL_S3", front.URL)
	return func(t *testing.T) *watchedS3 {
		t.Parallel()
		prefix := strings.ReplaceAll(t.Name(), "/", "-")
		w := &watchedS3{S3: must(store.OpenS3(t.Context(), bucket, prefix))(t)}
		byPrefix.Store(prefix, w)
		t.Cleanup(func() {
			if w.logged("X-Amz") || w.logged(os.Getenv("AWS_ACCESS_KEY_ID")) || w.logged(os.Getenv("AWS_SECRET_ACCESS_KEY")) {
				t.Error("a log holds a URL or a key")
			}
			if t.Failed() {
				t.Log(w.log.String())
			}
		})
		return w
	}
}

// largeRequest has data, inputs of tasks and labels that are all large enough for signed URLs.
func largeRequest() client.Request {
	options := &concordv1.ClusterOptions{K: 2, Runs: 4}
	return client.Request{Spec: &concordv1.JobSpec{Kind: &concordv1.JobSpec_Cluster{Cluster: options}}, Data: client.Matrix(noise(40_000), 4)}
}

func TestSignedURLs(t *testing.T) {
	open := watchS3(t)
	local := client.New(must(embed(Config{}, 0))(t))
	want := must(local.Compute(t.Context(), largeRequest()))(t).Labels
	check(t, local.Close())
	compute := func(t *testing.T, w *watchedS3, options client.Options) {
		startWorker(t, options, worker.Config{Execute: job.Execute, Logger: w.logger(), Slots: 1})
		if got := must(connect(t, options).Compute(t.Context(), largeRequest()))(t).Labels; !proto.Equal(got, want) {
			t.Error("the labels differ from an embedded node's")
		}
	}

	t.Run("bypass the leader", func(t *testing.T) {
		w := open(t)
		n := start(t, w.config())
		w.ready(t)
		compute(t, w, n.options())
		if w.throughTheLeader.Load() > 0 || w.puts.Load() < 2 || w.gets.Load() < 2 || w.logged("failed") {
			t.Errorf("%d chunks went through the leader; by URL, there were %d writes and %d reads", w.throughTheLeader.Load(), w.puts.Load(), w.gets.Load())
		}
	})
	for name, trouble := range map[string]func(*watchedS3, *http.Request){
		"unreachable": func(*watchedS3, *http.Request) { panic(http.ErrAbortHandler) },
		"slow":        func(_ *watchedS3, r *http.Request) { <-r.Context().Done() },
		"expired":     func(*watchedS3, *http.Request) { time.Sleep(2100 * time.Millisecond) },
		"corrupt": func(_ *watchedS3, r *http.Request) {
			if r.Method == http.MethodPut {
				r.Body = io.NopCloser(bytes.NewReader(bytes.Repeat([]byte{1}, int(r.ContentLength))))
			}
		},
	} {
		t.Run(name+" after the upload", func(t *testing.T) {
			w := open(t)
			n := start(t, w.config())
			w.ready(t)
			meddle := func(r *http.Request) {
				if w.gets.Load() > 0 {
					trouble(w, r)
				} else if name == "expired" {
					w.lifetime.Store(int64(time.Second))
				}
			}
			w.meddle.Store(&meddle)
			compute(t, w, n.options())
			if !w.logged("a transfer by signed URL failed") {
				t.Error("the worker met no trouble")
			}
		})
	}
	t.Run("one failure spares the other chunks the wait", func(t *testing.T) {
		w := open(t)
		c := start(t, w.config()).client(t)
		w.ready(t)
		cut := func(*http.Request) { panic(http.ErrAbortHandler) }
		w.meddle.Store(&cut)
		for range 3 {
			must(c.Upload(t.Context(), "", largeRequest().Data))(t)
		}
		if w.puts.Load() != 1 || w.throughTheLeader.Load() != 3 {
			t.Errorf("there were %d tries by URL, and %d chunks through the leader", w.puts.Load(), w.throughTheLeader.Load())
		}
	})
	t.Run("the leader changes during an upload", func(t *testing.T) {
		w := open(t)
		nodes := startCluster(t, w.config())
		w.ready(t)
		var once sync.Once
		stop := func(*http.Request) { once.Do(func() { go func() { _ = nodes[0].stop() }() }); <-nodes[0].done }
		w.meddle.Store(&stop)
		options := nodes[1].options()
		options.Servers = append(options.Servers, nodes[2].Listen)
		compute(t, w, options)
		if w.throughTheLeader.Load() == 0 {
			t.Error("the new leader took an upload that the old one had signed")
		}
	})
	t.Run("a store that replaces blobs gets no uploads", func(t *testing.T) {
		w := open(t)
		config := w.config()
		config.Store = forgetful{w}
		c := start(t, config).client(t)
		eventually(t, "the leader has tried the store", func() bool { return w.logged("the store took an upload that replaces a blob") })
		must(c.Upload(t.Context(), "", largeRequest().Data))(t)
		if w.throughTheLeader.Load() != 1 {
			t.Error("the chunk did not go through the leader")
		}
		if signingStore(Config{Store: w, TLS: new(tls.Config)}) != nil || signingStore(Config{Store: w, NoSignedURLs: true}) != nil {
			t.Error("URLs are given out in the clear, or against the option")
		}
	})
	t.Run("uploads are checked", func(t *testing.T) { testSignedUploads(t, open(t)) })
	t.Run("abandoned uploads are collected", func(t *testing.T) {
		w := open(t)
		config := w.config()
		config.uploadWait = time.Second
		c := start(t, config).client(t)
		w.ready(t)
		leave := putRows(t, c, newDataset(t, c), packed.Bytes(noise(10_000)))
		eventually(t, "it is deleted", func() bool { return !slices.Contains(must(w.List(t.Context()))(t), leave.GetUpload()) })
	})
	t.Run("a worker gets them only for its tasks", func(t *testing.T) { testWorkersURLs(t, open(t)) })
}

// forgetful deletes a blob before it signs its upload, and so seems to let uploads replace blobs.
type forgetful struct{ *watchedS3 }

func (f forgetful) SignPut(ctx context.Context, name string, content store.Content, lifetime time.Duration) (string, map[string]string, error) {
	_ = f.Delete(ctx, name)
	return f.watchedS3.SignPut(ctx, name, content, lifetime)
}

// newDataset returns the id of a dataset of one column.
func newDataset(t *testing.T, c *client.Client) string {
	schema := &concordv1.Schema{Columns: []*concordv1.Column{{Name: "x"}}}
	return must(c.Datasets.CreateDataset(t.Context(), &concordv1.CreateDatasetRequest{Schema: schema}))(t).GetDataset().GetId()
}

func signRows(t *testing.T, c *client.Client, id string, data []byte) (*concordv1.SignRowsResponse, error) {
	return c.Datasets.SignRows(t.Context(), &concordv1.SignRowsRequest{Dataset: id, Size: int64(len(data)), Crc32C: blob.Checksum(data), Md5: signed.MD5(data)})
}

func putRows(t *testing.T, c *client.Client, id string, data []byte) *concordv1.SignRowsResponse {
	leave := must(signRows(t, c, id, data))(t)
	check(t, new(signed.Route).Put(t.Context(), leave.GetUrl(), data))
	return leave
}

func testSignedUploads(t *testing.T, w *watchedS3) {
	const rows = 10_000
	ctx, config := t.Context(), w.config()
	config.NoWorker, config.Limits.DatasetBytes = false, 100_000
	n := start(t, config)
	w.ready(t)
	alice, _ := n.clientAs(t, "alice", roleClient)
	bob, _ := n.clientAs(t, "bob", roleClient)
	appendRows := func(c *client.Client, id string, leave *concordv1.SignRowsResponse, count, precision int32) error {
		uploaded := &concordv1.UploadedRows{Upload: leave.GetUpload(), Count: count, Precision: precision}
		return second(c.Datasets.AppendRows(ctx, &concordv1.AppendRowsRequest{Dataset: id, Uploaded: uploaded}))
	}
	id, data := newDataset(t, alice), packed.Bytes(noise(rows))
	wantFailure(t, second(signRows(t, bob, id, data)), failure.NotFound, id)
	if must(signRows(t, alice, id, slices.Concat(data, data)))(t).GetUrl() != nil {
		t.Error("a chunk past the dataset's limit got a URL")
	}
	wantFailure(t, appendRows(alice, id, must(signRows(t, alice, id, data))(t), rows, 8), failure.WrongState, "not in the store")
	leave := putRows(t, alice, id, data)
	wantError(t, new(signed.Route).Put(ctx, leave.GetUrl(), data), "412")
	wantFailure(t, appendRows(bob, newDataset(t, bob), leave, rows, 8), failure.WrongState, "send its rows again")
	wantFailure(t, appendRows(alice, id, leave, rows+1, 8), failure.InvalidInput, "cannot hold")

	message := func(m *concordv1.Rows) []byte { return must(proto.Marshal(m))(t) }
	for cause, content := range map[string][]byte{
		"infinite value":         message(&concordv1.Rows{Count: rows, Values: append(noise(rows-1), math.Inf(1))}),
		"there are 9999 numbers": message(&concordv1.Rows{Count: rows, Values: noise(rows - 1)}),
		"not what their upload":  message(&concordv1.Rows{Count: rows + 1, Values: noise(rows + 1)}),
	} {
		request := client.Request{Spec: largeRequest().Spec}
		request.Spec.Dataset = newDataset(t, alice)
		check(t, appendRows(alice, request.Spec.GetDataset(), putRows(t, alice, request.Spec.GetDataset(), content), rows, 0))
		must(alice.Datasets.FinishDataset(ctx, &concordv1.FinishDatasetRequest{Dataset: request.Spec.GetDataset(), Rows: rows}))(t)
		wantFailure(t, jobFailure(t, alice, must(alice.Start(ctx, request))(t).GetId()), failure.InvalidInput, cause)
	}
	wantError(t, second(alice.Upload(ctx, "", client.Matrix(append(noise(rows-1), math.Inf(1)), 1))), "infinite value")

	var backup bytes.Buffer
	check(t, n.client(t).Backup(ctx, &backup))
	if bytes.Contains(backup.Bytes(), []byte("X-Amz")) || bytes.Contains(backup.Bytes(), []byte(os.Getenv("AWS_ACCESS_KEY_ID"))) {
		t.Error("the backup holds a URL or a key")
	}
	for range maxOpenUploads {
		must(signRows(t, alice, id, data))(t)
	}
	if must(signRows(t, alice, id, data))(t).GetUrl() != nil {
		t.Error("there is no end to the open uploads")
	}
}

func testWorkersURLs(t *testing.T, w *watchedS3) {
	ctx, config := t.Context(), w.config()
	config.Engine = hashEngine
	n := start(t, config)
	w.ready(t)
	as := func(name string) nodev1.WorkerServiceClient {
		_, token := n.clientAs(t, name, roleWorker)
		options := n.options()
		options.Token = token.GetSecret()
		connections := must(client.Dial(options))(t)
		t.Cleanup(func() { _ = client.New(connections...).Close() })
		return nodev1.NewWorkerServiceClient(connections[0])
	}
	holder, other := as("holder"), as("other")
	startJob(t, n.client(t), jobtest.Options{Runs: 1})
	stream := must(holder.Attend(ctx))(t)
	check(t, stream.Send(&nodev1.AttendRequest{Event: &nodev1.AttendRequest_Hello{Hello: &nodev1.Hello{Build: worker.Build(), Slots: 1, Memory: 1 << 30}}}))
	var assignment *nodev1.Assignment
	for assignment == nil {
		assignment = must(stream.Recv())(t).GetAssignment()
		check(t, stream.Send(&nodev1.AttendRequest{}))
	}
	reads := func(c nodev1.WorkerServiceClient, b *nodev1.Blob) bool {
		answers, _ := drain(c.ReadBlob(ctx, &nodev1.ReadBlobRequest{Blob: b, SignedUrl: true}))
		return len(answers) > 0 && answers[0].GetUrl() != nil
	}
	writes := func(c nodev1.WorkerServiceClient, name string) bool {
		return must(c.SignBlob(ctx, &nodev1.SignBlobRequest{Blob: &nodev1.Blob{Name: name, Size: signed.MinBytes}, Md5: signed.MD5(nil)}))(t).GetUrl() != nil
	}
	input, output := blob.In(assignment.GetTask())[0], assignment.GetScope()+".1"
	if !reads(holder, input) || !writes(holder, output) {
		t.Error("a worker got no URL for its own task")
	}
	if reads(other, input) || writes(other, output) || writes(holder, input.GetName()) || reads(holder, &nodev1.Blob{Name: blob.Space(output) + ".u1.1"}) {
		t.Error("a worker got a URL beyond its tasks")
	}
}
