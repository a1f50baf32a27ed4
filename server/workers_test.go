package server

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/concord/concord/client"
	"github.com/concord/concord/internal/job/jobtest"
	"github.com/concord/concord/internal/job/plan"
	"github.com/concord/concord/internal/node/blob"
	"github.com/concord/concord/internal/node/failure"
	nodev1 "github.com/concord/concord/proto/concord/node/v1"
	concordv1 "github.com/concord/concord/proto/concord/v1"
	"github.com/concord/concord/worker"
)

func TestDrainingWorkerFinishesItsTaskAndAnotherJoinsMidJob(t *testing.T) {
	t.Parallel()
	n, options, working := start(t, Config{NoWorker: true}), jobtest.Options{Runs: 5}, newGate()
	c := n.client(t)
	var runs atomic.Int32
	config := worker.Config{Slots: 1, Execute: func(ctx context.Context, blobs plan.Blobs, task *nodev1.Task) (*nodev1.TaskOutput, error) {
		runs.Add(1)
		working.pass(ctx)
		return jobtest.Execute(ctx, blobs, task)
	}}
	first, id := startWorker(t, n.options(), config), startJob(t, c, options)
	<-working.reached
	go func() { _ = first.stop() }()
	eventually(t, "the worker drains", func() bool { return members(t, c).GetWorkers()[0].GetDraining() })
	working.open()
	if check(t, first.refusal(t)); runs.Load() != 1 {
		t.Errorf("the draining worker ran %d tasks", runs.Load())
	}
	startWorker(t, n.options(), config)
	if checkDigest(t, c, id, options); runs.Load() != 5 {
		t.Errorf("5 runs took %d tasks", runs.Load())
	}
}

func TestTaskThatKeepsFailingGivesItsReason(t *testing.T) {
	t.Parallel()
	n := start(t, Config{NoWorker: true})
	startWorker(t, n.options(), worker.Config{Name: "rack-7", Execute: func(context.Context, plan.Blobs, *nodev1.Task) (*nodev1.TaskOutput, error) {
		return nil, errors.New("the fan has stopped")
	}})
	c := n.client(t)
	members(t, c)
	request := &concordv1.RunRequest{Spec: jobtest.Options{Runs: 1}.Spec(), Table: inlineTable()}
	wantFailure(t, second(drain(c.Jobs.Run(t.Context(), request))), failure.TaskFailed, "attempt 2, on rack-7: the fan has stopped")
}

// One task writes the blob and another reads it, as the writer could get it back from its own memory.
func TestLargeBlobsCrossAFollowerInPieces(t *testing.T) {
	t.Parallel()
	follower, options := startCluster(t, Config{NoWorker: true})[1], jobtest.Options{Runs: 2}
	large := bytes.Repeat([]byte("12345"), blob.PieceBytes+1)
	stored, read := newGate(), newGate()
	var tasks atomic.Int32
	var written atomic.Pointer[nodev1.Blob]
	var same atomic.Bool
	startWorker(t, follower.options(), worker.Config{Slots: 2, Execute: func(ctx context.Context, blobs plan.Blobs, task *nodev1.Task) (*nodev1.TaskOutput, error) {
		switch tasks.Add(1) {
		case 1:
			b, err := blobs.Put(ctx, large)
			if err != nil {
				return nil, err
			}
			written.Store(b)
			read.pass(ctx) // the blob is kept while its task runs
		case 2:
			stored.pass(ctx)
			data, err := blobs.Get(ctx, written.Load())
			same.Store(err == nil && bytes.Equal(data, large))
			read.open()
		}
		return jobtest.Execute(ctx, blobs, task)
	}})
	c := follower.client(t)
	id := startJob(t, c, options)
	eventually(t, "the blob is in the store", func() bool {
		b := written.Load()
		return b != nil && second(follower.Store.Get(t.Context(), b.GetName())) == nil
	})
	stored.open()
	if checkDigest(t, c, id, options); !same.Load() {
		t.Error("the blob did not come back")
	}
}

func TestWorkerIsHeldToItsBuildAndItsLeases(t *testing.T) {
	t.Parallel()
	ctx, n := t.Context(), start(t, Config{})
	must(n.client(t).Upload(ctx, "", smallTable()))(t)
	conn := must(client.Dial(n.options()))(t)[0]
	defer client.New(conn).Close()
	workers := nodev1.NewWorkerServiceClient(conn)

	attend := must(workers.Attend(ctx))(t)
	check(t, attend.Send(&nodev1.AttendRequest{Event: &nodev1.AttendRequest_Hello{Hello: &nodev1.Hello{Build: "older", Slots: 1, Memory: 1}}}))
	eventually(t, "the worker is listed as waiting", func() bool {
		return slices.ContainsFunc(members(t, n.client(t)).GetWorkers(), func(w *concordv1.Worker) bool { return w.GetWaiting() && w.GetBuild() == "older" })
	})
	digest(t, n.client(t), startJob(t, n.client(t), jobtest.Options{Runs: 20}))
	check(t, attend.CloseSend())
	orders, _ := drain(attend, nil) // under load it is dropped for its silence
	if slices.ContainsFunc(orders, func(order *nodev1.AttendResponse) bool { return order.GetAssignment() != nil }) {
		t.Error("the worker of another build was given a task")
	}

	write := must(workers.WriteBlob(ctx))(t)
	check(t, write.Send(&nodev1.WriteBlobRequest{Blob: &nodev1.Blob{Name: blobNames(t, n.Store)[0]}}))
	wantFailure(t, second(write.CloseAndRecv()), failure.WrongState, "no running task")
}
