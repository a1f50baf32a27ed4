package batch

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/concord/concord/internal/num/kernel"
	"github.com/concord/concord/internal/num/kmeans"
	"github.com/concord/concord/internal/num/matrix"
)

// mixture is a few Gaussian components that share one variance for each feature.
type mixture struct {
	means     matrix.Dense[float64]
	sizes     []float64
	variances []float64
	misfit    float64 // n/2·Σ log vⱼ, for n points
	score     float64 // the log-likelihood of the classified points, less a penalty for each component
}

// fitMixture divides points into at most so many cells by K-means, and joins those by Ward's rule. It returns the
// best mixture on the way, and the cells' centroids. Few components matter: one that holds a whole cluster shows
// how far two batches lie apart in it, while slices of a cluster hide that.
func fitMixture(ctx context.Context, points matrix.Dense[float32], maxCells int, r *rand.Rand) (mixture, matrix.Dense[float32], error) {
	const pointsPerCell, lloydSteps = 3, 6
	solver := kmeans.Solver{Parallel: true}
	solver.Load(points, nil, nil)
	solver.Seed(max(1, min(maxCells, points.Rows/pointsPerCell)), r)
	if err := solver.Refine(ctx, lloydSteps); err != nil {
		return mixture{}, points, err
	}
	cells := solver.Centroids()
	p := newPartition(points, solver.Labels(), cells.Rows)
	best := p.mixture()
	last, bestScore, spared := best, best.score, 0.0
	for len(p.live) > 1 {
		a, b := p.closest()
		share := p.independence(a, b)
		p.join(a, b)
		m := p.mixture()
		spared += float64((1 - share) * max(0, m.misfit-last.misfit))
		if m.score+spared >= bestScore {
			best, bestScore = m, m.score+spared
		}
		last = m
	}
	return best, cells, nil
}

// partition is groups of points that are joined pair by pair.
type partition struct {
	means   matrix.Dense[float64]
	sizes   []float64
	squares []float64             // by feature: Σ (x − its group's mean)²
	costs   matrix.Dense[float64] // what joining two groups adds to the sum of those
	live    []int32
	// A few of the points, and their groups.
	probes matrix.Dense[float32]
	labels []int32
}

func newPartition(points matrix.Dense[float32], labels []int32, k int) *partition {
	p := &partition{means: matrix.New[float64](k, points.Cols), sizes: make([]float64, k), squares: make([]float64, points.Cols), costs: matrix.New[float64](k, k)}
	const maxProbes = 400
	step := 1 + len(labels)/maxProbes
	probes := slices.DeleteFunc(matrix.Count(len(labels)), func(i int32) bool { return int(i)%step != 0 })
	p.probes, p.labels = points.Select(probes), matrix.Pick(labels, probes)
	for _, label := range labels {
		p.sizes[label]++
	}
	for i, label := range labels {
		addScaled(p.means.Row(int(label)), 1/p.sizes[label], points.Row(i))
	}
	for i, label := range labels {
		for j, mean := range p.means.Row(int(label)) {
			d := float64(points.Data[i*points.Cols+j]) - mean
			p.squares[j] += float64(d * d)
		}
	}
	for g, size := range p.sizes {
		if size > 0 {
			p.live = append(p.live, int32(g))
			p.measure(g)
		}
	}
	return p
}

// measure finds the cost of joining group a with each other.
func (p *partition) measure(a int) {
	for _, b := range p.live {
		cost := pairWeight(p.sizes[a], p.sizes[b]) * matrix.SquaredDistance(p.means.Row(a), p.means.Row(int(b)))
		p.costs.Row(a)[b], p.costs.Row(int(b))[a] = cost, cost
	}
}

// pairWeight is the inverse variance of the difference between the means of m and of n values of variance 1.
func pairWeight(m, n float64) float64 { return m * n / (m + n) }

func (p *partition) closest() (a, b int) {
	a, b = int(p.live[0]), int(p.live[1])
	for i, g := range p.live {
		for _, h := range p.live[i+1:] {
			if p.costs.Row(int(g))[h] < p.costs.Row(a)[b] {
				a, b = int(g), int(h)
			}
		}
	}
	return a, b
}

// independence returns the variance within groups along the line from a to b if the features were independent, over
// what it is, or 1 if that is less. Correlated features repeat each other's evidence against joining a and b, and
// only this share of it counts.
func (p *partition) independence(a, b int) float64 {
	line := slices.Clone(p.means.Row(b))
	addScaled(line, -1, p.means.Row(a))
	var apart, together float64
	for i, label := range p.labels {
		along, mean := 0.0, p.means.Row(int(label))
		for j, v := range p.probes.Row(i) {
			term := float64((float64(v) - mean[j]) * line[j])
			along += term
			apart += float64(term * term)
		}
		together += float64(along * along)
	}
	if together <= apart {
		return 1
	}
	return apart / together
}

func (p *partition) join(a, b int) {
	for i, label := range p.labels {
		if int(label) == b {
			p.labels[i] = int32(a)
		}
	}
	weight, share := pairWeight(p.sizes[a], p.sizes[b]), p.sizes[b]/(p.sizes[a]+p.sizes[b])
	for j, mean := range p.means.Row(b) {
		d := mean - p.means.Row(a)[j]
		p.squares[j] += float64(weight * d * d)
		p.means.Row(a)[j] += float64(share * d)
	}
	p.sizes[a] += p.sizes[b]
	p.live = slices.DeleteFunc(p.live, func(g int32) bool { return int(g) == b })
	p.measure(a)
}

// mixture scores k groups of n points with d features as Σ nₖ·log(nₖ/n) − n/2·Σ log vⱼ − k·(d/2 + log n).
func (p *partition) mixture() mixture {
	const (
		floor = 0.05 // of the mean variance is added to each, or a feature with few values would decide alone
		least = 1e-60
	)
	m := mixture{means: p.means.Select(p.live), sizes: matrix.Pick(p.sizes, p.live)}
	n, k, d := matrix.Sum(m.sizes), float64(len(p.live)), float64(len(p.squares))
	added := float64(floor * matrix.Sum(p.squares) / d)
	for _, squares := range p.squares {
		variance := max(least, (squares+added)/max(1, n-k))
		m.variances = append(m.variances, variance)
		m.misfit += float64(n / 2 * math.Log(variance))
	}
	for _, size := range m.sizes {
		m.score += float64(size * math.Log(size/n))
	}
	m.score -= m.misfit + float64(k*(d/2+math.Log(n)))
	return m
}

// noise returns the mean squared distance from a point to its component's mean.
func (m mixture) noise() float64 { return matrix.Sum(m.variances) }

// variance returns Σv² / Σv, which is that along the directions in which the components are wide.
func (m mixture) variance() float64 { return matrix.Dot(m.variances, m.variances) / m.noise() }

// sizable leaves out the components that are only a few stray points. The largest stays.
func (m mixture) sizable() mixture {
	const minPoints, minShare = 3, 0.015
	least := min(slices.Max(m.sizes), max(minPoints, minShare*matrix.Sum(m.sizes)))
	kept := slices.DeleteFunc(matrix.Count(len(m.sizes)), func(k int32) bool { return m.sizes[k] < least })
	m.means, m.sizes = m.means.Select(kept), matrix.Pick(m.sizes, kept)
	return m
}

// spread returns the mean squared distance between two components, or 0 for one.
func (m mixture) spread() (mean float64) {
	k := len(m.sizes)
	for i := range k {
		for j := range i {
			mean += matrix.SquaredDistance(m.means.Row(i), m.means.Row(j)) / float64(k*(k-1)/2)
		}
	}
	return mean
}

// memberships returns the probability that each point belongs to each component. The components'
// shares are estimated from these points alone, by a few steps of expectation-maximisation.
func (m mixture) memberships(points matrix.Dense[float32]) matrix.Dense[float32] {
	const steps = 3
	whitened, means := matrix.New[float32](points.Rows, points.Cols), matrix.Convert[float32](m.means)
	copy(whitened.Data, points.Data)
	wide := m.variance()
	for j, variance := range m.variances {
		factor := float32(math.Sqrt(wide / variance))
		for _, rows := range []matrix.Dense[float32]{whitened, means} {
			for i := range rows.Rows {
				rows.Data[i*rows.Cols+j] *= factor
			}
		}
	}
	likelihoods := closeness(whitened, means, wide)
	members := matrix.New[float32](points.Rows, means.Rows)
	copy(members.Data, likelihoods.Data)
	for range steps {
		shares := make([]float32, means.Rows)
		for i := range members.Rows {
			addScaled(shares, 1, members.Row(i))
		}
		for i := range members.Rows {
			var total float32
			row := members.Row(i)
			for k, likelihood := range likelihoods.Row(i) {
				row[k] = float32(likelihood * shares[k])
				total += row[k]
			}
			for k := range row {
				row[k] /= total
			}
		}
	}
	return members
}

// closeness returns the weights that soften gives each point's distances to some centres.
func closeness(points, centres matrix.Dense[float32], variance float64) matrix.Dense[float32] {
	weights := matrix.New[float32](points.Rows, centres.Rows)
	kernel.SquaredDistances(weights, points, kernel.NewTiles(centres))
	for i := range weights.Rows {
		soften(weights.Row(i), variance)
	}
	return weights
}

// weightedMeans returns, for each column of weights, the mean of the rows and their total weight.
func weightedMeans(rows, weights matrix.Dense[float32]) (matrix.Dense[float64], []float64) {
	means, totals := matrix.New[float64](weights.Cols, rows.Cols), make([]float64, weights.Cols)
	for i := range rows.Rows {
		addScaled(totals, 1, weights.Row(i))
	}
	for i := range rows.Rows {
		for k, weight := range weights.Row(i) {
			if weight > 0 {
				addScaled(means.Row(k), float64(weight)/totals[k], rows.Row(i))
			}
		}
	}
	return means, totals
}

// move subtracts from each point the shifts of the components, in proportion to its memberships.
func move(points, memberships matrix.Dense[float32], shifts matrix.Dense[float64]) {
	for i := range points.Rows {
		for k, membership := range memberships.Row(i) {
			addScaled(points.Row(i), -membership, shifts.Row(k))
		}
	}
}
