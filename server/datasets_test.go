package server

import (
	"math"
	"testing"

	"github.com/concord/concord/client"
	"github.com/concord/concord/internal/job/jobtest"
	"github.com/concord/concord/internal/node/failure"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

func TestUploadTakesChunksInAnyOrderAndTwice(t *testing.T) {
	eachKindOfNode(t, Config{}, func(t *testing.T, c *client.Client) {
		ctx := t.Context()
		schema := &concordv1.Schema{Columns: []*concordv1.Column{{Name: "height"}}}
		id := must(c.Datasets.CreateDataset(ctx, &concordv1.CreateDatasetRequest{Schema: schema}))(t).GetDataset().GetId()
		put := func(first int32, ids []string, values ...float64) error {
			rows := &concordv1.Rows{Count: int32(len(values)), Values: values, Ids: ids}
			return second(c.Datasets.AppendRows(ctx, &concordv1.AppendRowsRequest{Dataset: id, FirstRow: first, Rows: rows}))
		}
		finish := func(rows int32) error {
			return second(c.Datasets.FinishDataset(ctx, &concordv1.FinishDatasetRequest{Dataset: id, Rows: rows}))
		}
		createJob := func() error {
			return second(c.Jobs.CreateJob(ctx, &concordv1.CreateJobRequest{Spec: jobtest.Options{Dataset: id, Runs: 1}.Spec()}))
		}

		wantFailure(t, finish(0), failure.InvalidInput, "no rows")
		check(t, put(3, nil, 4, 5))
		check(t, put(0, nil, 1, 2))
		if rows := must(c.Datasets.GetDataset(ctx, &concordv1.GetDatasetRequest{Dataset: id}))(t).GetDataset().GetRows(); rows != 2 {
			t.Errorf("the upload would resume after %d rows, not 2", rows)
		}
		wantFailure(t, finish(5), failure.WrongState, "row 3 of 5")
		wantFailure(t, createJob(), failure.WrongState, "not finished")
		wantFailure(t, put(2, nil, math.Inf(-1)), failure.InvalidInput, `data row 3 has an infinite value in column 1 ("height")`)
		wantFailure(t, put(2, []string{"c"}, 3), failure.InvalidInput, "every chunk has ids")
		wantFailure(t, put(0, nil, 7, 8), failure.InvalidInput, "already has row 1")
		wantFailure(t, put(1, nil, 2), failure.InvalidInput, "already has row 2")
		check(t, put(2, nil, 3))
		wantFailure(t, finish(4), failure.InvalidInput, "past row 4")
		for range 2 {
			check(t, put(3, nil, 4, 5))
			check(t, finish(5))
		}
		wantFailure(t, put(5, nil, 6), failure.WrongState, "finished")
		check(t, createJob())
		wantFailure(t, c.DeleteJob(ctx, id), failure.NotFound, "no job")
	})
}

func TestRunRefusesMalformedRequests(t *testing.T) {
	eachKindOfNode(t, Config{}, func(t *testing.T, c *client.Client) {
		spec := jobtest.Options{Runs: 1}.Spec()
		table := func(count int32, values ...float64) *concordv1.Table {
			return &concordv1.Table{Rows: &concordv1.Rows{Count: count, Values: values}}
		}
		for text, request := range map[string]*concordv1.RunRequest{
			"no spec":                    {Table: table(1, 1)},
			"needs data":                 {Spec: spec},
			"set rows.count":             {Spec: spec, Table: table(0, 1, 2)},
			"do not make 2 equal":        {Spec: spec, Table: table(2, 1, 2, 3)},
			"no columns":                 {Spec: spec, Table: table(2)},
			"data row 2 has an infinite": {Spec: spec, Table: table(2, 1, math.Inf(1))},
			"truth: the table has no":    {Spec: spec, Table: table(1, 1), OtherTables: map[string]*concordv1.Table{"truth": table(1)}},
		} {
			wantFailure(t, second(drain(c.Jobs.Run(t.Context(), request))), failure.InvalidInput, text)
		}
	})
}

func TestQuotaCountsWhatAnOwnerKeeps(t *testing.T) {
	t.Parallel()
	ctx := t.Context()
	n := start(t, Config{Limits: Limits{StoredBytes: 1000}})
	c := n.client(t)
	upload := func(c *client.Client) (*concordv1.Dataset, error) {
		return c.Upload(ctx, "", client.Matrix(make([]float64, 80), 2)) // 640 bytes
	}
	schema := &concordv1.Schema{Columns: []*concordv1.Column{{}}}
	open := must(c.Datasets.CreateDataset(ctx, &concordv1.CreateDatasetRequest{Schema: schema}))(t).GetDataset().GetId()

	// A dataset that a job uses counts once, and still counts when it is deleted.
	first := must(upload(c))(t).GetId()
	options := endless
	options.Dataset = first
	job := must(c.Start(ctx, client.Request{Spec: options.Spec()}))(t).GetId()
	must(upload(c))(t)
	check(t, c.DeleteDataset(ctx, first))
	wantFailure(t, second(upload(c)), failure.LimitReached, "the limit is 1000")
	more := &concordv1.AppendRowsRequest{Dataset: open, Rows: &concordv1.Rows{Count: 1, Values: []float64{1}}}
	wantFailure(t, second(c.Datasets.AppendRows(ctx, more)), failure.LimitReached, "the limit is 1000")

	other, _ := n.clientAs(t, "ada", roleClient)
	must(upload(other))(t)
	check(t, c.DeleteJob(ctx, job))
	must(upload(c))(t)
}

func TestAnUploadedSliceMayBeReused(t *testing.T) {
	eachKindOfNode(t, Config{}, func(t *testing.T, c *client.Client) {
		values := []float64{1, 2, 3}
		options := jobtest.Options{Runs: 1, Dataset: must(c.Upload(t.Context(), "", client.Matrix(values, 1)))(t).GetId()}
		run := func() string {
			return string(must(c.Compute(t.Context(), client.Request{Spec: options.Spec()}))(t).File)
		}
		before := run()
		if clear(values); run() != before {
			t.Error("the dataset changed with the slice")
		}
	})
}
