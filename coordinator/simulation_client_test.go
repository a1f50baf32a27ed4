package coordinator

import (
	"bytes"
	"context"
	"fmt"

	"github.com/concord/concord/coordinator/state"
	"github.com/concord/concord/internal/job/jobtest"
	"github.com/concord/concord/internal/job/plan"
	"github.com/concord/concord/internal/node/blob"
	nodev1 "github.com/concord/concord/proto/concord/node/v1"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

// client uploads a dataset, runs a job on it, checks the result and deletes both.
// It repeats a call whenever it tires of waiting, at any leader.
type client struct {
	world     *world
	name      string
	options   jobtest.Options
	job       string
	cancelled bool
	script    []scriptedCall // what is left of it
	calls     int

	at      *leader // that has the call
	scope   string
	command *nodev1.Command // once its blobs are written
	reply   chan state.Reply
}

// scriptedCall makes its command, or nil if it is too early, and takes the record that comes back.
type scriptedCall struct {
	command func(*blob.Writer) *nodev1.Command
	then    func(*nodev1.Record)
}

var simulatedChunks = [][]byte{[]byte("first"), []byte("second")}

func newClient(w *world, i int) *client {
	c := &client{world: w, name: fmt.Sprint("client", i)}
	c.options = jobtest.Options{Runs: 1 + w.rng.IntN(8), Memory: w.rng.IntN(4), Seed: uint64(i)}
	c.script = []scriptedCall{
		{c.createDataset, func(r *nodev1.Record) { c.options.Dataset = r.GetId() }},
		{command: c.appendChunk(1)},
		{command: c.appendChunk(0)},
		{command: c.finishDataset},
		{c.createJob, func(r *nodev1.Record) { c.job = r.GetId() }},
		{command: func(*blob.Writer) *nodev1.Command { return deletion(state.Dataset, c.options.Dataset) }},
	}
	if c.cancelled = w.rng.IntN(5) == 0; c.cancelled {
		c.script = append(c.script, scriptedCall{command: c.cancelJob})
	}
	c.script = append(c.script, scriptedCall{command: c.deleteEndedJob})
	return c
}

func (c *client) busy() bool { return len(c.script) > 0 }

func (c *client) step() {
	w := c.world
	switch {
	case !c.busy():
	case c.at == nil:
		if c.at = w.leader(); !w.calm && w.rng.IntN(5) == 0 {
			c.at = pick(w, w.leaders)
		}
		c.scope = c.at.openScope()
		if c.command = c.script[0].command(&blob.Writer{Keeper: w, Scope: c.scope}); c.command == nil {
			c.hangUp()
		}
	case c.reply == nil:
		c.reply = make(chan state.Reply, 1)
		c.command.Viewer, c.command.RequestKey = c.name, fmt.Sprint(c.name, len(c.script))
		c.at.propose(c.command, c.reply)
	case len(c.reply) > 0:
		reply := <-c.reply
		w.check(reply.Err == nil, "%s was refused: %v", c.name, reply.Err)
		if then := c.script[0].then; then != nil {
			then(reply.Record)
		}
		c.script = c.script[1:]
		c.hangUp()
	case c.at.deposed() && w.rng.IntN(3) == 0, !w.calm && w.rng.IntN(8) == 0:
		w.note("repeat", c.name)
		c.hangUp()
	}
}

func (c *client) hangUp() {
	delete(c.at.scopes, c.scope)
	c.at, c.reply = nil, nil
}

func (c *client) create(kind state.Kind, record *nodev1.Record) *nodev1.Command {
	c.calls++
	record.Id, record.Owner = fmt.Sprint(kind, "-", c.name, "-", c.calls), c.name
	return &nodev1.Command{Change: &nodev1.Command_Create{Create: &nodev1.Create{Record: record, MaxRecords: 9, MaxRunning: 9}}}
}

func (c *client) createDataset(writer *blob.Writer) *nodev1.Command {
	stored := &nodev1.StoredDataset{Schema: must(writer.Put(context.Background(), []byte("schema")))}
	return c.create(state.Dataset, &nodev1.Record{Body: &nodev1.Record_Dataset{Dataset: &nodev1.DatasetRecord{Stored: stored}}})
}

func (c *client) appendChunk(i int32) func(*blob.Writer) *nodev1.Command {
	return func(writer *blob.Writer) *nodev1.Command {
		chunk := &nodev1.StoredChunk{Blob: must(writer.Put(context.Background(), simulatedChunks[i])), Rows: 1}
		change := &nodev1.Command_AppendChunk{AppendChunk: &nodev1.AppendChunk{FirstRow: i, Chunk: chunk, MaxSize: 100}}
		return &nodev1.Command{Record: c.options.Dataset, Change: change}
	}
}

func (c *client) finishDataset(*blob.Writer) *nodev1.Command {
	return &nodev1.Command{Record: c.options.Dataset, Change: &nodev1.Command_FinishDataset{FinishDataset: &nodev1.FinishDataset{Rows: 2}}}
}

func (c *client) createJob(*blob.Writer) *nodev1.Command {
	return c.create(state.Job, &nodev1.Record{Body: &nodev1.Record_Job{Job: state.NewJob(c.options.Spec(), c.world.build)}})
}

func (c *client) cancelJob(*blob.Writer) *nodev1.Command {
	c.world.note("cancel", c.job)
	return &nodev1.Command{Record: c.job, Change: &nodev1.Command_EndJob{EndJob: &nodev1.EndJob{State: concordv1.JobState_JOB_STATE_CANCELLED}}}
}

func (c *client) deleteEndedJob(*blob.Writer) *nodev1.Command {
	w := c.world
	record := w.truth.Record(c.job)
	j := record.GetJob()
	switch {
	case record == nil:
		w.check(w.truth.Remembers(fmt.Sprint(c.name, 1)), "%s was acknowledged and is gone", c.job)
	case state.Running(record):
		return nil
	case j.GetState() == concordv1.JobState_JOB_STATE_SUCCEEDED:
		w.note("succeed", c.job)
		got := w.store[j.GetOutcome().GetOutputs()[0].GetChunks()[0].GetName()]
		w.check(bytes.Equal(got, plainResult(c.options)), "%s has the wrong result", c.job)
	default:
		w.check(c.cancelled && j.GetFailure() == nil, "%s failed: %v", c.job, j.GetFailure())
	}
	return deletion(state.Job, c.job)
}

func deletion(kind state.Kind, id string) *nodev1.Command {
	return &nodev1.Command{Record: id, Change: &nodev1.Command_Delete{Delete: &nodev1.Delete{Kind: string(kind)}}}
}

// plainResult runs a job's tasks one after another.
func plainResult(options jobtest.Options) []byte {
	ctx, w := context.Background(), &world{store: map[string][]byte{}, written: map[string]bool{}}
	blobs, data := &simulatedBlobs{Writer: blob.Writer{Keeper: w}}, &nodev1.StoredDataset{}
	for _, chunk := range simulatedChunks {
		data.Chunks = append(data.Chunks, &nodev1.StoredChunk{Blob: must(blobs.Put(ctx, chunk))})
	}
	work := &nodev1.Work{Spec: options.Spec(), Datasets: map[string]*nodev1.StoredDataset{plan.Main: data}}
	var finished [][]*nodev1.TaskOutput
	for {
		round, outcome, _ := jobtest.Advance(work, finished)
		if round == nil {
			return w.store[outcome.GetOutputs()[0].GetChunks()[0].GetName()]
		}
		var outputs []*nodev1.TaskOutput
		for _, task := range round.Tasks {
			outputs = append(outputs, must(jobtest.Execute(ctx, blobs, task)))
		}
		finished = append(finished, outputs)
	}
}
