package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/concord/concord/internal/render/report"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

// described is the summary of a job that says what its clusters are.
type described interface {
	GetK() int32
	GetTraits() []*concordv1.Trait
	GetDescriptions() []*concordv1.Description
	GetAssociations() []*concordv1.Association
}

// clusterLines describes each cluster by its traits, if the clusters are few, and by its words.
// Words take the place of features that are only numbered.
func clusterLines(summary described) []string {
	const fewClusters = 10
	words, traits := map[int32]string{}, map[int32][]string{}
	for _, description := range summary.GetDescriptions() {
		if len(description.GetWords()) > 0 {
			words[description.GetCluster()] = strings.Join(description.GetWords(), ", ")
		}
	}
	for _, trait := range summary.GetTraits() {
		if summary.GetK() > fewClusters || words[trait.GetCluster()] != "" && report.IsNumbered(trait.GetFeature()) {
			continue
		}
		if isImplied(trait, summary.GetTraits()) {
			continue
		}
		side := "high "
		if trait.GetScore() < 0 {
			side = "low "
		}
		traits[trait.GetCluster()] = append(traits[trait.GetCluster()], side+trait.GetFeature())
	}
	phrases := maps.Clone(words)
	for cluster, named := range traits {
		phrases[cluster] = strings.Join(named, ", ")
		if words[cluster] != "" {
			phrases[cluster] += "; words: " + words[cluster]
		}
	}
	var lines []string
	for _, cluster := range slices.Sorted(maps.Keys(phrases)) {
		lines = append(lines, fmt.Sprintf("cluster %d: %s", cluster, phrases[cluster]))
	}
	return lines
}

// isImplied reports whether a trait only repeats another, as "low sex = M" does beside "high sex = F".
func isImplied(trait *concordv1.Trait, all []*concordv1.Trait) bool {
	column, _, isCategory := strings.Cut(trait.GetFeature(), " = ")
	return isCategory && trait.GetScore() < 0 && slices.ContainsFunc(all, func(other *concordv1.Trait) bool {
		return other.GetCluster() == trait.GetCluster() && other.GetScore() > 0 && strings.HasPrefix(other.GetFeature(), column+" = ")
	})
}

// associationLines names the few annotations that go most surely with the clusters.
func associationLines(summary described) []string {
	const maxLines, significant = 3, 0.01
	var lines []string
	for _, a := range summary.GetAssociations() {
		if len(lines) < maxLines && a.GetPAdjusted() <= significant {
			lines = append(lines, fmt.Sprintf("the clusters go with %s: effect %.2f of 1, adjusted p %.2g", a.GetAnnotation(), a.GetEffect(), a.GetPAdjusted()))
		}
	}
	return lines
}
