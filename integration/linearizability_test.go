//go:build unix

package integration

import (
	"context"
	"fmt"
	"math/rand/v2"
	"sync"
	"testing"
	"time"

	"github.com/anishathalye/porcupine"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/concord/concord/client"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

// operation is a call on the job that the request id key makes. The cluster has
// no workers, so a job runs until it is cancelled or deleted.
type operation struct {
	verb string
	key  int
}

// jobModel's state is "", "RUNNING", "CANCELLED" or "GONE"; a call answers with one of those, or "OK".
var jobModel = porcupine.Model{
	Partition: func(history []porcupine.Operation) (parts [][]porcupine.Operation) {
		for _, o := range history {
			key := o.Input.(operation).key
			parts = append(parts, make([][]porcupine.Operation, max(0, key+1-len(parts)))...)
			parts[key] = append(parts[key], o)
		}
		return parts
	},
	Init: func() any { return "" },
	Step: func(state, input, answer any) (bool, any) {
		switch verb := input.(operation).verb; {
		case verb == "perhaps cancel" && state == "RUNNING":
			return true, "CANCELLED"
		case verb == "perhaps cancel":
			return true, state
		case verb == "create" && state == "":
			return answer == "OK", "RUNNING"
		case state == "" || state == "GONE":
			return answer == "GONE", state
		case verb == "create":
			return answer == "OK", state
		case verb == "cancel":
			return answer == "CANCELLED", "CANCELLED"
		case verb == "delete":
			return answer == "OK", "GONE"
		default:
			return answer == state, state
		}
	},
}

// history is what clients have asked and been told.
type history struct {
	t     *testing.T
	spec  *concordv1.JobSpec
	start time.Time
	ids   sync.Map // by key

	mutex      sync.Mutex
	operations []porcupine.Operation
}

// try makes one call about a recent job. A get that gets no answer is left out.
func (h *history) try(ctx context.Context, c *client.Client, verb string) {
	const jobLife = 300 * time.Millisecond
	o := operation{verb, max(0, int(time.Since(h.start)/jobLife)-rand.IntN(12))}
	known, _ := h.ids.Load(o.key)
	id, _ := known.(string)
	if id == "" && verb == "get" {
		return
	}
	if id == "" {
		o.verb = "create"
	}
	called := time.Since(h.start).Nanoseconds()
	answer, err := h.call(ctx, c, o, id)
	record := porcupine.Operation{Input: o, Call: called, Output: answer, Return: time.Since(h.start).Nanoseconds()}
	switch {
	case status.Code(err) == codes.NotFound:
		record.Output = "GONE"
	case err != nil && verb == "get":
		return
	case err != nil:
		h.t.Errorf("%v: %v", o, err)
	}
	h.mutex.Lock()
	defer h.mutex.Unlock()
	h.operations = append(h.operations, record)
	if o.verb == "cancel" && record.Output == "GONE" { // an earlier attempt, whose answer was lost, may have found it
		record.Input = operation{"perhaps cancel", o.key}
		h.operations = append(h.operations, record)
	}
}

func (h *history) call(ctx context.Context, c *client.Client, o operation, id string) (string, error) {
	stateOf := func(response interface{ GetJob() *concordv1.Job }, err error) (string, error) {
		return response.GetJob().GetState().String()[len("JOB_STATE_"):], err
	}
	switch o.verb {
	case "create":
		response, err := c.Jobs.CreateJob(ctx, &concordv1.CreateJobRequest{RequestId: fmt.Sprint(o.key), Spec: h.spec})
		if err == nil {
			if first, _ := h.ids.LoadOrStore(o.key, response.GetJob().GetId()); first != response.GetJob().GetId() {
				h.t.Errorf("request %d made two jobs", o.key)
			}
		}
		return "OK", err
	case "cancel":
		return stateOf(c.Jobs.CancelJob(ctx, &concordv1.CancelJobRequest{Job: id}))
	case "delete":
		return "OK", c.DeleteJob(ctx, id)
	default:
		return stateOf(c.Jobs.GetJob(ctx, &concordv1.GetJobRequest{Job: id}))
	}
}

// Writers move between coordinators. Each reader stays with one, so that a
// leader that wakes from a pause or is cut off has questions waiting.
func TestJobCallsAreLinearizableThroughFaults(t *testing.T) {
	t.Parallel()
	c := startCluster(t, layout{coordinators: 3, idle: true, cuttable: true})
	h := &history{t: t, spec: tinySpec(), start: time.Now()}
	data, err := c.client.Upload(t.Context(), "", tinyTable())
	check(t, err)
	h.spec.Dataset = data.GetId()

	running, stop := context.WithCancel(t.Context())
	var clients sync.WaitGroup
	defer clients.Wait()
	defer stop()
	keep := func(call func()) {
		clients.Go(func() {
			for ; running.Err() == nil; time.Sleep(rand.N(60 * time.Millisecond)) {
				call()
			}
		})
	}
	for i, n := range c.coordinators {
		writer := c.connect(append(c.addresses()[i:], c.addresses()[:i]...)...)
		verbs := []string{"create", "create", "get", "get", "get", "get", "cancel", "cancel", "delete"}
		keep(func() { h.try(t.Context(), writer, verbs[rand.IntN(len(verbs))]) })
		keep(func() { clients.Go(func() { h.try(running, n.alone, "get") }) })
	}
	for _, f := range []fault{pauseLeader, killLeader, cutLeader, killAll} {
		leader := c.awaitHealth()
		time.Sleep(500 * time.Millisecond)
		mend := f.inflict(c, leader)
		check(t, c.client.DeleteDataset(t.Context(), mustUpload(t, c.client))) // by the next leader
		time.Sleep(500 * time.Millisecond)
		mend()
	}
	c.awaitHealth()
	stop()
	clients.Wait()

	answers := map[string]int{}
	for _, o := range h.operations {
		answers[fmt.Sprint(o.Input.(operation).verb, " ", o.Output)]++
	}
	t.Log(len(h.operations), answers)
	for _, kind := range []string{"create OK", "get RUNNING", "get CANCELLED", "get GONE", "cancel CANCELLED", "delete OK"} {
		if answers[kind] == 0 {
			t.Errorf("no call went %q", kind)
		}
	}
	if verdict := porcupine.CheckOperationsTimeout(jobModel, h.operations, time.Minute); verdict != porcupine.Ok {
		t.Errorf("the history is %s: %v", verdict, h.operations)
	}
}

func TestJobModelRefusesAStaleRead(t *testing.T) {
	var history []porcupine.Operation
	for i, step := range [][2]string{{"create", "OK"}, {"cancel", "CANCELLED"}, {"get", "RUNNING"}} {
		history = append(history, porcupine.Operation{Input: operation{verb: step[0]}, Output: step[1], Call: int64(2 * i), Return: int64(2*i + 1)})
	}
	if !porcupine.CheckOperations(jobModel, history[:2]) || porcupine.CheckOperations(jobModel, history) {
		t.Error("the model takes a stale read, or refuses a right history")
	}
}
