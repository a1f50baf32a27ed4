package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	concordv1 "github.com/concord/concord/proto/concord/v1"
)

// described is the summary of a job that says what its clusters are.
type described interface {
	GetK() int32
	GetTraits() []*concordv1.Trait
	GetDescriptions() []*concordv1.Description
	GetAssociations() []*concordv1.Association
}

// clusterLines describes each cluster by its words or else, if the clusters are few, by its traits.
func clusterLines(summary described) []string {
	const fewClusters = 10
	phrases := map[int32][]string{}
	if summary.GetK() <= fewClusters {
		for _, trait := range summary.GetTraits() {
			side := "high "
			if trait.GetScore() < 0 {
				side = "low "
			}
			phrases[trait.GetCluster()] = append(phrases[trait.GetCluster()], side+trait.GetFeature())
		}
	}
	for _, description := range summary.GetDescriptions() {
		if words := description.GetWords(); len(words) > 0 {
			phrases[description.GetCluster()] = words
		}
	}
	var lines []string
	for _, cluster := range slices.Sorted(maps.Keys(phrases)) {
		lines = append(lines, fmt.Sprintf("cluster %d: %s", cluster, strings.Join(phrases[cluster], ", ")))
	}
	return lines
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
