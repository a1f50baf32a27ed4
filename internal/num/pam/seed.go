package pam

import (
	"math/rand/v2"

	"github.com/concord/concord/internal/core/random"
)

// Seed draws k medoids, each in proportion to its weight times its distance to
// those before it. It places fewer if every item then lies on a medoid.
func (s *Solver) Seed(k int, r *rand.Rand) {
	s.reset(k)
	s.place(random.Index(r, s.weights))
	costs := make([]float64, len(s.near))
	for len(s.medoids) < k && s.Total() > 0 {
		for i, near := range s.near {
			costs[i] = s.weights[i] * near.first
		}
		s.place(random.Index(r, costs))
	}
}
