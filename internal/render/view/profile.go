package view

import (
	"slices"

	"github.com/concord/concord/internal/num/score"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

const mostProfiles = 30

// profiles describes the first k clusters, which take turns to pick the feature that stands out most in them.
func (c Clustering) profiles(s *study, sizes []int, k int) []*concordv1.FeatureProfile {
	drawn := make([]float64, len(sizes))
	for _, item := range s.items {
		drawn[c.Clusters[item]]++
	}
	var sample score.Clustering
	for _, item := range s.items {
		cluster := c.Clusters[item]
		sample.Labels, sample.Weights = append(sample.Labels, cluster-1), append(sample.Weights, float64(sizes[cluster])/drawn[cluster])
	}
	profile, wishes := score.NewProfile(s.original, sample, k), make([][]int, k)
	for cluster := range wishes {
		wishes[cluster] = profile.StandingOut(cluster, mostProfiles)
	}
	var picked []int
	var profiles []*concordv1.FeatureProfile
	for turn := range min(mostProfiles, len(s.names)) {
		j := wishes[turn%k][slices.IndexFunc(wishes[turn%k], func(j int) bool { return !slices.Contains(picked, j) })]
		feature := &concordv1.FeatureProfile{Name: brief(s.names[j])}
		for cluster := range k {
			feature.Means, feature.Scores = append(feature.Means, profile.Means.Row(cluster)[j]), append(feature.Scores, float32(profile.Scores.Row(cluster)[j]))
		}
		picked, profiles = append(picked, j), append(profiles, feature)
	}
	return profiles
}
