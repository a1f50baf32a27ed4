// Package layout draws the co-association graph in two dimensions, in the manner of
// UMAP (McInnes, Healy and Melville 2018). docs/methods/map.md has the formulas.
package layout

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/concord/concord/internal/method/consensus"
	"github.com/concord/concord/internal/num/matrix"
)

// MaxItems is the size of sample that the layout is made for.
const MaxItems = 20_000

// maxRuns tell an item's neighbours well enough.
const maxRuns = 100

// Point is a place on the map. An item that no run labels is at NaN, NaN.
type Point struct{ X, Y float32 }

var nowhere = Point{float32(math.NaN()), float32(math.NaN())}

// Map returns a point for each of n items. It lays out those of the sample, which
// ascend, and puts each other item beside its nearest neighbour among them.
func Map(ctx context.Context, r Runs, n int, sample []int32, seed uint64) ([]Point, error) {
	runs := evenlySpaced(finestFirst(r.Clusters), maxRuns)
	e, err := r.Ensemble(ctx, sample, runs)
	if err != nil {
		return nil, err
	}
	labelled := slices.DeleteFunc(matrix.Count(len(sample)), func(i int32) bool { return isUnlabelled(e.Labels.Row(int(i))) })
	points := slices.Repeat([]Point{nowhere}, n)
	if len(labelled) == 0 {
		return points, nil
	}
	e.Labels = e.Labels.Select(labelled)
	laid, err := lay(ctx, e, seed)
	if err != nil {
		return nil, err
	}
	for i, place := range labelled {
		points[sample[place]] = laid[i]
	}
	if len(sample) == n {
		return points, nil
	}
	return points, newPlacer(e, laid, seed).placeRest(ctx, r, runs, sample, points)
}

// lay lays out every item of an ensemble whose runs are in order, finest first.
func lay(ctx context.Context, e *consensus.Ensemble, seed uint64) ([]Point, error) {
	lists, err := nearest(ctx, e, seed)
	if err != nil {
		return nil, err
	}
	points, err := descend(ctx, edgeTables(lists), start(e, seed), seed)
	if err != nil {
		return nil, err
	}
	align(points)
	return points, nil
}

// align centres the points, and turns their principal axis to lie along x.
func align(points []Point) {
	var meanX, meanY, xx, xy, yy float64
	for _, p := range points {
		meanX += float64(p.X) / float64(len(points))
		meanY += float64(p.Y) / float64(len(points))
	}
	for _, p := range points {
		x, y := float64(p.X)-meanX, float64(p.Y)-meanY
		xx, xy, yy = xx+float64(x*x), xy+float64(x*y), yy+float64(y*y)
	}
	sin, cos := math.Sincos(math.Atan2(2*xy, xx-yy) / 2)
	for i, p := range points {
		x, y := float64(p.X)-meanX, float64(p.Y)-meanY
		points[i] = Point{float32(float64(x*cos) + float64(y*sin)), float32(float64(y*cos) - float64(x*sin))}
	}
}

func isUnlabelled(labels []uint16) bool {
	return !slices.ContainsFunc(labels, func(label uint16) bool { return label != consensus.Missing })
}

func finestFirst(clusters []int) []int32 {
	runs := matrix.Count(len(clusters))
	slices.SortStableFunc(runs, func(a, b int32) int { return cmp.Compare(clusters[b], clusters[a]) })
	return runs
}

// evenlySpaced returns at most n of the runs, in order.
func evenlySpaced(runs []int32, n int) []int32 {
	some := make([]int32, min(n, len(runs)))
	for i := range some {
		some[i] = runs[i*len(runs)/len(some)]
	}
	return some
}
