package view

import (
	"cmp"
	"math"
	"slices"

	"github.com/concord/concord/internal/matrix"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

const mostProfiles = 30

// profiles describes the first k clusters by the features that stand out most in them.
func (c Clustering) profiles(s *study, sizes []int, k int) []*concordv1.FeatureProfile {
	width := s.original.Cols
	drawn := make([]float64, len(sizes))
	for _, item := range s.items {
		drawn[c.Clusters[item]]++
	}
	// Row 0 is for all items. Values count from the first one seen, which keeps the sums exact enough.
	weights, sums := matrix.New[float64](k+1, width), matrix.New[float64](k+1, width)
	shifts, squares := make([]float64, width), make([]float64, width)
	for i, item := range s.items {
		cluster := int(c.Clusters[item])
		weight := float64(sizes[cluster]) / drawn[cluster]
		for j, v := range s.original.Row(i) {
			if math.IsNaN(v) {
				continue
			}
			if weights.Data[j] == 0 {
				shifts[j] = v
			}
			v -= shifts[j]
			weights.Data[j] += weight
			sums.Data[j] += weight * v
			squares[j] += weight * v * v
			if cluster <= k {
				weights.Data[cluster*width+j] += weight
				sums.Data[cluster*width+j] += weight * v
			}
		}
	}
	all := make([]*concordv1.FeatureProfile, width)
	for j := range all {
		mean := sums.Data[j] / weights.Data[j]
		deviation := math.Sqrt(squares[j]/weights.Data[j] - mean*mean)
		all[j] = &concordv1.FeatureProfile{Name: s.names[j], Means: make([]float64, k), Scores: make([]float32, k)}
		for cluster := range k {
			own := sums.Row(cluster + 1)[j] / weights.Row(cluster + 1)[j]
			all[j].Means[cluster] = own + shifts[j]
			if score := (own - mean) / deviation; math.Abs(score) < math.MaxFloat32 {
				all[j].Scores[cluster] = float32(score)
			}
		}
	}
	return standingOut(all, k)
}

// standingOut lets the clusters take turns to pick the feature that is furthest from its mean in them.
func standingOut(profiles []*concordv1.FeatureProfile, k int) []*concordv1.FeatureProfile {
	var picked []*concordv1.FeatureProfile
	for turn := 0; len(profiles) > 0 && turn < mostProfiles; turn++ {
		best := slices.MaxFunc(profiles, func(a, b *concordv1.FeatureProfile) int {
			return cmp.Compare(math.Abs(float64(a.GetScores()[turn%k])), math.Abs(float64(b.GetScores()[turn%k])))
		})
		best.Name = brief(best.GetName())
		picked, profiles = append(picked, best), slices.DeleteFunc(profiles, func(p *concordv1.FeatureProfile) bool { return p == best })
	}
	return picked
}
