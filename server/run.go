package server

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/concord/concord/coordinator"
	"github.com/concord/concord/coordinator/state"
	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/job"
	"github.com/concord/concord/internal/job/plan"
	"github.com/concord/concord/internal/node/blob"
	"github.com/concord/concord/internal/node/failure"
	nodev1 "github.com/concord/concord/proto/concord/node/v1"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

func (s jobService) Run(request *concordv1.RunRequest, stream concordv1.JobService_RunServer) error {
	return s.run(stream.Context(), request, stream.Send)
}

// run computes a job that lasts as long as ctx.
func (n *node) run(ctx context.Context, request *concordv1.RunRequest, send func(*concordv1.RunResponse) error) error {
	c := callOf(ctx)
	leave, err := n.enterRun(c)
	if err != nil {
		return err
	}
	defer leave()
	running := c.NewCall(ctx, c.caller.name)
	record, err := n.resolveInline(ctx, running.Inputs, request)
	if err != nil {
		return err
	}
	request.Table, request.OtherTables, request.Model = nil, nil, nil // they are stored
	if c.uploaded != nil {
		c.uploaded()
	}
	ended := running.Start(record)
	var outcome *nodev1.Outcome
	err = follow(ctx, send, func() (*concordv1.RunResponse, <-chan struct{}, error) {
		progress, found, err := running.Status()
		if progress != nil {
			return &concordv1.RunResponse{Event: &concordv1.RunResponse_Progress{Progress: progress}}, ended, nil
		}
		outcome = found
		return &concordv1.RunResponse{Event: &concordv1.RunResponse_Summary{Summary: outcome.GetSummary()}}, nil, err
	})
	if err != nil {
		return err
	}
	for _, output := range chooseOutputs(outcome.GetOutputs(), request.GetOutputs()) {
		err := n.sendChunks(ctx, output, 0, func(chunk *concordv1.ResultChunk) error {
			return send(&concordv1.RunResponse{Event: &concordv1.RunResponse_Chunk{Chunk: chunk}, Output: output.GetName()})
		}, func() error { return send(waitingForMemory()) })
		if err != nil {
			return err
		}
	}
	return nil
}

// enterRun counts a call among those that its caller has computing.
func (n *node) enterRun(c call) (leave func(), err error) {
	if !n.runs.enter(c.caller.name, n.config.Limits.Runs) {
		return nil, failure.LimitReached.Errorf("%s has %d calls computing at once, which is the limit", c.caller.name, n.config.Limits.Runs)
	}
	return func() { n.runs.leave(c.caller.name) }, nil
}

func chooseOutputs(outputs []*nodev1.Output, names []string) (chosen []*nodev1.Output) {
	if len(names) == 0 {
		return outputs[:min(len(outputs), 1)]
	}
	if slices.Contains(names, "*") {
		return outputs
	}
	for _, name := range names {
		if i := slices.IndexFunc(outputs, func(o *nodev1.Output) bool { return o.GetName() == name }); i >= 0 {
			chosen = append(chosen, outputs[i])
		}
	}
	return chosen
}

// resolveInline returns a checked job with the stored data that a request names and the data that it holds.
func (n *node) resolveInline(ctx context.Context, writer *blob.Writer, request *concordv1.RunRequest) (*nodev1.JobRecord, error) {
	if err := checkSpec(request.GetSpec()); err != nil {
		return nil, err
	}
	c, record := callOf(ctx), state.NewJob(proto.CloneOf(request.GetSpec()), n.build)
	work := record.GetWork()
	err := c.Find(ctx, func(v coordinator.View) error {
		err := v.Resolve(c.caller.viewer(), record)
		v.Hold(ctx, blob.In(work))
		return err
	})
	if err != nil {
		return nil, err
	}
	if err := storeInlineTables(ctx, writer, request, work); err != nil {
		return nil, err
	}
	if len(request.GetModel()) > 0 {
		if work.GetSpec().GetModel() != "" {
			return nil, fault.Invalidf("the model is both named and given inline")
		}
		if work.Model, err = storeFile(ctx, writer, request.GetModel()); err != nil {
			return nil, err
		}
	}
	return record, n.config.Engine.Check(work)
}

func storeInlineTables(ctx context.Context, writer *blob.Writer, request *concordv1.RunRequest, work *nodev1.Work) (err error) {
	tables := map[string]*concordv1.Table{}
	maps.Copy(tables, request.GetOtherTables())
	if request.GetTable() != nil {
		tables[plan.Main] = request.GetTable()
	}
	if len(tables) > maxInlineTables {
		return fault.TooLargef("the request holds %d tables, and the limit is %d", len(tables), maxInlineTables)
	}
	for _, role := range slices.Sorted(maps.Keys(tables)) {
		if work.Datasets[role] != nil {
			return fault.Invalidf("the table %q is both named and given inline", role)
		}
		if work.Datasets[role], err = storeTable(ctx, writer, tables[role]); err != nil && role != plan.Main {
			err = fmt.Errorf("%s: %w", role, err)
		}
		if err != nil {
			return err
		}
	}
	return job.CheckRoles(request.GetSpec(), maps.Keys(request.GetOtherTables()))
}
