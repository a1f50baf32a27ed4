package memory

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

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
	command *exec.Cmd
	log     strings.Builder
}

func startServer(t *testing.T, binary string, memory int64) *process {
	if testing.Short() {
		t.Skip("only drives another process")
	}
	p, address := &process{memory: memory}, testenv.FreeAddress(t)
	p.command = exec.CommandContext(t.Context(), binary, "serve", "--data", t.TempDir(), "--listen", address, "--memory", fmt.Sprint(memory), "--log-level", "error")
	p.command.Env, p.command.Stderr = append(os.Environ(), "CONCORD_TOKEN="+token), &p.log
	check(t, p.command.Start())
	t.Cleanup(func() {
		if _ = p.command.Wait(); t.Failed() { // it is killed as the test's context ends
			t.Logf("%.3000s", p.log.String())
		}
	})
	// Should it run away, it must not take the machine with it.
	check(t, unix.Prlimit(p.command.Process.Pid, unix.RLIMIT_AS, &unix.Rlimit{Cur: 6 << 30, Max: 6 << 30}, nil))
	p.Client = connect(t, address)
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
