package server

import (
	"bytes"
	"context"
	"log/slog"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/concord/concord/client"
	"github.com/concord/concord/internal/job"
	"github.com/concord/concord/internal/job/jobtest"
	"github.com/concord/concord/internal/job/plan"
	"github.com/concord/concord/internal/node/failure"
	nodev1 "github.com/concord/concord/proto/concord/node/v1"
	concordv1 "github.com/concord/concord/proto/concord/v1"
	"github.com/concord/concord/worker"
)

// logBuffer is a log that a test can read while it is written.
type logBuffer struct {
	sync.Mutex
	text bytes.Buffer
}

func (l *logBuffer) Write(line []byte) (int, error) {
	l.Lock()
	defer l.Unlock()
	return l.text.Write(line)
}

func (l *logBuffer) hasLine(parts ...string) bool {
	l.Lock()
	defer l.Unlock()
	return slices.ContainsFunc(strings.Split(l.text.String(), "\n"), func(line string) bool {
		return !slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(line, part) })
	})
}

func TestAJobPassesAnotherOwnersAndAnAdminSeesBoth(t *testing.T) {
	t.Parallel()
	const endless = 1 // the seed of the jobs whose runs never end
	var log logBuffer
	ctx, n := t.Context(), start(t, Config{NoWorker: true, Logger: slog.New(slog.NewTextHandler(&log, nil))})
	startWorker(t, n.options(), worker.Config{Slots: 2, Execute: func(task context.Context, blobs plan.Blobs, spec *nodev1.Task) (*nodev1.TaskOutput, error) {
		if spec.GetWork().GetSpec().GetSeed() == endless {
			<-ctx.Done()
		}
		return jobtest.Execute(task, blobs, spec)
	}})
	admin := n.client(t)
	ada, _ := n.clientAs(t, "ada", roleClient)
	bob, _ := n.clientAs(t, "bob", roleClient)
	for range 3 {
		startJob(t, ada, jobtest.Options{Runs: 4, Seed: endless})
	}
	usage := func(request *concordv1.ListUsageRequest) *concordv1.ListUsageResponse {
		return must(admin.Admin.ListUsage(ctx, request))(t)
	}
	eventually(t, "ada's jobs fill the worker", func() bool {
		u := usage(&concordv1.ListUsageRequest{}).GetOwners()[0]
		return u.GetRunningJobs() == 3 && u.GetRunningTasks() == 2 && u.GetQueuedTasks() == 10
	})
	options := jobtest.Options{Runs: 5}
	id := startJob(t, bob, options)
	checkDigest(t, bob, id, options)
	must(bob.CreateStream(ctx, smallStream("readings")))(t)

	first := usage(&concordv1.ListUsageRequest{PageSize: 1})
	last := usage(&concordv1.ListUsageRequest{PageSize: 1, PageToken: first.GetNextPageToken()})
	if u := last.GetOwners()[0]; first.GetOwners()[0].GetOwner() != "ada" || last.GetNextPageToken() != "" ||
		u.GetOwner() != "bob" || u.GetJobs() != 1 || u.GetRunningJobs() != 0 || u.GetStreams() != 1 || u.GetStoredBytes() == 0 {
		t.Errorf("the pages are %v and %v", first, last)
	}
	wantFailure(t, second(bob.Admin.ListUsage(ctx, &concordv1.ListUsageRequest{})), failure.WrongRole, "admin")
	eventually(t, "the log names the owner", func() bool {
		return log.hasLine("job ended", id, "owner=bob") && log.hasLine("stream created", "name=readings", "owner=bob")
	})
}

func TestPredictionsNeedNoWorkerAndNoFreeSlot(t *testing.T) {
	t.Parallel()
	ctx, engine := t.Context(), realEngine
	engine.Execute = func(task context.Context, blobs plan.Blobs, spec *nodev1.Task) (*nodev1.TaskOutput, error) {
		if spec.GetWork().GetSpec().GetInspect() != nil {
			<-ctx.Done()
		}
		return job.Execute(task, blobs, spec)
	}
	n := start(t, Config{Engine: engine, NoWorker: true})
	ada, _ := n.clientAs(t, "ada", roleClient)
	bob, _ := n.clientAs(t, "bob", roleClient)
	only := startWorker(t, n.options(), worker.Config{Execute: job.Execute})
	spec := &concordv1.JobSpec{Kind: &concordv1.JobSpec_Cluster{Cluster: &concordv1.ClusterOptions{K: 2, Runs: 4, Method: "average"}}}
	fitted := must(ada.Start(ctx, client.Request{Spec: spec, Data: client.Matrix(twoGroups().Float64[:200], 2)}))(t).GetId()
	must(ada.Wait(ctx, fitted, nil))(t)
	stream := must(ada.CreateStream(ctx, smallStream("s")))(t)
	wantFailure(t, second(ada.Models.GetModel(ctx, &concordv1.GetModelRequest{Model: "s"})), failure.WrongState, "no model yet")
	streamed := must(ada.Produce(ctx, "s", client.ProducerOptions{}).Label(twoGroups()))(t).GetLabels().GetClusters()
	check(t, only.stop())
	for range max(minSerialSlots, runtime.GOMAXPROCS(0)) {
		must(ada.Start(ctx, client.Request{Spec: &concordv1.JobSpec{Kind: &concordv1.JobSpec_Inspect{Inspect: &concordv1.InspectOptions{}}}, Data: smallTable()}))(t)
	}

	items := func() client.Table { return client.Matrix(twoGroups().Float64[:8], 2) }
	for _, model := range []string{fitted, "s", stream.GetId()} {
		var got []int32
		check(t, ada.Predict(ctx, model, items(), func(response *concordv1.PredictResponse) error {
			got = response.GetLabels().GetClusters()
			return nil
		}))
		if len(got) != 4 || got[0] == got[1] || !slices.Equal(got[:2], got[2:]) || model != fitted && !slices.Equal(got, streamed[:4]) {
			t.Errorf("%s gives %v, and the stream gave %v", model, got, streamed[:4])
		}
		described := must(ada.Models.GetModel(ctx, &concordv1.GetModelRequest{Model: model}))(t)
		if described.GetK() != 2 || described.GetModel().GetSizeBytes() == 0 || (described.GetVersion() == 0) != (model == fitted) {
			t.Errorf("%s is %v", model, described)
		}
		// The model is in the cache now.
		wantFailure(t, bob.Predict(ctx, model, items(), nil), failure.NotFound, model)
		wantFailure(t, second(bob.Models.GetModel(ctx, &concordv1.GetModelRequest{Model: model})), failure.NotFound, model)
	}
	stored := &concordv1.JobSpec{Model: fitted, Kind: &concordv1.JobSpec_Predict{Predict: &concordv1.PredictOptions{}}}
	must(ada.Wait(ctx, must(ada.Start(ctx, client.Request{Spec: stored, Data: items()}))(t).GetId(), nil))(t)
	if got := must(ada.Streams.GetStream(ctx, &concordv1.GetStreamRequest{Stream: "s"}))(t).GetStream().GetItems(); got != 1500 {
		t.Errorf("after the predictions the stream has %d items", got)
	}
	check(t, ada.DeleteJob(ctx, fitted))
	wantFailure(t, ada.Predict(ctx, fitted, items(), nil), failure.NotFound, fitted)
}
