package consensus

import (
	"context"
	"math"

	"github.com/concord/concord/internal/core/parallel"
	"github.com/concord/concord/internal/num/matrix"
)

// Cohesion describes a consensus by its pairs of items.
type Cohesion struct {
	ANMI float64
	// Consensus is the mean co-association of each cluster's pairs; NaN if it has none.
	Consensus []float64
	// Unseen counts the pairs that no clustering labels both of; NaN if only a sample was looked at.
	Unseen float64
}

// Cohesion measures a result. With gaps, each pair has its own divisor, so the
// pairs are visited one by one, and only those of the sample.
func (g *Given) Cohesion(ctx context.Context, c *Combined) (Cohesion, error) {
	agreement, err := g.Agree(ctx, c.Labels)
	if err != nil {
		return Cohesion{}, err
	}
	result, labels, weights := Cohesion{ANMI: agreement.ANMI, Consensus: agreement.Together}, c.Labels, g.Weights
	if g.dividesByPair() {
		sample := g.rows(c.Sample)
		labels, weights = matrix.Pick(c.Labels, c.Sample), sample.Weights
		result.Consensus, result.Unseen, err = sample.sumPairs(ctx, labels, len(agreement.Together))
		if len(labels) < g.Items() {
			result.Unseen = math.NaN()
		}
	}
	for cluster, size := range matrix.SumsBy(labels, weights, len(result.Consensus)) {
		result.Consensus[cluster] /= size * (size - 1)
	}
	all, labelled := float64(len(g.Of)), matrix.Sum(g.Weights)
	result.Unseen += (all*(all-1) - labelled*(labelled-1)) / 2
	return result, err
}

// sumPairs returns each cluster's co-association, summed over its ordered pairs,
// and the number of unordered pairs that no run labels both of.
func (e *Ensemble) sumPairs(ctx context.Context, labels []int32, k int) (within []float64, unseen float64, err error) {
	coassociation, byItem := NewCoassociation(e), matrix.New[float64](2, e.Items())
	err = parallel.For(ctx, e.Items(), func(i int) {
		inside, apart := (e.Weights[i]-1)/2, 0.0 // an item agrees with its copies
		coassociation.Counts(i, i+1, func(j int, together, divisors []uint16) {
			for lane, label := range labels[j:][:len(together)] {
				if divisors[lane] == 0 {
					apart += e.Weights[j+lane]
				} else if label == labels[i] {
					inside += e.Weights[j+lane] * float64(together[lane]) / float64(divisors[lane])
				}
			}
		})
		byItem.Row(0)[i], byItem.Row(1)[i] = 2*e.Weights[i]*inside, e.Weights[i]*apart
	})
	within = make([]float64, k)
	for i, value := range byItem.Row(0) {
		within[labels[i]] += value
	}
	return within, matrix.Sum(byItem.Row(1)), err
}
