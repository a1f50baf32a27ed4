package server

import (
	"context"
	"fmt"
	"os"
	"slices"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/concord/concord/client"
	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/core/packed"
	"github.com/concord/concord/internal/job"
	"github.com/concord/concord/internal/job/jobtest"
	"github.com/concord/concord/internal/job/plan"
	"github.com/concord/concord/internal/node/failure"
	nodev1 "github.com/concord/concord/proto/concord/node/v1"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

var endless = jobtest.Options{Runs: 1, Sleep: time.Hour}

func inlineTable() *concordv1.Table {
	return &concordv1.Table{Rows: &concordv1.Rows{Count: 3, Float64S: packed.Bytes([]float64{1, 2, 3, 4, 5, 6})}}
}

// eachKindOfNode runs a test against an embedded node and a listening one.
func eachKindOfNode(t *testing.T, config Config, test func(*testing.T, *client.Client)) {
	t.Parallel()
	if config.Engine.Plan == nil {
		config.Engine = hashEngine
	}
	t.Run("embedded", func(t *testing.T) {
		c := client.New(must(embed(config, 0))(t))
		defer c.Close()
		test(t, c)
	})
	t.Run("listening", func(t *testing.T) {
		c := start(t, config).client(t)
		members(t, c) // streams are not repeated until there is a leader
		test(t, c)
	})
}

func TestEmbeddedNodeLeavesNothing(t *testing.T) {
	defer goleak.VerifyNone(t, goleak.IgnoreCurrent())
	temporary := t.TempDir()
	t.Setenv("TMPDIR", temporary)
	c := client.New(must(embed(Config{Engine: hashEngine}, 0))(t))
	digest(t, c, startJob(t, c, jobtest.Options{Runs: 3}))
	startJob(t, c, endless)
	check(t, c.Close())
	if files := must(os.ReadDir(temporary))(t); len(files) > 0 {
		t.Errorf("it left %v", files)
	}
}

func TestRunStreamsTheSummaryAndThenTheOutputs(t *testing.T) {
	eachKindOfNode(t, Config{}, func(t *testing.T, c *client.Client) {
		options := jobtest.Options{Runs: 5}
		request := &concordv1.RunRequest{Spec: options.Spec(), Table: inlineTable(), Outputs: []string{"model", "absent", "digest"}}
		responses := must(drain(c.Jobs.Run(t.Context(), request)))(t)
		responses = slices.DeleteFunc(responses, func(r *concordv1.RunResponse) bool { return r.GetProgress() != nil })
		if len(responses) != 3 || responses[0].GetSummary().GetCluster().GetRuns() != 5 || responses[1].GetOutput() != "model" {
			t.Fatalf("got %v", responses)
		}
		if got := fmt.Sprintf("%x", responses[2].GetChunk().GetData()); got != embeddedDigest(t, options) {
			t.Errorf("Run gives %s, which a job does not", got)
		}
		if jobs := must(c.Jobs.ListJobs(t.Context(), &concordv1.ListJobsRequest{}))(t).GetJobs(); len(jobs) > 0 {
			t.Errorf("Run left %v", jobs)
		}
	})
}

func TestAbandonedRunFreesItsSlots(t *testing.T) {
	eachKindOfNode(t, Config{}, func(t *testing.T, c *client.Client) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		spec := jobtest.Options{Runs: 1000, Sleep: time.Hour}.Spec()
		stream := must(c.Jobs.Run(ctx, &concordv1.RunRequest{Spec: spec, Table: inlineTable()}))(t)
		for must(stream.Recv())(t).GetProgress().GetStage() != jobtest.Run {
			continue
		}
		cancel()
		checkDigest(t, c, startJob(t, c, jobtest.Options{Runs: 2}), jobtest.Options{Runs: 2})
	})
}

func TestRepeatedRequestsActOnce(t *testing.T) {
	eachKindOfNode(t, Config{}, func(t *testing.T, c *client.Client) {
		ctx, options := t.Context(), endless
		options.Dataset = must(c.Upload(ctx, "", smallTable()))(t).GetId()
		create := &concordv1.CreateJobRequest{RequestId: "once", Spec: options.Spec()}
		id := must(c.Jobs.CreateJob(ctx, create))(t).GetJob().GetId()
		check(t, c.DeleteDataset(ctx, options.Dataset))
		if again := must(c.Jobs.CreateJob(ctx, create))(t).GetJob().GetId(); again != id {
			t.Errorf("the repeat made %s beside %s", again, id)
		}
		for range 2 {
			must(c.Jobs.DeleteJob(ctx, &concordv1.DeleteJobRequest{Job: id, RequestId: "once"}))(t)
		}
		wantFailure(t, c.DeleteJob(ctx, id), failure.NotFound, id)
		wantFailure(t, second(c.Jobs.CreateJob(ctx, create)), failure.NotFound, "has since been deleted")
	})
}

func TestCancelEndsTheWatchAndSparesAFinishedJob(t *testing.T) {
	eachKindOfNode(t, Config{}, func(t *testing.T, c *client.Client) {
		ctx, finished := t.Context(), startJob(t, c, jobtest.Options{Runs: 1})
		digest(t, c, finished)
		running := startJob(t, c, endless)
		stream := must(c.Jobs.WatchJob(ctx, &concordv1.WatchJobRequest{Job: running}))(t)
		must(stream.Recv())(t)
		for id, want := range map[string]concordv1.JobState{running: concordv1.JobState_JOB_STATE_CANCELLED, finished: concordv1.JobState_JOB_STATE_SUCCEEDED} {
			if got := must(c.Jobs.CancelJob(ctx, &concordv1.CancelJobRequest{Job: id}))(t).GetJob().GetState(); got != want {
				t.Errorf("got %v, want %v", got, want)
			}
		}
		if seen := must(drain(stream, nil))(t); seen[len(seen)-1].GetJob().GetState() != concordv1.JobState_JOB_STATE_CANCELLED {
			t.Errorf("the watch ended with %v", seen)
		}
		wantFailure(t, second(drain(c.Jobs.ReadResult(ctx, &concordv1.ReadResultRequest{Job: running}))), failure.WrongState, "no result")
		wantFailure(t, second(drain(c.Jobs.ReadResult(ctx, &concordv1.ReadResultRequest{Job: finished, Output: "x"}))), failure.NotFound, "digest")
		if rest := must(drain(c.Jobs.ReadResult(ctx, &concordv1.ReadResultRequest{Job: finished, FirstChunk: 1})))(t); len(rest) > 0 {
			t.Errorf("after the last chunk came %v", rest)
		}
	})
}

func TestWatchHasAHeartbeatAndSaysWhatItWaitsFor(t *testing.T) {
	t.Parallel()
	c := start(t, Config{NoWorker: true}).client(t)
	stream := must(c.Jobs.WatchJob(t.Context(), &concordv1.WatchJobRequest{Job: startJob(t, c, endless)}))(t)
	for same := 0; same < 2; {
		if must(stream.Recv())(t).GetJob().GetProgress().GetWaiting() == "no worker is connected" {
			same++
		}
	}
}

func TestPagesSkipNothingWhileRecordsAreDeleted(t *testing.T) {
	eachKindOfNode(t, Config{}, func(t *testing.T, c *client.Client) {
		var want, got []string
		for range 5 {
			want = append(want, must(c.Upload(t.Context(), "", smallTable()))(t).GetId())
		}
		for request := (&concordv1.ListDatasetsRequest{PageSize: 2}); len(got) == 0 || request.GetPageToken() != ""; {
			page := must(c.Datasets.ListDatasets(t.Context(), request))(t)
			for _, d := range page.GetDatasets() {
				got = append(got, d.GetId())
				check(t, c.DeleteDataset(t.Context(), d.GetId()))
			}
			request.PageToken = page.GetNextPageToken()
		}
		if !slices.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
		wantFailure(t, second(c.Jobs.ListJobs(t.Context(), &concordv1.ListJobsRequest{PageToken: "?"})), failure.InvalidInput, "page_token")
	})
}

func TestModelComesFromAJobAnUploadOrTheRequest(t *testing.T) {
	eachKindOfNode(t, Config{}, func(t *testing.T, c *client.Client) {
		ctx, options := t.Context(), jobtest.Options{Runs: 1}
		maker := startJob(t, c, options)
		results := map[string]int{digest(t, c, maker): 1}
		file := must(drain(c.Jobs.ReadResult(ctx, &concordv1.ReadResultRequest{Job: maker, Output: "model"})))(t)[0].GetChunk().GetData()
		for name, inline := range map[string][]byte{maker: nil, must(c.UploadModel(ctx, "", file))(t).GetId(): nil, "": file} {
			spec := options.Spec()
			spec.Model = name
			responses := must(drain(c.Jobs.Run(ctx, &concordv1.RunRequest{Spec: spec, Table: inlineTable(), Model: inline})))(t)
			results[fmt.Sprintf("%x", responses[len(responses)-1].GetChunk().GetData())] += 10
		}
		if len(results) != 2 || results[digest(t, c, maker)] != 1 {
			t.Errorf("the three ways must agree, and differ from no model: %v", results)
		}
	})
}

func TestPredictLabelsNewItemsAsTheJobDid(t *testing.T) {
	eachKindOfNode(t, Config{Engine: Engine{job.Check, job.Advance, job.Execute}}, func(t *testing.T, c *client.Client) {
		ctx, values := t.Context(), make([]float64, 50)
		for i := range values {
			values[i] = float64(i + i/30*1000)
		}
		spec := &concordv1.JobSpec{Kind: &concordv1.JobSpec_Cluster{Cluster: &concordv1.ClusterOptions{K: 2, Runs: 20}}}
		id := must(c.Start(ctx, client.Request{Spec: spec, Data: client.Matrix(values, 1)}))(t).GetId()
		must(c.Wait(ctx, id, nil))(t)
		request := &concordv1.PredictRequest{Model: id, Table: &concordv1.Table{Rows: &concordv1.Rows{Count: 2, Values: []float64{1040.5, 7.5}}}}
		if got := must(c.Models.Predict(ctx, request))(t).GetLabels().GetClusters(); !slices.Equal(got, []int32{2, 1}) {
			t.Errorf("got %v", got)
		}
		request.Table.Rows.Count = maxPredicted + 1
		wantFailure(t, second(c.Models.Predict(ctx, request)), failure.InputTooLarge, "predict job")
	})
}

func TestFaultsOfTheInputOrThePlanFailOnlyTheJob(t *testing.T) {
	engine := Engine{
		Check: jobtest.Check,
		Plan: func(work *nodev1.Work, finished [][]*nodev1.TaskOutput) (*plan.Round, *nodev1.Outcome, error) {
			if work.GetSpec().GetSeed() == 1 {
				panic("a bug")
			}
			return jobtest.Advance(work, finished)
		},
		Execute: func(context.Context, plan.Blobs, *nodev1.Task) (*nodev1.TaskOutput, error) {
			return nil, fault.Invalidf("row 2 is \xff")
		},
	}
	eachKindOfNode(t, Config{Engine: engine}, func(t *testing.T, c *client.Client) {
		wantFailure(t, jobFailure(t, c, startJob(t, c, jobtest.Options{Runs: 1, Seed: 1})), failure.Internal, "a bug")
		wantFailure(t, jobFailure(t, c, startJob(t, c, jobtest.Options{Runs: 1})), failure.InvalidInput, "row 2 is ?")
		wantFailure(t, second(c.Start(t.Context(), client.Request{Spec: jobtest.Options{}.Spec(), Data: smallTable()})), failure.InvalidInput, "one run")
	})
}

func TestTaskLargerThanTheMemoryIsRefused(t *testing.T) {
	eachKindOfNode(t, Config{Memory: 100 << 20}, func(t *testing.T, c *client.Client) {
		request := &concordv1.RunRequest{Spec: jobtest.Options{Runs: 1, Memory: 90}.Spec(), Table: inlineTable()}
		wantFailure(t, second(drain(c.Jobs.Run(t.Context(), request))), failure.InputTooLarge, "needs about 90 MiB")
	})
}

func TestLimits(t *testing.T) {
	t.Parallel()
	ctx := t.Context()
	n := start(t, Config{Limits: Limits{DatasetBytes: 100, ModelBytes: 3, QueuedJobs: 1, Records: 3, OpenStreams: 2, Runs: 1}})
	c := n.client(t)
	wantFailure(t, second(c.Upload(ctx, "", client.Matrix(make([]float64, 20), 2))), failure.InputTooLarge, "limit of 100 bytes")
	wantFailure(t, second(c.UploadModel(ctx, "", []byte("four"))), failure.InputTooLarge, "limit of 3 bytes")
	id := startJob(t, c, endless)
	wantFailure(t, second(c.Start(ctx, client.Request{Spec: endless.Spec(), Data: smallTable()})), failure.LimitReached, "1 unfinished jobs")
	must(c.Upload(ctx, "", smallTable()))(t)
	must(c.Upload(ctx, "", smallTable()))(t)
	wantFailure(t, second(c.Upload(ctx, "", smallTable())), failure.LimitReached, "holds 3")

	run := &concordv1.RunRequest{Spec: endless.Spec(), Table: inlineTable()}
	must(must(c.Jobs.Run(ctx, run))(t).Recv())(t)
	wantFailure(t, second(drain(c.Jobs.Run(ctx, run))), failure.LimitReached, "1 calls")
	watch := &concordv1.WatchJobRequest{Job: id}
	must(must(c.Jobs.WatchJob(ctx, watch))(t).Recv())(t)
	wantFailure(t, second(drain(c.Jobs.WatchJob(ctx, watch))), failure.LimitReached, "2 streaming calls")

	other, _ := n.clientAs(t, "ada", roleClient)
	startJob(t, other, endless)
}
