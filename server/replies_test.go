package server

import (
	"fmt"
	"strings"
	"testing"

	"github.com/concord/concord/client"
	"github.com/concord/concord/internal/core/packed"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

// These calls have gRPC's default limit on what they receive.

func TestPredictFitsADefaultClient(t *testing.T) {
	t.Parallel()
	ctx, n := t.Context(), start(t, Config{Engine: realEngine})
	c, conn := n.client(t), must(client.Dial(n.options()))(t)[0]
	defer client.New(conn).Close()
	spec := &concordv1.JobSpec{Kind: &concordv1.JobSpec_Cluster{Cluster: &concordv1.ClusterOptions{K: 2, Runs: 4}}}
	model := must(c.Start(ctx, client.Request{Spec: spec, Data: client.Matrix(noise(2*60), 2)}))(t).GetId()
	must(c.Wait(ctx, model, nil))(t)
	for count, wantIDs := range map[int]int{1000: 1000, maxPredicted: 0} {
		rows := &concordv1.Rows{Count: int32(count), Float64S: packed.Bytes(noise(2 * count))}
		for i := range count {
			rows.Ids = append(rows.Ids, fmt.Sprintf("123e4567-e89b-12d3-a456-%012d", i))
		}
		request := &concordv1.PredictRequest{Model: model, Table: &concordv1.Table{Rows: rows}}
		labels := must(concordv1.NewModelServiceClient(conn).Predict(ctx, request))(t).GetLabels()
		if len(labels.GetClusters()) != count || len(labels.GetIds()) != wantIDs {
			t.Errorf("%d rows got %d labels and %d ids", count, len(labels.GetClusters()), len(labels.GetIds()))
		}
	}
}

func TestAPageFitsADefaultClient(t *testing.T) {
	t.Parallel()
	const streams = 6
	ctx, n := t.Context(), start(t, Config{})
	conn := must(client.Dial(n.options()))(t)[0]
	defer client.New(conn).Close()
	options := &concordv1.StreamOptions{Preparation: &concordv1.Preparation{Drop: []string{strings.Repeat("x", 900_000)}}}
	for i := range streams {
		must(n.client(t).CreateStream(ctx, client.StreamRequest{Name: fmt.Sprint("s", i), Options: options}))(t)
	}
	first := must(concordv1.NewStreamServiceClient(conn).ListStreams(ctx, &concordv1.ListStreamsRequest{}))(t)
	rest := must(concordv1.NewStreamServiceClient(conn).ListStreams(ctx, &concordv1.ListStreamsRequest{PageToken: first.GetNextPageToken()}))(t)
	if got := len(first.GetStreams()) + len(rest.GetStreams()); got != streams || rest.GetNextPageToken() != "" {
		t.Errorf("two pages hold %d of %d streams", got, streams)
	}
}
