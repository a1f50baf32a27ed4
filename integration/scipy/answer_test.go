package scipy_test

import (
	"testing"

	"github.com/concord/concord/client"
	"github.com/concord/concord/internal/job/toolbox"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

// run is one case under way.
type run struct {
	t      *testing.T
	client *client.Client
	testCase
	input input
}

// answer returns Concord's result, laid out as the case expects it.
func (r run) answer() (values []float64) {
	switch r.Op {
	case "pdist":
		return r.pdist(&concordv1.PdistOptions{Metric: r.Metric, P: r.P})
	case "linkage", "optimal_leaf_ordering":
		return r.linkage(r.Op != "linkage")
	case "inconsistent", "cophenet", "order":
		return r.tree(&concordv1.TreeOptions{Operation: r.Op, Depth: r.Depth}).Values
	case "cophenet_correlation":
		return []float64{r.tree(&concordv1.TreeOptions{Operation: "cophenet"}).Summary.GetTree().GetCorrelation()}
	case "fcluster":
		for _, cluster := range r.tree(&concordv1.TreeOptions{Operation: "cut", Cut: r.cut()}).Labels.GetClusters() {
			values = append(values, float64(cluster))
		}
	case "leaders":
		rows := r.tree(&concordv1.TreeOptions{Operation: "leaders", Cut: r.cut()}).Values
		for column := range 2 {
			for i := column; i < len(rows); i += 2 {
				values = append(values, rows[i])
			}
		}
	case "path_length":
		order, square := r.tree(&concordv1.TreeOptions{Operation: "order", OptimalOrder: true}).Values, r.pdist(&concordv1.PdistOptions{Square: true})
		values = []float64{0}
		for i, leaf := range order[1:] {
			values[0] += square[int(order[i])*len(order)+int(leaf)]
		}
	}
	return values
}

func (r run) cut() *concordv1.TreeCut {
	statistic := r.Monocrit
	if statistic == "maxdists" {
		statistic = "height"
	}
	return &concordv1.TreeCut{Criterion: r.Criterion, Threshold: &r.T, Depth: r.Depth, Statistic: statistic}
}

func (r run) data() client.Table { return client.Matrix(r.input.Data.Data, r.input.Data.Cols) }

func (r run) compute(request client.Request) *client.Result {
	if r.input.Kind == "condensed" {
		request.Spec.Preparation = &concordv1.Preparation{Input: "distances"}
	}
	result, err := r.client.Compute(r.t.Context(), request)
	if err != nil {
		r.t.Fatal(err)
	}
	return result
}

func (r run) pdist(options *concordv1.PdistOptions) []float64 {
	return r.compute(client.Request{Spec: &concordv1.JobSpec{Kind: &concordv1.JobSpec_Pdist{Pdist: options}}, Data: r.data()}).Values
}

// linkage returns SciPy's matrix, row by row.
func (r run) linkage(optimalOrder bool) (z []float64) {
	kind := &concordv1.JobSpec_Linkage{Linkage: &concordv1.LinkageOptions{Method: r.Method, OptimalOrder: optimalOrder}}
	m := r.compute(client.Request{Spec: &concordv1.JobSpec{Kind: kind}, Data: r.data()}).Merges
	for i, height := range m.GetHeights() {
		z = append(z, float64(m.GetLeft()[i]), float64(m.GetRight()[i]), height, float64(m.GetSizes()[i]))
	}
	return z
}

func (r run) tree(options *concordv1.TreeOptions) *client.Result {
	return r.compute(client.Request{
		Spec: &concordv1.JobSpec{Kind: &concordv1.JobSpec_Tree{Tree: options}},
		Data: client.Matrix(r.linkage(false), 4), Others: map[string]client.Table{toolbox.Features: r.data()},
	})
}
