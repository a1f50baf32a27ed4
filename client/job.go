package client

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/node/signed"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

// Request is a job, with whatever it needs that is not stored yet.
type Request struct {
	Spec   *concordv1.JobSpec
	Name   string           // shown in lists of jobs
	Data   Table            // unless Spec names a dataset
	Others map[string]Table // further data, by role
	Model  []byte           // a model file's contents, unless Spec names a model
	// Progress, if set, is called about once a second and as the job advances.
	Progress func(*concordv1.Progress)
}

// Start uploads a request's data and creates its job, which outlives the client.
// The data is freed when the job no longer needs it.
func (c *Client) Start(ctx context.Context, request Request) (*concordv1.Job, error) {
	if request.Spec == nil {
		return nil, fault.Invalidf("the request has no spec")
	}
	spec := proto.CloneOf(request.Spec)
	if request.Model != nil {
		model, err := c.UploadModel(ctx, request.Name, request.Model)
		if err != nil {
			return nil, err
		}
		defer tidy(ctx, c.DeleteModel, model.GetId())
		spec.Model = model.GetId()
	}
	if request.Data != nil {
		data, err := c.Upload(ctx, request.Name, request.Data)
		if err != nil {
			return nil, err
		}
		defer tidy(ctx, c.DeleteDataset, data.GetId())
		spec.Dataset = data.GetId()
	}
	for _, role := range slices.Sorted(maps.Keys(request.Others)) {
		data, err := c.Upload(ctx, role, request.Others[role])
		if err != nil {
			return nil, fmt.Errorf("%s: %w", role, err)
		}
		defer tidy(ctx, c.DeleteDataset, data.GetId())
		proto.Merge(spec, &concordv1.JobSpec{OtherDatasets: map[string]string{role: data.GetId()}})
	}
	// A job may be created even as ctx ends. Its id must come back, or nobody could stop it.
	lingering, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(firstSilence, cancel) })()
	created, err := c.Jobs.CreateJob(lingering, &concordv1.CreateJobRequest{
		RequestId: rand.Text(), DisplayName: displayName(request.Name), Spec: spec,
	})
	return created.GetJob(), err
}

// Wait follows a job until it ends, and returns an error unless it succeeded.
// progress may be nil.
func (c *Client) Wait(ctx context.Context, id string, progress func(*concordv1.Progress)) (*concordv1.Job, error) {
	var job *concordv1.Job
	running := func() bool { return job == nil || job.GetState() == concordv1.JobState_JOB_STATE_RUNNING }
	err := c.servers.retry(ctx, func(ctx context.Context, a *attempt) error {
		stream, err := concordv1.NewJobServiceClient(a.connection).WatchJob(ctx, &concordv1.WatchJobRequest{Job: id})
		if err != nil {
			return err
		}
		err = each(a, stream, func(response *concordv1.WatchJobResponse) error {
			if job = response.GetJob(); running() && progress != nil {
				progress(job.GetProgress())
			}
			return nil
		})
		if err == nil && running() {
			return status.Error(codes.Unavailable, "the watch ended before the job")
		}
		return err
	})
	switch {
	case running():
		return nil, err
	case job.GetState() == concordv1.JobState_JOB_STATE_SUCCEEDED:
		return job, nil
	case job.GetState() == concordv1.JobState_JOB_STATE_FAILED:
		return job, failureError(job.GetFailure())
	default:
		return job, serverError{status.Newf(codes.Canceled, "job %s was cancelled", id)}
	}
}

// Read hands over the chunks of one of a job's outputs, in order and each once.
// The empty name means the main output.
func (c *Client) Read(ctx context.Context, id, output string, handle func(*concordv1.ResultChunk) error) error {
	request := &concordv1.ReadResultRequest{Job: id, Output: output, SignedUrls: c.route.Open()}
	return c.servers.retry(ctx, func(ctx context.Context, a *attempt) error {
		for {
			if err := c.readRest(ctx, a, request, handle); !errors.Is(err, errReadAgain) {
				return err
			}
		}
	})
}

// readRest keeps request ready to ask for the chunks that it has not handed over.
func (c *Client) readRest(ctx context.Context, a *attempt, request *concordv1.ReadResultRequest, handle func(*concordv1.ResultChunk) error) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	asked, first := time.Now(), request.GetFirstChunk()
	stream, err := concordv1.NewJobServiceClient(a.connection).ReadResult(ctx, proto.CloneOf(request))
	if err != nil {
		return err
	}
	return each(a, stream, func(response *concordv1.ReadResultResponse) (err error) {
		chunk := response.GetChunk()
		if url := response.GetUrl(); url != nil {
			if request.GetFirstChunk() > first && time.Since(asked) > signed.Lifetime/2 { // all were signed at the start
				return errReadAgain
			}
			if chunk, err = c.fetchChunk(ctx, url); err != nil {
				request.SignedUrls = false
				return errReadAgain
			}
		}
		if chunk == nil { // a heartbeat
			return nil
		}
		request.FirstChunk++
		return handle(chunk)
	})
}

// Run starts a job, waits for it and calls use, which reads what it wants. The
// job is then deleted, as it is if it fails or ctx ends. If the servers are lost
// or use fails, the job is kept, and the error is an *Unread.
func (c *Client) Run(ctx context.Context, request Request, use func(*concordv1.Job) error) error {
	started, err := c.Start(ctx, request)
	if err != nil {
		return err
	}
	ended, err := c.Wait(ctx, started.GetId(), request.Progress)
	failed := err != nil && ended != nil
	if err == nil {
		err = use(ended)
	}
	if err != nil && !failed && ctx.Err() == nil {
		return &Unread{Job: started.GetId(), Cause: err}
	}
	tidy(ctx, c.DeleteJob, started.GetId())
	return err
}

// Unread is the error of a job whose result may still be had with Wait and Read.
type Unread struct {
	Job   string
	Cause error
}

func (u *Unread) Error() string { return u.Cause.Error() }
func (u *Unread) Unwrap() error { return u.Cause }

// DeleteJob stops a job if it is running, and frees its results.
func (c *Client) DeleteJob(ctx context.Context, id string) error {
	_, err := c.Jobs.DeleteJob(ctx, &concordv1.DeleteJobRequest{Job: id, RequestId: rand.Text()})
	return err
}
