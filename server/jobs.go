package server

import (
	"context"
	"time"

	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/concord/concord/coordinator"
	"github.com/concord/concord/coordinator/state"
	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/job/plan"
	"github.com/concord/concord/internal/node/blob"
	"github.com/concord/concord/internal/node/failure"
	nodev1 "github.com/concord/concord/proto/concord/node/v1"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

const (
	// A watcher's job is looked at this often, and sent if it has changed or for the heartbeat.
	watchPoll      = 100 * time.Millisecond
	watchHeartbeat = time.Second - 2*watchPoll
)

type jobService struct {
	concordv1.UnimplementedJobServiceServer
	*node
}

// presentListedJob leaves out what can be large.
func presentListedJob(v coordinator.View, record *nodev1.Record) *concordv1.Job {
	j := record.GetJob()
	job := &concordv1.Job{
		Id: record.GetId(), DisplayName: record.GetDisplayName(), Owner: record.GetOwner(), CreateTime: record.GetCreateTime(),
		State: j.GetState(), Progress: v.Progress(record.GetId()), EndTime: j.GetEndTime(), Failure: j.GetFailure(), TextIds: j.GetTextIds(),
	}
	spec := j.GetWork().GetSpec().ProtoReflect()
	if kind := spec.WhichOneof(spec.Descriptor().Oneofs().ByName("kind")); kind != nil {
		job.Kind = string(kind.Name())
	}
	return job
}

func presentJob(v coordinator.View, record *nodev1.Record) *concordv1.Job {
	job := presentListedJob(v, record)
	job.Spec, job.Summary = record.GetJob().GetWork().GetSpec(), record.GetJob().GetOutcome().GetSummary()
	for _, output := range record.GetJob().GetOutcome().GetOutputs() {
		job.Outputs = append(job.Outputs, describeOutput(output))
	}
	return job
}

func checkSpec(spec *concordv1.JobSpec) error {
	data, err := proto.Marshal(spec)
	switch {
	case spec == nil:
		return fault.Invalidf("the request has no spec")
	case err != nil: // text that is not UTF-8
		return fault.Invalidf("the spec: %w", err)
	case len(data) > maxSpecBytes:
		return fault.TooLargef("the spec takes %d bytes, and the limit is %d", len(data), maxSpecBytes)
	}
	return nil
}

func (s jobService) CreateJob(ctx context.Context, request *concordv1.CreateJobRequest) (*concordv1.CreateJobResponse, error) {
	c := callOf(ctx)
	command, record, err := s.newCreate(c, state.Job, request)
	if err == nil {
		err = checkSpec(request.GetSpec())
	}
	if err != nil {
		return nil, err
	}
	// A repeat is not checked again: its datasets may be gone by now.
	trial, repeat := state.NewJob(request.GetSpec(), s.build), false
	err = c.Find(ctx, func(v coordinator.View) error {
		if repeat = v.Remembers(command.GetRequestKey()); repeat {
			return nil
		}
		return v.Resolve(c.caller.viewer(), trial)
	})
	if err == nil && !repeat {
		err = s.config.Engine.Check(trial.GetWork())
	}
	if err != nil {
		return nil, err
	}
	record.Body = &nodev1.Record_Job{Job: state.NewJob(proto.CloneOf(request.GetSpec()), s.build)}
	record.GetJob().TextIds = trial.GetWork().GetDatasets()[plan.Main].GetTextIds()
	job, err := commit(ctx, command, presentJob)
	return &concordv1.CreateJobResponse{Job: job}, err
}

func (jobService) GetJob(ctx context.Context, request *concordv1.GetJobRequest) (*concordv1.GetJobResponse, error) {
	job, err := get(ctx, state.Job, request.GetJob(), presentJob)
	return &concordv1.GetJobResponse{Job: job}, err
}

func (jobService) ListJobs(ctx context.Context, request *concordv1.ListJobsRequest) (*concordv1.ListJobsResponse, error) {
	page, next, err := list(ctx, state.Job, request, presentListedJob)
	return &concordv1.ListJobsResponse{Jobs: page, NextPageToken: next}, err
}

func (jobService) CancelJob(ctx context.Context, request *concordv1.CancelJobRequest) (*concordv1.CancelJobResponse, error) {
	cancel := &nodev1.Command_EndJob{EndJob: &nodev1.EndJob{State: concordv1.JobState_JOB_STATE_CANCELLED}}
	job, err := commit(ctx, &nodev1.Command{Record: request.GetJob(), Change: cancel}, presentJob)
	return &concordv1.CancelJobResponse{Job: job}, err
}

func (jobService) DeleteJob(ctx context.Context, request *concordv1.DeleteJobRequest) (*concordv1.DeleteJobResponse, error) {
	return &concordv1.DeleteJobResponse{}, remove(ctx, state.Job, request.GetJob(), request.GetRequestId())
}

func (jobService) WatchJob(request *concordv1.WatchJobRequest, stream concordv1.JobService_WatchJobServer) error {
	ctx := stream.Context()
	c := callOf(ctx)
	return follow(ctx, stream.Send, func() (response *concordv1.WatchJobResponse, ending <-chan struct{}, err error) {
		err = c.Find(ctx, func(v coordinator.View) error {
			record, err := v.Find(c.caller.viewer(), state.Job, request.GetJob())
			if err != nil {
				return err
			}
			if response = (&concordv1.WatchJobResponse{Job: presentJob(v, record)}); state.Running(record) {
				ending = v.Ending(record.GetId())
			}
			return nil
		})
		return response, ending, err
	})
}

// follow sends what look returns, when it changes and for the heartbeat, until
// look returns no channel that would announce the end.
func follow[T proto.Message](ctx context.Context, send func(T) error, look func() (T, <-chan struct{}, error)) error {
	var last T
	var sent time.Time
	for {
		message, ending, err := look()
		if err == nil && (time.Since(sent) >= watchHeartbeat || !proto.Equal(message, last)) {
			err = send(message)
			last, sent = message, time.Now()
		}
		if err != nil || ending == nil {
			return err
		}
		select {
		case <-ending:
		case <-time.After(watchPoll):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (s jobService) ReadResult(request *concordv1.ReadResultRequest, stream concordv1.JobService_ReadResultServer) error {
	ctx := stream.Context()
	if request.GetOutput() == reportOutput {
		return s.sendReport(request, stream)
	}
	c := callOf(ctx)
	var output *nodev1.Output
	err := c.Read(ctx, func(v coordinator.View) error {
		record, err := v.Find(c.caller.viewer(), state.Job, request.GetJob())
		if err != nil {
			return err
		}
		output, err = state.FindOutput(record, request.GetOutput())
		v.Hold(ctx, blob.In(output))
		return err
	})
	if err != nil {
		return err
	}
	first, chunks := request.GetFirstChunk(), describeOutput(output).GetChunks()
	if first < 0 || first > chunks {
		return fault.Invalidf("first_chunk is %d, and the output has %d chunks", first, chunks)
	}
	next := int(first)
	if request.GetSignedUrls() {
		if next, err = s.sendSigned(ctx, output, next, stream.Send); err != nil {
			return err
		}
	}
	err = s.sendChunks(ctx, output, next, func(chunk *concordv1.ResultChunk) error {
		return stream.Send(&concordv1.ReadResultResponse{Chunk: chunk})
	}, func() error { return stream.Send(&concordv1.ReadResultResponse{}) })
	if failure.Damaged.Is(err) {
		return failure.Damaged.Errorf("the output %q of %s is damaged, and the job must be run again: %s",
			output.GetName(), request.GetJob(), status.Convert(err).Message())
	}
	return err
}
