package partition

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"github.com/concord/concord/internal/num/matrix"
	"github.com/concord/concord/internal/num/numbering"
	"github.com/concord/concord/internal/testenv/must"
)

// voronoiNets scatters points round a few centres, and makes a net of each cell
// of several random Voronoi partitions: an ensemble of clusterings.
func voronoiNets(r *rand.Rand, n, dims, centres, runs, cells int) Lists {
	points := make([][]float64, n)
	for i := range points {
		centre := rand.New(rand.NewPCG(uint64(r.IntN(centres)), 0))
		for range dims {
			points[i] = append(points[i], 6*centre.Float64()+r.NormFloat64())
		}
	}
	var nets Lists
	for range runs {
		sites, cell := r.Perm(n)[:cells], make([]int32, n)
		for i, point := range points {
			nearest := math.Inf(1)
			for c, site := range sites {
				if distance := matrix.SquaredDistance(point, points[site]); distance < nearest {
					nearest, cell[i] = distance, int32(c)
				}
			}
		}
		members := numbering.Group(cell, cells)
		for c := range cells {
			for _, member := range members.Of(c) {
				nets.Links = append(nets.Links, Link{member, 1})
			}
			nets.Close()
		}
	}
	return nets
}

func ones(n int) []float64 { return slices.Repeat([]float64{1}, n) }

// cliques is the co-association graph of the nets.
func cliques(n int, nets Lists) *Graph {
	h := NewHypergraph(ones(n), nets, Pairs)
	h.stride, h.reach = 1, n
	return contractToGraph(h, matrix.Count(n), ones(n))
}

func TestTrackersAgreeWithTheDefinitions(t *testing.T) {
	const n, k = 60, 5
	r := rand.New(rand.NewPCG(1, 1))
	nets := voronoiNets(r, n, 2, 3, 4, 7)
	plain := func(parts []int32) (pairs, spans float64) {
		for net := range nets.Ends {
			pins, seen := nets.Of(int32(net)), map[int32]bool{}
			for i, a := range pins {
				seen[parts[a.To]] = true
				for _, b := range pins[:i] {
					if parts[a.To] != parts[b.To] {
						pairs++
						spans += 1 / float64(4*len(pins))
					}
				}
			}
			spans += float64(len(seen) - 1)
		}
		return pairs, spans
	}
	group := make([]int32, n)
	for v := range group {
		group[v] = int32(v % 40)
	}
	for name, network := range map[string]Network{
		"graph": cliques(n, nets), "pairs": NewHypergraph(ones(n), nets, Pairs), "spans": NewHypergraph(ones(n), nets, Spans),
	} {
		parts, sums := make([]int32, 40), newSums(k)
		track := network.contract(group, matrix.SumsBy(group, ones(n), 40)).track(parts, k)
		for range 300 {
			v := int32(r.IntN(len(parts)))
			to, before := (parts[v]+1+int32(r.IntN(k-1)))%k, track.cut()
			track.connectivity(v, sums)
			promised := sums.of[to] - sums.of[parts[v]]
			sums.clear()
			gain := track.move(v, to)
			want, spans := plain(matrix.Pick(parts, group))
			if name == "spans" {
				want = spans
			}
			if max(math.Abs(track.cut()-want), math.Abs(before-gain-want), math.Abs(promised-gain)) > 1e-9 {
				t.Fatalf("%s: the cut went from %v to %v, want %v; gain %v, promised %v", name, before, track.cut(), want, gain, promised)
			}
		}
	}
}

func TestPartsAreBalancedAndNoneIsEmpty(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	for trial := range 45 {
		n := 2 + r.IntN(4<<(trial%7))
		nets := voronoiNets(r, n, 2, 1+r.IntN(4), r.IntN(4), 1+r.IntN(n))
		network := []Network{cliques(n, nets), NewHypergraph(ones(n), nets, Pairs), NewHypergraph(ones(n), nets, Spans)}[trial%3]
		o := Options{K: 1 + r.IntN(min(n, 20)), Imbalance: []float64{0, 0.05, 0.5, 100}[trial%4], Seed: uint64(trial)}
		loads, mean := matrix.SumsBy(must.Get(Split(t.Context(), network, o)), ones(n), o.K), float64(n)/float64(o.K)
		if slices.Min(loads) == 0 || slices.Max(loads) > max(math.Ceil(mean), (1+o.Imbalance)*mean+1e-9) {
			t.Errorf("trial %d, %+v: parts weigh %v", trial, o, loads)
		}
	}
}

func TestAHeavyVertexFillsOnePart(t *testing.T) {
	g := cliques(41, voronoiNets(rand.New(rand.NewPCG(3, 3)), 41, 2, 1, 5, 4))
	g.Weights[7] = 1e6
	loads := matrix.SumsBy(must.Get(Split(t.Context(), g, Options{K: 3})), g.Weights, 3)
	if slices.Sort(loads); !slices.Equal(loads, []float64{20, 20, 1e6}) {
		t.Errorf("parts weigh %v", loads)
	}
}

func TestThreadsDoNotChangeTheSplit(t *testing.T) {
	h := NewHypergraph(ones(1500), voronoiNets(rand.New(rand.NewPCG(4, 4)), 1500, 2, 4, 3, 60), Pairs)
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	alone := must.Get(Split(t.Context(), h, Options{K: 6, Imbalance: 0.03}))
	runtime.GOMAXPROCS(5)
	if !slices.Equal(alone, must.Get(Split(t.Context(), h, Options{K: 6, Imbalance: 0.03}))) {
		t.Error("one thread and five disagree")
	}
}

func TestSplitStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Split(ctx, NewHypergraph(ones(9), Lists{}, Pairs), Options{K: 3}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
