package client_test

import (
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/concord/concord/client"
	"github.com/concord/concord/client/embedded"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

func TestCombineAndScore(t *testing.T) {
	c, err := embedded.Start()
	if err != nil {
		t.Fatal(err)
	}
	defer c.Close()
	combine := func(table client.Table, k int32) (*client.Result, error) {
		options := &concordv1.CombineOptions{K: k, Method: "mcla"}
		return c.Compute(t.Context(), client.Request{Data: table, Spec: &concordv1.JobSpec{Kind: &concordv1.JobSpec_Combine{Combine: options}}})
	}
	gap := math.NaN()
	combined, err := combine(client.Rows([][]float64{
		{1, 2, 1, -0.5}, {1, 2, 1, 2e9}, {1, 2, 2, gap}, {2, 3, 2, -0.5}, {2, 3, 3, 2e9}, {3, 1, 3, gap}, {3, 1, 3, gap},
	}), 3)
	if err != nil {
		t.Fatal(err)
	}
	if got := combined.Labels.GetClusters(); !slices.Equal(got, []int32{1, 1, 1, 2, 2, 3, 3}) {
		t.Errorf("MCLA gave %v", got)
	}

	counting := make([]float32, 70_000)
	for i := range counting {
		counting[i] = float32(i)
	}
	if _, err := combine(client.Matrix(counting, 1), 2); !errors.Is(err, client.ErrInvalid) {
		t.Errorf("70,000 labels in a column gave %v", err)
	}

	scored, err := c.Compute(t.Context(), client.Request{
		Spec:   &concordv1.JobSpec{Kind: &concordv1.JobSpec_Score{Score: &concordv1.ScoreOptions{}}},
		Data:   client.Matrix([]float32{1, 1, 2, 2}, 1),
		Others: map[string]client.Table{"truth": client.Matrix([]float64{0, 1, 0, 1}, 1), "features": client.Matrix([]float64{0, 2, 10, 12}, 1)},
	})
	if err != nil {
		t.Fatal(err)
	}
	if s := scored.Summary.GetScore(); s.GetAri() != -0.5 || s.GetSse() != 4 {
		t.Errorf("got %v", s)
	}
}

func TestADatasetOfAnUnknownRoleIsRefused(t *testing.T) {
	c, err := embedded.Start()
	if err != nil {
		t.Fatal(err)
	}
	defer c.Close()
	labels := func() client.Table { return client.Matrix([]float64{0, 0, 1, 1}, 1) }
	_, err = c.Compute(t.Context(), client.Request{
		Spec: &concordv1.JobSpec{Kind: &concordv1.JobSpec_Score{}},
		Data: labels(), Others: map[string]client.Table{"truth": labels(), "data": labels()},
	})
	if !errors.Is(err, client.ErrInvalid) || !strings.Contains(err.Error(), `"data"; it takes truth, features`) {
		t.Errorf("got %v", err)
	}
}
