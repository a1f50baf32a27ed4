package rare

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/concord/concord/internal/num/matrix"
)

func TestOnlyAGroupThatTheModelLacksIsReturned(t *testing.T) {
	const size, others = 40, 10
	for name, c := range map[string]struct {
		fit    Fit
		groups int
	}{
		"within a large cluster":   {Fit{Cluster: 0, Confidence: 0.01}, 1},
		"without a cluster":        {Fit{Cluster: -1}, 1},
		"most of a small cluster":  {Fit{Cluster: 1, Confidence: 0.01}, 0},
		"labelled with confidence": {Fit{Cluster: 0, Confidence: 0.9}, 0},
	} {
		r, items, fits := rand.New(rand.NewPCG(1, 2)), matrix.New[float32](size+others, 3), make([]Fit, size+others)
		for i := range fits {
			fits[i] = c.fit
			fits[i].Distance = 10
			for j := range items.Cols {
				items.Row(i)[j] = r.Float32()
			}
			if i >= size { // scattered, and nearer to the model
				items.Row(i)[0], fits[i].Distance = float32(100*i), 2
			}
		}
		members, groups, err := Find(t.Context(), items, fits, 1, []int{5000, 60})
		if err != nil || groups != c.groups || len(members) != size*c.groups {
			t.Errorf("%s: %d groups with %d items, want %d groups (%v)", name, groups, len(members), c.groups, err)
		}
	}
}

func TestATailIsToldFromAClusterByItsDistances(t *testing.T) {
	const cutoff = 10
	quantiles := func(inverse func(p float64) float64) (own []float32) {
		for i := range 40 {
			own = append(own, float32(inverse((float64(i)+0.5)/40)))
		}
		return own
	}
	pareto := func(from float64) []float32 {
		return quantiles(func(p float64) float64 { return from * math.Pow(1-p, -0.2) })
	}
	normal := func(mean float64) []float32 {
		return quantiles(func(p float64) float64 { return mean + math.Sqrt2*math.Erfinv(2*p-1) })
	}
	for name, c := range map[string]struct {
		own  []float32
		want bool
	}{
		"a tail from the cutoff":  {pareto(cutoff), true},
		"a tail from further out": {pareto(15), true},
		"a cluster close by":      {normal(13), false},
		"a skewed cluster afar":   {quantiles(func(p float64) float64 { return 30 - math.Log(1-p) }), false},
	} {
		if got := isTail(c.own, cutoff); got != c.want {
			t.Errorf("%s: isTail is %v", name, got)
		}
	}
}
