package memory

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"

	"github.com/concord/concord/internal/node/certs"

	"golang.org/x/sys/unix"

	"github.com/concord/concord/client"
	"github.com/concord/concord/internal/testenv"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

var (
	clients = flag.Int("clients", 2, "how many drawn jobs the server is given at once")
	before  = flag.String("before", "", "an earlier build, which must not fit in its memory what this one refuses")
)

// process is a real server.
type process struct {
	*client.Client
	memory  int64 // its --memory
	address string
	command *exec.Cmd
	log     strings.Builder
}

func startServer(t *testing.T, binary string, memory int64) *process {
	if testing.Short() {
		t.Skip("only drives another process")
	}
	p := &process{memory: memory, address: testenv.FreeAddress(t)}
	p.command = exec.CommandContext(t.Context(), binary, "serve", "--data", t.TempDir(), "--listen", p.address, "--memory", fmt.Sprint(memory), "--log-level", "error")
	p.command.Env, p.command.Stderr = append(os.Environ(), "CONCORD_TOKEN="+token), &p.log
	check(t, p.command.Start())
	t.Cleanup(func() {
		if _ = p.command.Wait(); t.Failed() { // it is killed as the test's context ends
			t.Logf("%.3000s", p.log.String())
		}
	})
	// Should it run away, it must not take the machine with it.
	check(t, unix.Prlimit(p.command.Process.Pid, unix.RLIMIT_AS, &unix.Rlimit{Cur: 6 << 30, Max: 6 << 30}, nil))
	p.Client = connect(t, p.address)
	_, err := p.Admin.ListMembers(t.Context(), &concordv1.ListMembersRequest{})
	check(t, err)
	return p
}

// peak returns the most memory that has been resident, or 0 if the server is dead.
func (p *process) peak() (bytes int64) {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.command.Process.Pid))
	_, line, _ := strings.Cut(string(status), "VmHWM:")
	_, _ = fmt.Sscan(line, &bytes)
	return bytes << 10
}

// checkAlive allows half as much again as --memory, and no child process, which peak would not count.
func (p *process) checkAlive(t *testing.T, after string) {
	t.Helper()
	if peak := p.peak(); peak == 0 || peak > p.memory*3/2 {
		t.Errorf("the server is dead, or has taken %d MiB, after %s", peak/mib, after)
	}
	lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", p.command.Process.Pid))
	for _, list := range lists {
		if children, _ := os.ReadFile(list); len(children) > 0 {
			t.Errorf("the server has the child processes %s", children)
		}
	}
}

func TestAServerKeepsToItsMemory(t *testing.T) {
	p := startServer(t, testenv.Concord(t), serverMemory)
	seeds, ends := make(chan int), map[string][]work{}
	var mutex sync.Mutex
	var group sync.WaitGroup
	for range *clients {
		group.Go(func() {
			for seed := range seeds {
				w := draw(seed)
				end, err := w.try(t.Context(), p.Client, *patience)
				if t.Log(w.name, "→", end, err, p.peak()/mib); end == "" {
					t.Errorf("%s: %v", w.name, err)
				}
				p.checkAlive(t, w.name)
				mutex.Lock()
				ends[end] = append(ends[end], w)
				mutex.Unlock()
			}
		})
	}
	for seed := *first; seed < *first+*draws && !t.Failed(); seed++ {
		seeds <- seed
	}
	close(seeds)
	group.Wait()
	t.Logf("the peak was %d MiB: %d done, %d too large, %d invalid, %d cut short",
		p.peak()/mib, len(ends[done]), len(ends[refused]), len(ends[invalid]), len(ends[cutShort]))
	for i := 0; i < len(ends[refused]) && *before != ""; i++ {
		t.Run("before", func(t *testing.T) {
			w, old := ends[refused][i], startServer(t, *before, serverMemory)
			ctx, stop := context.WithCancel(t.Context())
			defer stop()
			go func() {
				for peak := old.peak(); ctx.Err() == nil && peak > 0 && peak <= serverMemory; peak = old.peak() {
					time.Sleep(10 * time.Millisecond)
				}
				stop()
				_ = old.Close()
			}()
			end, _ := w.try(ctx, old.Client, 5**patience)
			peak := old.peak()
			if t.Log(w.name, "→", end, peak/mib); end == done && peak <= serverMemory {
				t.Errorf("the earlier build does it in %d MiB", peak/mib)
			}
		})
	}
}

// These are small requests that would take tens of gigabytes if nothing stopped them.
func TestSmallRequestsThatAskForMuch(t *testing.T) {
	p := startServer(t, testenv.Concord(t), 1024*mib) // in which the estimates let them all start
	pcaOff := &concordv1.Preparation{Pca: "off"}
	cluster := &concordv1.JobSpec_Cluster{Cluster: &concordv1.ClusterOptions{}}
	combine := &concordv1.JobSpec_Combine{Combine: &concordv1.CombineOptions{}}
	for name, w := range map[string]work{
		"a sparse table without PCA":  jobOn(shape{rows: 20_000, numbers: 400_000, entries: 3}, &concordv1.JobSpec{Preparation: pcaOff, Kind: cluster}),
		"many categories":             jobOn(shape{rows: 20_000, texts: 60, levels: 250}, &concordv1.JobSpec{Preparation: pcaOff, Kind: cluster}),
		"clusterings into pairs":      jobOn(shape{rows: 20_000, numbers: 10, pairs: true}, &concordv1.JobSpec{Kind: combine}),
		"a sparse batch":              streamOf(shape{rows: 100_000, numbers: 100_000, entries: 3}, 1, &concordv1.StreamOptions{}),
		"a sparse stream without PCA": streamOf(shape{rows: 10_000, numbers: 100_000, entries: 3}, 40, &concordv1.StreamOptions{Preparation: pcaOff}),
	} {
		start := time.Now()
		end, err := w.try(t.Context(), p.Client, 5*time.Minute)
		if t.Log(name, "→", end, err, p.peak()/mib, time.Since(start)); end != done && end != refused {
			t.Errorf("%s: %s, %v", name, end, err)
		}
		p.checkAlive(t, name)
	}
	check(t, jobOn(shape{rows: 60, numbers: 2}, &concordv1.JobSpec{Kind: cluster}).run(t.Context(), p.Client))
}

func TestManyUnreadResultsHoldUpNoJob(t *testing.T) {
	const readers = 150
	ctx, p := t.Context(), startServer(t, testenv.Concord(t), serverMemory)
	pdist := &concordv1.JobSpec{Kind: &concordv1.JobSpec_Pdist{Pdist: &concordv1.PdistOptions{}}}
	started, err := p.Start(ctx, client.Request{Spec: pdist, Data: shape{rows: 4000, numbers: 2}.open()})
	check(t, err)
	_, err = p.Wait(ctx, started.GetId(), nil)
	check(t, err)
	// A fixed window keeps what is unread on the server's side.
	conn, err := grpc.NewClient(p.address, grpc.WithTransportCredentials(insecure.NewCredentials()),
		grpc.WithPerRPCCredentials(certs.Bearer(token)), grpc.WithStaticStreamWindowSize(64<<10))
	check(t, err)
	defer conn.Close()
	for range readers {
		_, err := concordv1.NewJobServiceClient(conn).ReadResult(ctx, &concordv1.ReadResultRequest{Job: started.GetId()})
		check(t, err)
	}
	end, err := jobOn(shape{rows: 60, numbers: 2}, pdist).try(ctx, p.Client, time.Minute)
	if t.Log(p.peak() / mib); end != done {
		t.Errorf("a small job: %s, %v", end, err)
	}
	p.checkAlive(t, "the unread results")
}

func TestTheCommandRefusesAsAServerDoes(t *testing.T) {
	if testing.Short() {
		t.Skip("only drives another process")
	}
	var text strings.Builder
	text.WriteString("%%MatrixMarket matrix coordinate real general\n20000 400000 20000\n")
	for row := range 20_000 {
		fmt.Fprintln(&text, row+1, 20*row+1, 0.5)
	}
	path := filepath.Join(t.TempDir(), "sparse.mtx")
	check(t, os.WriteFile(path, []byte(text.String()), 0o600))
	command := exec.CommandContext(t.Context(), "sh", "-c", `ulimit -v 6000000 && exec "$0" cluster "$1" --pca off`, testenv.Concord(t), path)
	command.Env = append(os.Environ(), "CONCORD_SERVER=")
	said, _ := command.CombinedOutput()
	if command.ProcessState.ExitCode() != 2 || !strings.Contains(string(said), "needs a table of") {
		t.Errorf("%v: %.2000s", command.ProcessState, said)
	}
}

func TestManyLargeCallsAtOnceTakeTurns(t *testing.T) {
	const calls, rows, columns = 24, 100_000, 60
	p := startServer(t, testenv.Concord(t), serverMemory)
	request := &concordv1.RunRequest{
		Spec:  &concordv1.JobSpec{Kind: &concordv1.JobSpec_Inspect{Inspect: &concordv1.InspectOptions{}}},
		Table: &concordv1.Table{Rows: &concordv1.Rows{Count: rows, Float32S: make([]byte, 4*rows*columns)}},
	}
	var group sync.WaitGroup
	for range calls {
		group.Go(func() {
			call, err := p.Jobs.Run(t.Context(), request)
			for err == nil {
				_, err = call.Recv()
			}
			if !errors.Is(err, io.EOF) {
				t.Error(err)
			}
		})
	}
	group.Wait()
	t.Log(p.peak() / mib)
	p.checkAlive(t, "the calls")
}
