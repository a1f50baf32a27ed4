//go:build unix

package integration

import (
	"context"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"math/rand/v2"
	"net/http"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/concord/concord/client"
	"github.com/concord/concord/client/embedded"
	"github.com/concord/concord/internal/node/store"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

var soakFaults = flag.Int("soak", 0, "how many faults TestSoak inflicts; each takes a few seconds")

// resumeLimit is how soon after a leader's death or pause a worker must have finished a task.
const resumeLimit = 5 * time.Second

func tinyTable() client.Table {
	values := make([]float64, 60)
	for i := range values {
		values[i] = float64(i/20*100 + i*i%7)
	}
	return client.Matrix(values, 2)
}

func tinySpec() *concordv1.JobSpec {
	return &concordv1.JobSpec{Kind: &concordv1.JobSpec_Cluster{Cluster: &concordv1.ClusterOptions{K: 3, Runs: 8, Method: "average"}}}
}

func mustUpload(tb testing.TB, c *client.Client) string {
	data, err := c.Upload(tb.Context(), "", tinyTable())
	check(tb, err)
	return data.GetId()
}

// TestSoak inflicts random faults while a client keeps making jobs, and reads
// each again some faults later. So that a leak can show, the first coordinator
// and the first worker are not killed after the first quarter.
func TestSoak(t *testing.T) {
	if *soakFaults == 0 {
		t.Skip("needs -soak N")
	}
	c := startCluster(t, layout{coordinators: 3, workers: 2, cuttable: true})
	load, resumed := newLoad(t, c), map[string][]time.Duration{}
	var footprints []map[string]float64
	for quarter := range 4 {
		stop := load.start()
		for range *soakFaults / 4 {
			leader := c.awaitHealth()
			time.Sleep(rand.N(500 * time.Millisecond))
			faults := []fault{killWorker, pauseLeader, cutLeader}
			if quarter == 0 {
				faults = append(faults, killAll, killAll)
			}
			if quarter == 0 || leader != c.coordinators[0] {
				faults = append(faults, killLeader, killLeader, wipeLeader)
			}
			f, began := faults[rand.IntN(len(faults))], time.Now()
			mend := f.inflict(c, leader)
			c.awaitWork(leader, f.name == killWorker.name)
			resumed[f.name] = append(resumed[f.name], time.Since(began).Round(10*time.Millisecond))
			mend()
		}
		stop()
		footprints = append(footprints, c.footprint())
		t.Logf("after %d faults and %d jobs: %v", (quarter+1)*(*soakFaults/4), load.checked, footprints[quarter])
	}
	for _, name := range slices.Sorted(maps.Keys(resumed)) {
		times := slices.Sorted(slices.Values(resumed[name]))
		t.Logf("%s, %d times: a new job had run after %v (median), %v (worst)", name, len(times), times[len(times)/2], slices.Max(times))
		if slices.Max(times) > resumeLimit && name != killAll.name {
			t.Errorf("%s: work resumed after %v", name, times)
		}
	}
	for measure, last := range footprints[3] {
		// Raft's pools of connections fill and empty with the role.
		slack := map[string]float64{"goroutines": 40, "disk MiB": 2}[measure]
		if before := max(footprints[0][measure], footprints[1][measure]); last > 1.25*before+slack {
			t.Errorf("%s grew from %g to %g", measure, before, last)
		}
	}
}

// awaitWork waits until the workers have computed a whole new job. It asks a
// coordinator other than the old leader, unless that is spared.
func (c *cluster) awaitWork(old *coordinator, spared bool) {
	through := old
	if !spared {
		through = c.coordinators[(slices.Index(c.coordinators, old)+1)%len(c.coordinators)]
	}
	ctx, cancel := context.WithTimeout(c.tb.Context(), time.Minute)
	defer cancel()
	_, err := through.alone.Compute(ctx, client.Request{Spec: tinySpec(), Data: tinyTable()})
	check(c.tb, err)
}

// load makes jobs and keeps each for a while.
type load struct {
	t       *testing.T
	client  *client.Client
	want    *concordv1.Labels
	kept    []string
	checked int
}

func newLoad(t *testing.T, c *cluster) *load {
	alone, err := embedded.Start()
	check(t, err)
	defer alone.Close()
	result, err := alone.Compute(t.Context(), client.Request{Spec: tinySpec(), Data: tinyTable()})
	check(t, err)
	return &load{t: t, client: c.client, want: result.Labels}
}

// start returns a function that stops the load, and checks and deletes what is left.
func (l *load) start() (stop func()) {
	running, cancel := context.WithCancel(l.t.Context())
	var done sync.WaitGroup
	done.Go(func() {
		for ; running.Err() == nil; time.Sleep(100 * time.Millisecond) {
			job, err := l.client.Start(l.t.Context(), client.Request{Spec: tinySpec(), Data: tinyTable()})
			if err != nil {
				l.t.Error(err)
				return
			}
			l.kept = append(l.kept, job.GetId())
			l.retire(30)
		}
		l.retire(0)
	})
	stop = func() {
		cancel()
		done.Wait()
	}
	l.t.Cleanup(stop)
	return stop
}

func (l *load) retire(keep int) {
	for ctx := l.t.Context(); len(l.kept) > keep && ctx.Err() == nil; l.kept = l.kept[1:] {
		var got *concordv1.Labels
		_, err := l.client.Wait(ctx, l.kept[0], nil)
		if err == nil {
			err = l.client.Read(ctx, l.kept[0], "", func(chunk *concordv1.ResultChunk) error { got = chunk.GetLabels(); return nil })
		}
		if err == nil {
			err = l.client.DeleteJob(ctx, l.kept[0])
		}
		if l.checked++; err != nil || !proto.Equal(got, l.want) {
			l.t.Errorf("%s was acknowledged, and gives %v (%v)", l.kept[0], got, err)
		}
	}
}

// blobs counts what the store holds, apart from its marks.
func (c *cluster) blobs() int {
	s, err := store.Open(c.tb.Context(), c.store)
	check(c.tb, err)
	names, err := s.List(c.tb.Context())
	check(c.tb, err)
	return len(slices.DeleteFunc(names, func(name string) bool { return !strings.Contains(name, ".") }))
}

// footprint measures the first coordinator and the first worker at rest.
func (c *cluster) footprint() map[string]float64 {
	c.awaitHealth()
	eventually(c.tb, "the store is empty", func() bool { return c.blobs() == 0 })
	first := c.coordinators[0]
	response, err := http.Get("http://" + first.metrics + "/metrics")
	check(c.tb, err)
	defer response.Body.Close()
	metrics, err := io.ReadAll(response.Body)
	check(c.tb, err)
	number := func(text []byte) float64 {
		value, err := strconv.ParseFloat(strings.TrimSpace(string(text)), 64)
		check(c.tb, err)
		return value
	}
	metric := func(name string) float64 {
		return number(regexp.MustCompile(`(?m)^` + name + ` (.*)`).FindSubmatch(metrics)[1])
	}
	residentMiB := func(p *process) float64 {
		text, err := exec.Command("ps", "-o", "rss=", "-p", fmt.Sprint(p.command.Process.Pid)).Output()
		check(c.tb, err)
		return float64(int(number(text)) >> 10)
	}
	var disk int64
	check(c.tb, filepath.Walk(first.data, func(_ string, info fs.FileInfo, err error) error {
		if err == nil {
			disk += info.Size()
		}
		return nil
	}))
	return map[string]float64{
		"goroutines": metric("go_goroutines"), "files": metric("process_open_fds"),
		"coordinator MiB": residentMiB(first.process), "worker MiB": residentMiB(c.workers[0]), "disk MiB": float64(disk>>15) / 32,
	}
}
