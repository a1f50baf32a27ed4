package server

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/concord/concord/internal/job"

	"github.com/concord/concord/client"
	"github.com/concord/concord/internal/job/jobtest"
	"github.com/concord/concord/internal/node/failure"
	"github.com/concord/concord/internal/node/store"
	"github.com/concord/concord/internal/testenv"
	concordv1 "github.com/concord/concord/proto/concord/v1"
	"github.com/concord/concord/worker"
)

const adminToken = "the-admin-token"

var (
	hashEngine = Engine{jobtest.Check, jobtest.Advance, jobtest.Execute}
	realEngine = Engine{job.Check, job.Advance, job.Execute}
)

// TestMain runs more tests at once than there are cores, for they mostly wait.
func TestMain(m *testing.M) {
	_ = flag.Set("test.parallel", "12")
	m.Run()
}

// background is a coordinator or a worker in this process.
type background struct {
	stop func() error // waits for it to end
	done chan struct{}
}

func inBackground(t testing.TB, run func(context.Context) error) background {
	ctx, cancel := context.WithCancel(context.Background())
	b, err := background{done: make(chan struct{})}, error(nil)
	go func() {
		defer close(b.done)
		err = run(ctx)
	}()
	b.stop = func() error {
		cancel()
		<-b.done
		return err
	}
	t.Cleanup(func() { _ = b.stop() })
	return b
}

// refusal waits for it to end of its own accord, and returns why.
func (b background) refusal(t testing.TB) error {
	t.Helper()
	select {
	case <-b.done:
	case <-time.After(20 * time.Second):
		t.Fatal("it keeps running")
	}
	return b.stop()
}

type testNode struct {
	background
	Config
}

// start runs a coordinator of jobtest's jobs, and fills in what config leaves out.
func start(t testing.TB, config Config) *testNode {
	t.Helper()
	if config.Data == "" {
		config.Data = t.TempDir()
	}
	if config.Listen == "" {
		config.Listen = testenv.FreeAddress(t)
	}
	if config.Token == "" && config.TLS == nil {
		config.Token = adminToken
	}
	if config.Engine.Plan == nil {
		config.Engine = hashEngine
	}
	if config.Store == nil {
		config.Store = newStore()
	}
	listening := make(chan string, 1)
	config.Listening = func(address string) { listening <- address }
	n := &testNode{inBackground(t, func(ctx context.Context) error { return Serve(ctx, config) }), config}
	select {
	case n.Listen = <-listening:
	case <-n.done:
	}
	return n
}

func newStore() store.Store { return store.NewTemporary(1 << 30) }

func freeAddresses(t testing.TB, n int) (addresses []string) {
	for range n {
		addresses = append(addresses, testenv.FreeAddress(t))
	}
	return addresses
}

// startCluster starts three coordinators, and returns them with the leader first.
func startCluster(t testing.TB, config Config) []*testNode {
	t.Helper()
	if config.Peers = freeAddresses(t, 3); config.Store == nil {
		config.Store = newStore()
	}
	var nodes []*testNode
	for _, config.Listen = range config.Peers {
		nodes = append(nodes, start(t, config))
	}
	leader := members(t, nodes[0].client(t)).GetLeader()
	for i, n := range nodes {
		if n.Listen == leader {
			nodes[0], nodes[i] = n, nodes[0]
		}
	}
	return nodes
}

func (n *testNode) options() client.Options {
	return client.Options{Servers: []string{n.Listen}, Token: n.Token, TLS: n.TLS, Patience: 20 * time.Second}
}

func (n *testNode) client(t testing.TB) *client.Client { return connect(t, n.options()) }

// clientAs returns a client with a new token.
func (n *testNode) clientAs(t testing.TB, name, role string) (*client.Client, *concordv1.CreateTokenResponse) {
	t.Helper()
	created := must(n.client(t).Admin.CreateToken(t.Context(), &concordv1.CreateTokenRequest{Name: name, Role: role}))(t)
	options := n.options()
	options.Token = created.GetSecret()
	return connect(t, options), created
}

func connect(t testing.TB, options client.Options) *client.Client {
	t.Helper()
	c := must(client.Connect(options))(t)
	t.Cleanup(func() { _ = c.Close() })
	return c
}

func startWorker(t testing.TB, options client.Options, config worker.Config) background {
	t.Helper()
	config.Servers = must(client.Dial(options))(t)
	t.Cleanup(func() { _ = client.New(config.Servers...).Close() })
	if config.Execute == nil {
		config.Execute = jobtest.Execute
	}
	return inBackground(t, func(ctx context.Context) error { return worker.Run(ctx, config) })
}

func members(t testing.TB, c *client.Client) *concordv1.ListMembersResponse {
	t.Helper()
	return must(c.Admin.ListMembers(t.Context(), &concordv1.ListMembersRequest{}))(t)
}

func smallTable() client.Table { return client.Rows([][]float64{{1, 2}, {3, 4}, {5, 6}}) }

// noise returns n numbers between 0 and 1, the same each time.
func noise(n int) []float64 {
	values, source := make([]float64, n), rand.New(rand.NewPCG(1, 2))
	for i := range values {
		values[i] = source.Float64()
	}
	return values
}

func startJob(t testing.TB, c *client.Client, options jobtest.Options) string {
	t.Helper()
	return must(c.Start(t.Context(), client.Request{Spec: options.Spec(), Data: smallTable(), Name: "small"}))(t).GetId()
}

// digest waits for a job and returns its result.
func digest(t testing.TB, c *client.Client, id string) (result string) {
	t.Helper()
	must(c.Wait(t.Context(), id, nil))(t)
	check(t, c.Read(t.Context(), id, "", func(chunk *concordv1.ResultChunk) error {
		result += fmt.Sprintf("%x", chunk.GetData())
		return nil
	}))
	return result
}

// embeddedDigest returns what a job on smallTable must give.
func embeddedDigest(t testing.TB, options jobtest.Options) string {
	t.Helper()
	c := client.New(must(embed(Config{Engine: hashEngine}, 0))(t))
	defer c.Close()
	options.Sleep, options.Memory = 0, 0
	return digest(t, c, startJob(t, c, options))
}

func checkDigest(t testing.TB, c *client.Client, id string, options jobtest.Options) {
	t.Helper()
	if got, want := digest(t, c, id), embeddedDigest(t, options); got != want || got == "" {
		t.Errorf("the result is %q, and an embedded node's is %q", got, want)
	}
}

// drain returns the messages of a stream, and its error.
func drain[T any](stream interface{ Recv() (*T, error) }, err error) (messages []*T, _ error) {
	for err == nil {
		var message *T
		if message, err = stream.Recv(); err == nil {
			messages = append(messages, message)
		}
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return messages, err
}

// gate holds up those who pass it until it is opened.
type gate struct {
	reached, opened chan struct{}
	arrive, open    func()
}

func newGate() gate {
	g := gate{reached: make(chan struct{}), opened: make(chan struct{})}
	g.arrive, g.open = sync.OnceFunc(func() { close(g.reached) }), sync.OnceFunc(func() { close(g.opened) })
	return g
}

func (g gate) pass(ctx context.Context) {
	g.arrive()
	select {
	case <-g.opened:
	case <-ctx.Done():
	}
}

func must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		check(t, err)
		return value
	}
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func second[T any](_ T, err error) error { return err }

func wantError(t testing.TB, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("got the error %v, want one with %q", err, text)
	}
}

func wantFailure(t testing.TB, err error, reason failure.Reason, text string) {
	t.Helper()
	if wantError(t, err, text); err != nil && !reason.Is(err) {
		t.Errorf("got %v, want the reason %s", failure.Encode(err), reason.Name)
	}
}

// jobFailure waits for a job, and returns its failure as an error.
func jobFailure(t testing.TB, c *client.Client, id string) error {
	t.Helper()
	job, err := c.Wait(t.Context(), id, nil)
	if job.GetFailure() == nil {
		t.Fatalf("the job is %v (%v), and should have failed", job.GetState(), err)
	}
	return failure.Decode(job.GetFailure())
}

func eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(30 * time.Second); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}
