package choose

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/concord/concord/internal/core/parallel"
	"github.com/concord/concord/internal/core/random"
	"github.com/concord/concord/internal/method/community"
	"github.com/concord/concord/internal/method/consensus"
	"github.com/concord/concord/internal/method/neighbour"
	"github.com/concord/concord/internal/num/kernel"
	"github.com/concord/concord/internal/num/kmeans"
	"github.com/concord/concord/internal/num/matrix"
)

// Partitions is many coarse clusterings of a sample of the items: in each view, the
// communities of its neighbours at several resolutions, and K-means for several k.
type Partitions struct {
	Rows    []int32 // the sampled items, in random order
	Nearest []int32 // by item: the place in Rows of the nearest sampled one
	All     []Partition
	// Probes holds the points of the first sampled items, on which cuts are measured.
	Probes matrix.Dense[float32]
}

// Partition is one clustering of the sampled items.
type Partition struct {
	Labels    []uint16
	K         int
	Community bool // and not K-means
	Half      int  // 0 or 1, for the agreement
}

func newPartitions(ctx context.Context, p consensus.Problem) (*Partitions, error) {
	r := random.New(p.Seed, "partitions", 0)
	n := min(p.Items(), SampledItems)
	all := &Partitions{Rows: stratifiedSample(p.Items(), n, r)}
	if err := all.findNearest(ctx, p.Points); err != nil || n < minPartitioned {
		return all, err
	}
	s, err := newSpace(ctx, p.Points.Select(all.Rows), manyComponents, r)
	if err != nil {
		return nil, err
	}
	few := s.leading(fewComponents)
	views := []matrix.Dense[float32]{s.points, s.points, s.halfWhitened()} // the plain one counts twice
	if s.wide() {
		views = []matrix.Dense[float32]{s.directions(s.points), s.directions(few), few, s.directions(s.halfWhitened()), s.directions(s.leading(2 * fewComponents))}
	}
	all.Probes = s.points.Span(0, min(n, probedItems))
	repeats := min(max(1, repeatedItems/n), maxRepeats)
	byView := make([][]Partition, len(views))
	err = parallel.Try(ctx, len(views), func(v int) (err error) {
		byView[v], err = partitionView(ctx, views[v], repeats, random.New(p.Seed, "view", v))
		return err
	})
	all.All = slices.DeleteFunc(slices.Concat(byView...), func(p Partition) bool { return p.K < 2 })
	return all, err
}

func (all *Partitions) findNearest(ctx context.Context, points matrix.Dense[float32]) (err error) {
	all.Nearest = make([]int32, points.Rows)
	if len(all.Rows) < points.Rows {
		sampled := points.Select(all.Rows)
		err = parallel.Spans(ctx, points.Rows, 1024, func(lo, hi int) {
			kmeans.Assign(kernel.NewTiles(points.Span(lo, hi)), sampled, all.Nearest[lo:hi], make([]float32, hi-lo))
		})
	}
	for place, item := range all.Rows {
		all.Nearest[item] = int32(place)
	}
	return err
}

// partitionView partitions one view so many times, each with slightly fewer neighbours. It deals the partitions
// out to the two halves in turn, shifting the turn so that each half has every kind.
func partitionView(ctx context.Context, view matrix.Dense[float32], repeats int, r *rand.Rand) (found []Partition, err error) {
	n := view.Rows
	few, many := min(fewNeighbours, max(4, n/10), n-1), min(manyNeighbours, max(9, n/4), n-1)
	nearest, err := neighbour.Nearest(ctx, view, many)
	if err != nil {
		return nil, err
	}
	turn := r.IntN(2)
	add := func(labels []int32, k int, isCommunity bool) {
		p := Partition{make([]uint16, n), k, isCommunity, turn % 2}
		for i, label := range labels {
			p.Labels[i] = uint16(label)
		}
		found, turn = append(found, p), turn+1
	}
	var solver kmeans.Solver
	solver.Load(view, nil, nil)
	for repeat := range repeats {
		for _, neighbours := range []int{few, many} {
			graph := community.SharedNeighbours(nearest, max(min(3, neighbours), neighbours-repeat*neighbours/(3*repeats)))
			for _, labels := range graph.Leiden(resolutions, r) {
				add(labels, int(slices.Max(labels))+1, true)
			}
			turn++
		}
		for _, k := range coarseClusters {
			if 3*k > n {
				continue
			}
			solver.Seed(k, r)
			if err := solver.Refine(ctx, coarseSteps); err != nil {
				return nil, err
			}
			add(solver.Labels(), solver.Centroids().Rows, false)
		}
		turn++
	}
	return found, ctx.Err()
}

// half returns one of the two halves of the partitions, or all of them if that half has none.
func (all Partitions) half(i int) *Partitions {
	if own := slices.DeleteFunc(slices.Clone(all.All), func(p Partition) bool { return p.Half != i }); len(own) > 0 {
		all.All = own
	}
	return &all
}

// near returns the third of the partitions whose numbers of clusters are nearest to k, by their ratio.
func (all Partitions) near(k int) *Partitions {
	gap := func(p Partition) float64 { return math.Abs(math.Log(float64(p.K) / float64(k))) }
	all.All = slices.SortedStableFunc(slices.Values(all.All), func(a, b Partition) int { return cmp.Compare(gap(a), gap(b)) })
	widest := gap(all.All[(len(all.All)-1)/3])
	all.All = slices.DeleteFunc(all.All, func(p Partition) bool { return gap(p) > widest })
	return &all
}

func (all *Partitions) ensemble() *consensus.Ensemble {
	e := &consensus.Ensemble{Weights: slices.Repeat([]float64{1}, len(all.Rows))}
	var columns [][]uint16
	for _, p := range all.All {
		columns, e.Clusters = append(columns, p.Labels), append(e.Clusters, p.K)
	}
	e.Labels = consensus.Transpose(columns)
	return e
}
