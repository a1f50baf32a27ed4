package choose

import (
	"context"
	"math"
	"math/rand/v2"

	"github.com/concord/concord/internal/core/parallel"
	"github.com/concord/concord/internal/core/random"
	"github.com/concord/concord/internal/method/community"
	"github.com/concord/concord/internal/method/consensus"
	"github.com/concord/concord/internal/method/neighbour"
	"github.com/concord/concord/internal/method/reference"
	"github.com/concord/concord/internal/num/kmeans"
	"github.com/concord/concord/internal/num/matrix"
)

// Clusterability is how much better a sample of the data clusters than unimodal references of its shape.
type Clusterability struct {
	// Z is the mean, over the clusterIndices, of (the data's − the references' mean) / their standard deviation.
	Z float64
}

// newClusterability takes the mean of several trials if the first is near the critical value, so that the seed seldom
// decides.
func newClusterability(ctx context.Context, p consensus.Problem, nulls int) (*Clusterability, error) {
	if p.Items() < minPartitioned {
		return &Clusterability{}, nil
	}
	var zs []float64
	for len(zs) == 0 || len(zs) < closeTrials && zs[0] > closeFrom && zs[0] < closeTo {
		z, err := zScore(ctx, p, nulls, random.New(p.Seed, "references", len(zs)))
		if err != nil {
			return nil, err
		}
		zs = append(zs, z)
	}
	return &Clusterability{matrix.Sum(zs) / float64(len(zs))}, nil
}

// zScore returns the z-score of one sample over so many references.
func zScore(ctx context.Context, p consensus.Problem, nulls int, r *rand.Rand) (z float64, err error) {
	sample, err := testSample(ctx, p, r)
	if err != nil {
		return 0, err
	}
	copula, err := reference.NewCopula(sample, r)
	if err != nil {
		return 0, err
	}
	seed := r.Uint64()
	measures := make([][]float64, 1+nulls) // the sample's, and then each reference's
	err = parallel.Try(ctx, len(measures), func(i int) (err error) {
		points, r := sample, random.New(seed, "reference", i)
		if i > 0 {
			if points, err = copula.Draw(r); err != nil {
				return err
			}
		}
		measures[i], err = clusterIndices(ctx, points, r)
		return err
	})
	if err != nil {
		return 0, err
	}
	for m, own := range measures[0] {
		others := make([]float64, nulls)
		for i := range others {
			others[i] = measures[1+i][m]
		}
		mean, deviation := matrix.MeanAndDeviation(others)
		misfit := math.Hypot(minMisfit, misfitShare*mean)
		ahead := (own - mean) / math.Hypot(deviation, misfit)
		z += min(max(ahead, -maxZ), maxZ) / float64(len(measures[0]))
	}
	return z, nil
}

// testSample draws observations. If they have too many features for a copula, it keeps their leading components.
func testSample(ctx context.Context, p consensus.Problem, r *rand.Rand) (matrix.Dense[float32], error) {
	rows := observations(p)
	rows = matrix.Pick(rows, stratifiedSample(len(rows), min(len(rows), testedItems), r))
	sample := p.Points.Select(rows)
	columns := min(testedColumns, sample.Rows/3)
	if sample.Cols <= columns {
		return sample, nil
	}
	if reference.Coarse(sample) { // components would lose the discreteness
		return sample.SelectColumns(stratifiedSample(sample.Cols, columns, r)), nil
	}
	s, err := newSpace(ctx, sample, min(manyComponents, sample.Rows/2), r)
	return s.components, err
}

// clusterIndices returns indices that are higher for points in clusters. Three are −log(u + 0.05), where u is the
// share of variance that K-means leaves with 2 clusters of the points, and with 4 and 8 of their directions. The other
// is −log(1.02 − modularity) of the shared-neighbour graph, and counts twice. The offsets keep near-perfect fits from
// dominating.
func clusterIndices(ctx context.Context, points matrix.Dense[float32], r *rand.Rand) (measures []float64, err error) {
	points = reference.Dither(points, r)
	s, err := newSpace(ctx, matrix.Convert[float32](points), fewComponents, r)
	if err != nil {
		return nil, err
	}
	directions := s.directions(s.points)
	for _, fit := range []struct {
		view matrix.Dense[float32]
		k    int
	}{{s.points, 2}, {directions, 4}, {directions, 8}} {
		left, err := unexplained(ctx, fit.view, min(fit.k, points.Rows/2), r)
		if err != nil {
			return nil, err
		}
		measures = append(measures, -math.Log(left+0.05))
	}
	neighbours := min(10, max(4, points.Rows/8))
	nearest, err := neighbour.Nearest(ctx, s.directions(s.components), neighbours)
	if err != nil {
		return nil, err
	}
	graph := community.SharedNeighbours(nearest, neighbours)
	modularity := graph.Modularity(graph.Leiden([]float64{1}, r)[0], 1)
	communities := -math.Log(1.02 - modularity)
	return append(measures, communities, communities), nil
}

// unexplained returns the share of the points' sum of squares that the best of three K-means fits leaves.
func unexplained(ctx context.Context, points matrix.Dense[float32], k int, r *rand.Rand) (float64, error) {
	var solver kmeans.Solver
	solver.Load(points, nil, nil)
	least := math.Inf(1)
	for range 3 {
		solver.Seed(k, r)
		if err := solver.Refine(ctx, coarseSteps); err != nil {
			return 0, err
		}
		sum := 0.0
		for _, square := range solver.Errors() {
			sum += float64(square)
		}
		least = min(least, sum)
	}
	return least / (matrix.SumOfSquares(points.Data) + math.SmallestNonzeroFloat32), nil
}
