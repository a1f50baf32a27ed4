package server

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/concord/concord/client"
	"github.com/concord/concord/internal/job/jobtest"
	"github.com/concord/concord/internal/job/plan"
	"github.com/concord/concord/internal/node/failure"
	"github.com/concord/concord/internal/node/store"
	nodev1 "github.com/concord/concord/proto/concord/node/v1"
	concordv1 "github.com/concord/concord/proto/concord/v1"
	"github.com/concord/concord/worker"
)

// blobNames lists a store, without its marks.
func blobNames(t *testing.T, s store.Store) []string {
	return slices.DeleteFunc(must(s.List(t.Context()))(t), func(name string) bool { return !strings.Contains(name, ".") })
}

func damageAll(t *testing.T, s store.Store) {
	for _, name := range blobNames(t, s) {
		data := bytes.Clone(must(s.Get(t.Context(), name))(t))
		data[0]++
		check(t, s.Put(t.Context(), name, data))
	}
}

func TestDamagedPartitionsAreComputedAgain(t *testing.T) {
	t.Parallel()
	s, options := newStore(), jobtest.Options{Runs: 6}
	var combines, runs atomic.Int32
	engine := hashEngine
	engine.Execute = func(ctx context.Context, blobs plan.Blobs, task *nodev1.Task) (*nodev1.TaskOutput, error) {
		if inputs := task.GetInputs()["in"].GetBlobs(); task.GetStep() == jobtest.Combine && combines.Add(1) == 1 {
			_, _ = s.Put(ctx, inputs[1].GetName(), []byte("rot")), s.Delete(ctx, inputs[4].GetName())
		} else if task.GetStep() == jobtest.Run {
			runs.Add(1)
		}
		return jobtest.Execute(ctx, blobs, task)
	}
	c := start(t, Config{Store: s, Engine: engine}).client(t)
	checkDigest(t, c, startJob(t, c, options), options)
	if runs.Load() != 8 {
		t.Errorf("%d runs were made, not the 6 and the 2 damaged ones", runs.Load())
	}
}

func TestWorkerReportsADamagedInput(t *testing.T) {
	t.Parallel()
	n, options := start(t, Config{NoWorker: true}), jobtest.Options{Runs: 2}
	var damaged atomic.Bool
	startWorker(t, n.options(), worker.Config{Slots: 1, Execute: func(ctx context.Context, blobs plan.Blobs, task *nodev1.Task) (*nodev1.TaskOutput, error) {
		if !damaged.Swap(true) {
			_ = n.Store.Put(ctx, task.GetInputs()["in"].GetBlobs()[0].GetName(), []byte("rot"))
		}
		return jobtest.Execute(ctx, blobs, task)
	}})
	c := n.client(t)
	checkDigest(t, c, startJob(t, c, options), options)
}

func TestDamagedDataIsReportedByName(t *testing.T) {
	t.Parallel()
	ctx, n := t.Context(), start(t, Config{})
	c := n.client(t)
	data := must(c.Upload(ctx, "patients.csv", smallTable()))(t).GetId()
	request := client.Request{Spec: jobtest.Options{Dataset: data, Runs: 1}.Spec()}
	finished := must(c.Start(ctx, request))(t).GetId()
	digest(t, c, finished)
	damageAll(t, n.Store)
	wantFailure(t, jobFailure(t, c, must(c.Start(ctx, request))(t).GetId()), failure.Damaged, data+" (patients.csv) is damaged")
	wantFailure(t, second(drain(c.Jobs.ReadResult(ctx, &concordv1.ReadResultRequest{Job: finished}))), failure.Damaged, finished)
	wantFailure(t, second(drain(c.Admin.Backup(ctx, &concordv1.BackupRequest{}))), failure.Damaged, "patients.csv")
}

// faultyStore calls before ahead of each Put of a blob.
type faultyStore struct {
	store.Store
	before func(ctx context.Context) error
}

func (s *faultyStore) Put(ctx context.Context, name string, data []byte) error {
	if strings.Contains(name, ".") {
		if err := s.before(ctx); err != nil {
			return err
		}
	}
	return s.Store.Put(ctx, name, data)
}

func TestFullStoreIsAClearError(t *testing.T) {
	t.Parallel()
	var full atomic.Bool
	c := start(t, Config{Store: &faultyStore{Store: newStore(), before: func(context.Context) error {
		if full.Load() {
			return fmt.Errorf("%w: no space is left on the disk", store.ErrFull)
		}
		return nil
	}}}).client(t)
	options := jobtest.Options{Runs: 1, Dataset: must(c.Upload(t.Context(), "", smallTable()))(t).GetId()}
	full.Store(true)
	id := must(c.Start(t.Context(), client.Request{Spec: options.Spec()}))(t).GetId()
	wantFailure(t, second(c.Upload(t.Context(), "", smallTable())), failure.StoreFull, "no space is left")
	eventually(t, "the job has met it too", func() bool {
		return strings.Contains(must(c.Jobs.GetJob(t.Context(), &concordv1.GetJobRequest{Job: id}))(t).GetJob().GetProgress().GetWaiting(), "no space is left")
	})
	full.Store(false)
	checkDigest(t, c, id, options)
}

func TestDeletingFreesAllButWhatIsInUse(t *testing.T) {
	t.Parallel()
	ctx, options, written := t.Context(), jobtest.Options{Runs: 1}, newGate()
	engine := hashEngine
	engine.Execute = func(ctx context.Context, blobs plan.Blobs, task *nodev1.Task) (*nodev1.TaskOutput, error) {
		output, err := jobtest.Execute(ctx, blobs, task)
		written.pass(ctx)
		return output, err
	}
	n := start(t, Config{Engine: engine})
	c := n.client(t)
	id := startJob(t, c, options) // whose dataset is deleted at once
	<-written.reached
	eventually(t, "the schema, the rows and the task's blob are stored", func() bool { return len(blobNames(t, n.Store)) == 3 })
	inUse := blobNames(t, n.Store)
	check(t, c.DeleteDataset(ctx, must(c.Upload(ctx, "", smallTable()))(t).GetId()))
	eventually(t, "just the other dataset is gone", func() bool { return slices.Equal(blobNames(t, n.Store), inUse) })
	written.open()
	checkDigest(t, c, id, options)
	check(t, c.DeleteJob(ctx, id))
	eventually(t, "the store is empty", func() bool { return len(blobNames(t, n.Store)) == 0 })
}

func restore(t *testing.T, c *client.Client, archive []byte) (*concordv1.RestoreResponse, error) {
	stream := must(c.Admin.Restore(t.Context()))(t)
	for piece := range slices.Chunk(archive, 1000) {
		if stream.Send(&concordv1.RestoreRequest{Data: piece}) != nil {
			break
		}
	}
	return stream.CloseAndRecv()
}

func TestBackupCarriesEverythingToANewCluster(t *testing.T) {
	t.Parallel()
	ctx, options, old := t.Context(), jobtest.Options{Runs: 3}, start(t, Config{NoWorker: true})
	ada, token := old.clientAs(t, "ada", roleClient)
	w := startWorker(t, old.options(), worker.Config{})
	finished := startJob(t, ada, options)
	digest(t, ada, finished)
	check(t, w.stop())
	stored := options
	stored.Dataset = must(ada.Upload(ctx, "", smallTable()))(t).GetId()
	running := must(ada.Start(ctx, client.Request{Spec: stored.Spec()}))(t).GetId()
	must(ada.UploadModel(ctx, "", []byte("a model's own bytes")))(t)
	var archive []byte
	for _, piece := range must(drain(old.client(t).Admin.Backup(ctx, &concordv1.BackupRequest{})))(t) {
		archive = append(archive, piece.GetData()...)
	}

	fresh := start(t, Config{})
	admin := fresh.client(t)
	members(t, admin)
	wantFailure(t, second(restore(t, admin, []byte("id,height\n"))), failure.InvalidInput, "not a backup")
	wantFailure(t, second(restore(t, admin, archive[:len(archive)-2048])), failure.InvalidInput, "cut short")
	wantFailure(t, second(restore(t, admin, bytes.Replace(archive, []byte("own bytes"), []byte("odd bytes"), 1))), failure.InvalidInput, "damaged")
	wantFailure(t, second(restore(t, admin, bytes.Replace(archive, []byte("small"), []byte("smell"), 1))), failure.InvalidInput, "damaged")
	if got := must(restore(t, admin, archive))(t); got.GetDatasets() != 1 || got.GetJobs() != 2 || got.GetModels() != 1 {
		t.Errorf("restored %v", got)
	}
	wantFailure(t, second(restore(t, admin, archive)), failure.WrongState, "empty")
	ada = connect(t, client.Options{Servers: []string{fresh.Listen}, Token: token.GetSecret()})
	for _, id := range []string{finished, running, must(ada.Start(ctx, client.Request{Spec: stored.Spec()}))(t).GetId()} {
		checkDigest(t, ada, id, options)
	}
}
