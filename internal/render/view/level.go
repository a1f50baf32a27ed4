package view

import (
	"cmp"
	"slices"

	"github.com/concord/concord/internal/core/random"
	"github.com/concord/concord/internal/num/matrix"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

// level is a Level on its way to a view.
type level struct {
	Level
	view      *concordv1.View
	sizes     []int     // by cluster, with the items that have none at 0
	numbers   []int32   // of the clusters shown, ascending
	places    []int32   // by cluster: its place in numbers, or -1
	surest    [][]int32 // for each cluster shown, its items of highest confidence
	leastSure []int32
	heat      []int32 // the heat map's items, in the order shown
}

func newLevel(from Level, weights []float64) *level {
	l := &level{Level: from, sizes: countSizes(from.Clusters)}
	numbers := slices.DeleteFunc(matrix.Count(len(l.sizes)), func(cluster int32) bool { return cluster == 0 || l.sizes[cluster] == 0 })
	l.view = &concordv1.View{Items: int32(len(l.Clusters)), K: int32(len(numbers)), Unlabelled: int32(l.sizes[0]), Weighted: weights != nil, RunsK: int32(l.RunsK)}
	slices.SortStableFunc(numbers, func(a, b int32) int { return l.sizes[b] - l.sizes[a] })
	l.numbers = union(numbers[:min(len(numbers), maxClusters)])
	l.places = slices.Repeat([]int32{-1}, len(l.sizes))
	for place, cluster := range l.numbers {
		l.places[cluster] = int32(place)
	}
	l.describeClusters(weights)
	l.describeConfidence()
	return l
}

func countSizes(clusters []int32) []int {
	sizes := make([]int, slices.Max(clusters)+1)
	for _, cluster := range clusters {
		sizes[cluster]++
	}
	return sizes
}

// shownSizes is sizes with 0 for what is not shown.
func (l *level) shownSizes() []int {
	sizes := make([]int, len(l.sizes))
	for _, cluster := range l.numbers {
		sizes[cluster] = l.sizes[cluster]
	}
	return sizes
}

// lacking returns two items of each cluster shown that has fewer among some items.
func (l *level) lacking(items []int32) []int32 {
	const enough = 2
	sizes, held := l.shownSizes(), make([]int, len(l.sizes))
	for _, item := range items {
		if held[l.Clusters[item]]++; held[l.Clusters[item]] >= enough {
			sizes[l.Clusters[item]] = 0
		}
	}
	return draw(l.Clusters, sizes, 0, enough)
}

// draw returns, ascending, about n items of the clusters that have sizes: the same
// share of each, but least of one that has so many. It is Knuth's selection sampling.
func draw(clusters []int32, sizes []int, n, least int) []int32 {
	total := 0
	for _, size := range sizes {
		total += size
	}
	left, wanted := slices.Clone(sizes), make([]int, len(sizes))
	passed := 0
	for cluster, size := range sizes { // the shares are rounded as they add up, so that tiny clusters count too
		share := (passed+size)*n/max(total, 1) - passed*n/max(total, 1)
		wanted[cluster], passed = min(size, max(least, share)), passed+size
	}
	var items []int32
	for item, cluster := range clusters {
		if wanted[cluster] == 0 {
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

// describeClusters fills in the sizes, shares and mean confidences, and finds the surest items.
func (l *level) describeClusters(weights []float64) {
	l.surest = make([][]int32, len(l.numbers))
	confidences, shares, total := make([]float64, len(l.numbers)), make([]float64, len(l.numbers)), 0.0
	falling := func(a, b int32) int { return cmp.Compare(l.confidence(b), l.confidence(a)) }
	for item, cluster := range l.Clusters {
		if cluster == 0 {
			continue
		}
		weight := weightOf(weights, int32(item))
		total += weight
		if place := l.places[cluster]; place >= 0 {
			shares[place] += weight
			confidences[place] += float64(l.confidence(int32(item)))
			l.surest[place] = keepFirst(l.surest[place], examples, int32(item), falling)
		}
	}
	for place, cluster := range l.numbers {
		size := l.sizes[cluster]
		l.view.Clusters = append(l.view.Clusters, &concordv1.ClusterView{
			Number: cluster, Size: int32(size), Share: shares[place] / total, Confidence: float32(confidences[place] / float64(size)),
		})
	}
}

// describeConfidence counts the items by their confidence, and finds the least sure.
func (l *level) describeConfidence() {
	const bins, certain = 20, 0.995
	if l.Confidences == nil {
		return
	}
	l.view.ConfidenceCounts = make([]int32, bins)
	rising := func(a, b int32) int { return cmp.Compare(l.Confidences[a], l.Confidences[b]) }
	for item, confidence := range l.Confidences {
		if l.Clusters[item] == 0 {
			continue
		}
		l.view.ConfidenceCounts[max(0, min(int(confidence*bins), bins-1))]++
		if confidence < certain {
			l.leastSure = keepFirst(l.leastSure, doubtful, int32(item), rising)
		}
	}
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

func (l *level) confidence(item int32) float32 {
	if l.Confidences == nil {
		return 0
	}
	return l.Confidences[item]
}

func weightOf(weights []float64, item int32) float64 {
	if weights == nil {
		return 1
	}
	return weights[item]
}

// labels describes some items, without their ids.
func (l *level) labels(items []int32) *concordv1.Labels {
	labels := &concordv1.Labels{Clusters: matrix.Pick(l.Clusters, items)}
	if l.Confidences != nil {
		labels.Confidences = matrix.Pick(l.Confidences, items)
	}
	return labels
}
