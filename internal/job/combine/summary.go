package combine

import (
	"context"
	"fmt"
	"math"

	"github.com/concord/concord/internal/method/consensus"
	"github.com/concord/concord/internal/num/numbering"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

// describeCombined fills in the summary of a search for k clusters, and returns each item's label.
func describeCombined(ctx context.Context, s *concordv1.CombineSummary, given *consensus.Given, combined *consensus.Combined, k int) (*concordv1.Labels, error) {
	cohesion, err := given.Cohesion(ctx, combined)
	if err != nil {
		return nil, err
	}
	clusters, confidences, unlabelled := make([]int32, len(given.Of)), make([]float32, len(given.Of)), 0
	for i, row := range given.Of {
		if clusters[i] = consensus.Aside; row == consensus.Aside {
			unlabelled++
		} else {
			clusters[i], confidences[i] = combined.Labels[row], combined.Confidences[row]
		}
	}
	tally := numbering.Count(clusters, 0)
	numbers, sizes := tally.Numbers()
	s.Items, s.Clusterings, s.K, s.Sizes = int32(len(clusters)), int32(given.Runs()), int32(len(sizes)), sizes
	s.Method, s.Anmi, s.Approximate = combined.Method, cohesion.ANMI, len(combined.Sample) < given.Items()
	s.PairsNeverSeenTogether, s.Clusters = unlessNaN(cohesion.Unseen), make([]*concordv1.CombinedCluster, len(sizes))
	for cluster, number := range numbers {
		if number <= s.GetK() {
			s.Clusters[number-1] = &concordv1.CombinedCluster{Cluster: number, Consensus: unlessNaN(cohesion.Consensus[cluster])}
		}
	}
	for _, candidate := range combined.Candidates {
		s.Candidates = append(s.Candidates, &concordv1.CombineCandidate{Method: candidate.Method, Anmi: candidate.ANMI})
	}
	warnIf := func(applies bool, format string, args ...any) {
		if applies {
			s.Warnings = append(s.Warnings, fmt.Sprintf(format, args...))
		}
	}
	warnIf(len(sizes) < k, "%s ended with %d clusters, fewer than the %d sought", combined.Method, len(sizes), k)
	warnIf(unlabelled > 0, "items without any label get no cluster: %d of the %d", unlabelled, len(clusters))
	warnIf(cohesion.Unseen > 0, "pairs of items that were never seen together have consensus 0: %.0f in all", cohesion.Unseen)
	warnIf(s.GetApproximate(), "the clusters are those of a sample of %d of the %d distinct rows, and the rest joined by vote; --sample sets the size", len(combined.Sample), given.Items())
	return &concordv1.Labels{Clusters: numbering.Apply(numbers, clusters), Confidences: confidences}, nil
}

func unlessNaN(value float64) *float64 {
	if math.IsNaN(value) {
		return nil
	}
	return &value
}
