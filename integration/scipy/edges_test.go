package scipy_test

import (
	"bytes"
	"context"
	"image/png"
	"math"
	"regexp"
	"slices"
	"testing"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/concord/concord/client"
	"github.com/concord/concord/client/embedded"
	"github.com/concord/concord/internal/core/packed"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

func start(t *testing.T) *client.Client {
	t.Helper()
	c, err := embedded.Start()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = c.Close() })
	return c
}

func squares(n int) (values []float64) {
	for i := range n {
		values = append(values, float64(i*i))
	}
	return values
}

func TestChainsOfFiveThousand(t *testing.T) {
	const n = 5000
	for _, values := range [][]float64{squares(n), make([]float64, n)} {
		r := run{t, start(t), testCase{Method: "single"}, input{Data: numbers{Cols: 1, Data: values}}}
		if order := r.tree(&concordv1.TreeOptions{Operation: "order"}).Values; len(slices.Compact(slices.Sorted(slices.Values(order)))) != n {
			t.Error("the order lacks leaves")
		}
		if labels := r.tree(&concordv1.TreeOptions{Operation: "cut", Cut: &concordv1.TreeCut{K: 7}}).Labels; slices.Max(labels.GetClusters()) != 7 {
			t.Error("the cut does not have 7 clusters")
		}
		if newick := r.tree(&concordv1.TreeOptions{Operation: "newick"}).File; bytes.Count(newick, []byte(",")) != n-1 {
			t.Error("Newick lacks leaves")
		}
		if _, err := png.Decode(bytes.NewReader(r.tree(&concordv1.TreeOptions{Operation: "draw", Image: "png"}).File)); err != nil {
			t.Error(err)
		}
	}
}

func TestBadDistancesAreRefusedWithTheirPlace(t *testing.T) {
	c := start(t)
	link := func(distances ...float64) error {
		spec := &concordv1.JobSpec{Kind: &concordv1.JobSpec_Linkage{Linkage: &concordv1.LinkageOptions{}}, Preparation: &concordv1.Preparation{Input: "distances"}}
		_, err := c.Compute(t.Context(), client.Request{Spec: spec, Data: client.Matrix(distances, 1)})
		return err
	}
	for _, bad := range []float64{math.NaN(), math.Inf(1), math.Inf(-1), -1, 1e300} {
		if err := link(1, bad, 3); status.Code(err) != codes.InvalidArgument || !regexp.MustCompile(`(row|item) 2 `).MatchString(err.Error()) {
			t.Errorf("%v: got %v", bad, err)
		}
	}
	if err := link(1, 2, 3); err != nil {
		t.Error(err)
	}
}

// The data is deleted as the job starts, and the distances are computed from it as they are read.
func TestAReadOfDistancesResumesAtAnyChunk(t *testing.T) {
	const n = 1500
	c, values := start(t), squares(n)
	want := gaps(values)
	spec := &concordv1.JobSpec{Kind: &concordv1.JobSpec_Pdist{Pdist: &concordv1.PdistOptions{}}}
	err := c.Run(t.Context(), client.Request{Spec: spec, Data: client.Matrix(values, 1)}, func(job *concordv1.Job) error {
		for first := range job.GetOutputs()[0].GetChunks() {
			chunk := readChunk(t, c, job.GetId(), first)
			if len(chunk) > len(want) || !slices.Equal(chunk, want[:len(chunk)]) {
				t.Fatalf("chunk %d is wrong", first)
			}
			want = want[len(chunk):]
		}
		return nil
	})
	if err != nil || len(want) > 0 {
		t.Errorf("%d distances are missing, %v", len(want), err)
	}
}

func readChunk(t *testing.T, c *client.Client, job string, first int32) []float64 {
	t.Helper()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	stream, err := c.Jobs.ReadResult(ctx, &concordv1.ReadResultRequest{Job: job, FirstChunk: first})
	if err != nil {
		t.Fatal(err)
	}
	response, err := stream.Recv()
	if err != nil {
		t.Fatal(err)
	}
	return packed.Values[float64](response.GetChunk().GetNumbers().GetFloat64S())
}

// The server computes later chunks in the memory of earlier ones.
func TestDistancesAreRightWhetherChunksAreKeptOrCopied(t *testing.T) {
	c, values := start(t), squares(1500)
	spec := &concordv1.JobSpec{Kind: &concordv1.JobSpec_Pdist{Pdist: &concordv1.PdistOptions{}}}
	var kept [][]float64
	err := c.Run(t.Context(), client.Request{Spec: spec, Data: client.Matrix(values, 1)}, func(job *concordv1.Job) error {
		return c.Read(t.Context(), job.GetId(), "", func(chunk *concordv1.ResultChunk) error {
			kept = append(kept, packed.Values[float64](chunk.GetNumbers().GetFloat64S()))
			return nil
		})
	})
	if err != nil || !slices.Equal(slices.Concat(kept...), gaps(values)) {
		t.Errorf("the chunks that were kept are wrong, or %v", err)
	}
	if result, err := c.Compute(t.Context(), client.Request{Spec: spec, Data: client.Matrix(values, 1)}); err != nil || !slices.Equal(result.Values, gaps(values)) {
		t.Errorf("the computed distances are wrong, or %v", err)
	}
}

// gaps returns the condensed distances between ascending values.
func gaps(values []float64) (all []float64) {
	for i, v := range values {
		for _, later := range values[i+1:] {
			all = append(all, later-v)
		}
	}
	return all
}
