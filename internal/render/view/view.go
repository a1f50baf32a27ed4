// Package view boils a clustering of any size down to what a report shows.
package view

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/concord/concord/internal/core/random"
	"github.com/concord/concord/internal/data/dataset"
	"github.com/concord/concord/internal/data/prepare"
	"github.com/concord/concord/internal/num/matrix"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

// The most of each thing that a view holds.
const (
	mostClusters = 40
	heatItems    = 400
	mapItems     = 3000
	doubtful     = 12
	examples     = 3
	scoredItems  = 100_000
)

// Clustering is a result to view. Items are the rows of the source, from 0.
type Clustering struct {
	Source      *dataset.Source
	Recipe      *prepare.Recipe // nil if the table holds no observations
	OfLabels    bool            // its columns are clusterings
	Clusters    []int32         // from 1, largest first; 0 for none
	Confidences []float32       // nil if there are none
	Consensus   Consensus
}

// Consensus returns, for each pair of some items, the share of runs that put them together.
type Consensus func(ctx context.Context, items []int32) (matrix.Dense[float32], error)

// Build returns the view of a clustering, and the heat map's items in the order shown.
func Build(ctx context.Context, c Clustering) (*concordv1.View, []int32, error) {
	sizes := make([]int, slices.Max(c.Clusters)+1)
	for _, cluster := range c.Clusters {
		sizes[cluster]++
	}
	v := &concordv1.View{Items: int32(len(c.Clusters)), K: int32(len(sizes) - 1), Unlabelled: int32(sizes[0])}
	shown := sizes[:min(len(sizes), mostClusters+1)]
	heat, consensus, err := c.heatMap(ctx, v, c.draw(shown, heatItems, 3))
	if err != nil {
		return nil, nil, err
	}
	surest, least := c.describeClusters(v, shown)
	studied, err := c.study(ctx, c.draw(sizes, c.affordable(), min(10, mapItems/len(sizes))), slices.Concat(heat, least, slices.Concat(surest...)))
	if err != nil {
		return nil, nil, err
	}
	v.HeatMap.Items, v.Doubtful = c.labels(heat, studied.ids), c.labels(least, studied.ids)
	for i, items := range surest {
		v.Clusters[i].Examples = c.labels(items, studied.ids).GetIds()
	}
	if c.Recipe == nil {
		v.Map, err = c.principalMap(ctx, heat, consensus, "Consensus component")
	} else {
		v.Profiles, v.Profiled = c.profiles(studied, sizes, len(shown)-1), int32(len(studied.items))
		v.Map, err = c.featureMap(ctx, studied)
	}
	if err != nil {
		return nil, nil, err
	}
	v.Annotations, err = c.annotate(ctx, heat, len(shown)-1)
	return v, heat, err
}

// draw returns, ascending, about n items of the clusters that sizes covers: the
// same share of each, but least of one that has so many.
func (c Clustering) draw(sizes []int, n, least int) []int32 {
	total := 0
	for _, size := range sizes[1:] {
		total += size
	}
	left, wanted := slices.Clone(sizes), make([]int, len(sizes))
	for cluster := 1; cluster < len(sizes); cluster++ {
		wanted[cluster] = min(sizes[cluster], max(least, sizes[cluster]*n/max(total, 1)))
	}
	var items []int32
	for item, cluster := range c.Clusters { // Knuth's selection sampling
		if int(cluster) >= len(sizes) || wanted[cluster] == 0 {
			continue
		}
		if random.Mix(uint64(item))>>32*uint64(left[cluster])>>32 < uint64(wanted[cluster]) {
			items = append(items, int32(item))
			wanted[cluster]--
		}
		left[cluster]--
	}
	return items
}

// describeClusters fills in the sizes and confidences, and returns the surest
// items of each cluster shown and the least sure of all.
func (c Clustering) describeClusters(v *concordv1.View, sizes []int) (surest [][]int32, least []int32) {
	const bins = 20
	surest, sums := make([][]int32, len(sizes)-1), make([]float64, len(sizes))
	rising := func(a, b int32) int { return cmp.Compare(c.confidence(a), c.confidence(b)) }
	falling := func(a, b int32) int { return rising(b, a) }
	if c.Confidences != nil {
		v.ConfidenceCounts = make([]int32, bins)
	}
	for i, cluster := range c.Clusters {
		item := int32(i)
		if cluster == 0 {
			continue
		}
		if int(cluster) < len(sizes) {
			sums[cluster] += float64(c.confidence(item))
			surest[cluster-1] = keepFirst(surest[cluster-1], examples, item, falling)
		}
		if c.Confidences != nil {
			v.ConfidenceCounts[max(0, min(int(c.Confidences[i]*bins), bins-1))]++
			least = keepFirst(least, doubtful, item, rising)
		}
	}
	for cluster := 1; cluster < len(sizes); cluster++ {
		v.Clusters = append(v.Clusters, &concordv1.ClusterView{Size: int32(sizes[cluster]), Confidence: float32(sums[cluster] / float64(max(sizes[cluster], 1)))})
	}
	return surest, slices.DeleteFunc(least, func(item int32) bool { return c.confidence(item) >= 0.995 })
}

// keepFirst adds an item to a sorted list of at most n, after those that it ties with.
func keepFirst(list []int32, n int, item int32, compare func(a, b int32) int) []int32 {
	at := len(list)
	for at > 0 && compare(item, list[at-1]) < 0 {
		at--
	}
	if at == n {
		return list
	}
	return slices.Insert(list[:min(len(list), n-1)], at, item)
}

func (c Clustering) confidence(item int32) float32 {
	if c.Confidences == nil {
		return 0
	}
	return c.Confidences[item]
}

// labels describes some items, with ids if they are given.
func (c Clustering) labels(items []int32, ids map[int32]string) *concordv1.Labels {
	labels := &concordv1.Labels{}
	for _, item := range items {
		labels.Clusters = append(labels.Clusters, c.Clusters[item])
		if c.Confidences != nil {
			labels.Confidences = append(labels.Confidences, c.Confidences[item])
		}
		if ids != nil {
			labels.Ids = append(labels.Ids, ids[item])
		}
	}
	return labels
}

// brief cuts a user's text to a length that a report has room for.
func brief(text string) string { return fmt.Sprintf("%.100s", text) }
