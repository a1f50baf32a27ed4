package quality

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/concord/concord/client"
	"github.com/concord/concord/client/embedded"
	"github.com/concord/concord/internal/num/score"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

// sample is points and the part that each came from, or -1 for noise.
type sample struct {
	r     *rand.Rand
	rows  [][]float64
	truth []int32
	parts int32
}

func newSample(seed uint64) *sample { return &sample{r: rand.New(rand.NewPCG(seed, 1))} }

func (s *sample) part(n int, draw func() []float64) *sample {
	for range n {
		s.rows, s.truth = append(s.rows, draw()), append(s.truth, s.parts)
	}
	s.parts++
	return s
}

func (s *sample) around(spread float64, centre ...float64) []float64 {
	row := make([]float64, len(centre))
	for j := range row {
		row[j] = centre[j] + spread*s.r.NormFloat64()
	}
	return row
}

func (s *sample) blob(n int, spread float64, centre ...float64) *sample {
	return s.part(n, func() []float64 { return s.around(spread, centre...) })
}

func (s *sample) ring(n int, radius, spread float64) *sample {
	return s.part(n, func() []float64 {
		sin, cos := math.Sincos(2 * math.Pi * s.r.Float64())
		return s.around(spread, radius*cos, radius*sin)
	})
}

// slab adds a Gaussian that is stretched along three random directions.
func (s *sample) slab(n int, spread, stretch float64, centre ...float64) *sample {
	origin := make([]float64, len(centre))
	axes := [][]float64{s.around(stretch, origin...), s.around(stretch, origin...), s.around(stretch, origin...)}
	return s.part(n, func() []float64 {
		row := s.around(spread, centre...)
		for _, axis := range axes {
			floats.AddScaled(row, s.r.NormFloat64(), axis)
		}
		return row
	})
}

// embed maps the rows into more features at random, and adds noise.
func (s *sample) embed(features int, spread float64) *sample {
	origin := make([]float64, features)
	var axes [][]float64
	for range s.rows[0] {
		axes = append(axes, s.around(1/math.Sqrt(float64(features)), origin...))
	}
	for i, row := range s.rows {
		s.rows[i] = s.around(spread, origin...)
		for j, x := range row {
			floats.AddScaled(s.rows[i], x, axes[j])
		}
	}
	return s
}

// scatter adds noise, uniform in a box around the origin.
func (s *sample) scatter(n, features int, reach float64) *sample {
	for range n {
		row := make([]float64, features)
		for j := range row {
			row[j] = reach * (2*s.r.Float64() - 1)
		}
		s.rows, s.truth = append(s.rows, row), append(s.truth, -1)
	}
	return s
}

func (s *sample) ari(result *client.Result) float64 {
	return score.ARI(s.truth, result.Labels.GetClusters(), nil)
}

func compute(t *testing.T, request client.Request) *client.Result {
	t.Helper()
	if testing.Short() {
		t.Skip("judges only the clusters, which the race detector would stretch to minutes")
	}
	c, err := embedded.Start()
	if err != nil {
		t.Fatal(err)
	}
	defer c.Close()
	result, err := c.Compute(t.Context(), request)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func cluster(t *testing.T, rows [][]float64, options *concordv1.ClusterOptions) *client.Result {
	t.Helper()
	spec := &concordv1.JobSpec{Kind: &concordv1.JobSpec_Cluster{Cluster: options}, Preparation: &concordv1.Preparation{Scale: "none"}}
	return compute(t, client.Request{Spec: spec, Data: client.Rows(rows)})
}
