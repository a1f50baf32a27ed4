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

// Lumpiness is how much lumpier a sample of the data is than one-peaked references of its shape.
type Lumpiness struct {
	// Lead is the mean, over the measures, of (the data's − the references' mean) / their deviation.
	Lead float64
}

// newLumpiness takes the mean of several trials if the first is close to the level, so that the seed seldom decides.
func newLumpiness(ctx context.Context, p consensus.Problem, nulls int) (*Lumpiness, error) {
	if p.Items() < fewestPartitioned {
		return &Lumpiness{}, nil
	}
	var leads []float64
	for len(leads) == 0 || len(leads) < closeTrials && leads[0] > closeFrom && leads[0] < closeTo {
		lead, err := leadOver(ctx, p, nulls, random.New(p.Seed, "references", len(leads)))
		if err != nil {
			return nil, err
		}
		leads = append(leads, lead)
	}
	return &Lumpiness{matrix.Sum(leads) / float64(len(leads))}, nil
}

// leadOver returns the lead of one sample over so many references.
func leadOver(ctx context.Context, p consensus.Problem, nulls int, r *rand.Rand) (lead float64, err error) {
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
		measures[i], err = measureLumps(ctx, points, r)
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
		misfit := math.Hypot(leastMisfit, misfitShare*mean)
		ahead := (own - mean) / math.Hypot(deviation, misfit)
		lead += min(max(ahead, -mostLead), mostLead) / float64(len(measures[0]))
	}
	return lead, nil
}

// testSample draws observations. If they have too many features for a copula, it keeps their leading components.
func testSample(ctx context.Context, p consensus.Problem, r *rand.Rand) (matrix.Dense[float32], error) {
	rows := observed(p)
	rows = matrix.Pick(rows, spreadSample(len(rows), min(len(rows), testedItems), r))
	sample := p.Points.Select(rows)
	columns := min(testedColumns, sample.Rows/3)
	if sample.Cols <= columns {
		return sample, nil
	}
	if reference.Coarse(sample) { // components would lose the discreteness
		return sample.SelectColumns(spreadSample(sample.Cols, columns, r)), nil
	}
	s, err := newSpace(ctx, sample, min(manyComponents, sample.Rows/2), r)
	return s.components, err
}

// measureLumps returns measures that are higher for points in clusters: how much of the variance K-means explains, with
// 2 clusters of the points and with 4 and 8 of their directions, and the modularity of their neighbours, which counts
// twice. Each is −log(what is left + a little), so that differences between near-perfect fits count for little.
func measureLumps(ctx context.Context, points matrix.Dense[float32], r *rand.Rand) (measures []float64, err error) {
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
