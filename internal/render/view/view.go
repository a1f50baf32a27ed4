// Package view boils a clustering of any size down to what a report shows.
package view

import (
	"context"
	"slices"
	"unicode/utf8"

	"github.com/concord/concord/internal/data/dataset"
	"github.com/concord/concord/internal/data/prepare"
	"github.com/concord/concord/internal/method/layout"
	"github.com/concord/concord/internal/num/matrix"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

// The most of each thing that a view holds.
const (
	maxClusters = 40
	heatItems   = 400
	doubtful    = 12
	examples    = 3
)

// Clustering is a result to view. Items are the rows of the source, from 0.
type Clustering struct {
	Source   *dataset.Source
	Recipe   *prepare.Recipe // nil if the table holds no observations
	OfLabels bool            // its columns are clusterings
	Weights  []float64       // nil if there are none
	Markers  []string        // features that the result's profiles take first
	Points   []layout.Point
	Level            // the result
	Others   []Level // by rising k
}

// Level is the clusters of the items for one k.
type Level struct {
	Clusters    []int32     // from 1; 0 for none
	Confidences []float32   // nil if there are none
	Runs        layout.Runs // whose consensus is shown; if empty, the result's
	RunsK       int         // the k of those runs, if they share one
}

// Sample returns, ascending, the items that are laid out and shown: all, or some of each cluster.
func (c Clustering) Sample() []int32 {
	sizes := countSizes(c.Clusters)
	return draw(c.Clusters, sizes, layout.MaxItems, min(10, 3000/len(sizes)))
}

// builder holds what the levels of a view share.
type builder struct {
	Clustering
	levels []*level // the result first
	heat   []int32  // the heat map's items, ascending
	shown  []int32  // the map's items, ascending, among which are all that the view names
	ids    []string // of those
}

// Build returns the view of a clustering.
func Build(ctx context.Context, c Clustering) (*concordv1.View, error) {
	b := &builder{Clustering: c}
	for _, l := range append([]Level{c.Level}, c.Others...) {
		b.levels = append(b.levels, newLevel(l, c.Weights))
	}
	b.chooseItems()
	for _, step := range []func(context.Context) error{b.nameItems, b.heatMaps, b.profiles, b.annotate} {
		if err := step(ctx); err != nil {
			return nil, err
		}
	}
	b.nest()
	v := b.levels[0].view
	for _, l := range b.levels[1:] {
		v.Levels = append(v.Levels, l.view)
	}
	return v, nil
}

// chooseItems draws the heat map's items from the result's largest clusters, with a few from each of the finest level's.
func (b *builder) chooseItems() {
	result, finest := b.levels[0], b.levels[len(b.levels)-1]
	b.heat = draw(result.Clusters, result.shownSizes(), heatItems, 3)
	b.heat = union(b.heat, finest.lacking(b.heat))
	lists := [][]int32{b.Sample(), b.heat}
	for _, l := range b.levels {
		lists = append(append(lists, l.leastSure), l.surest...)
	}
	b.shown = union(lists...)
}

// nameItems reads the ids, and lists the items of the map and of the tables.
func (b *builder) nameItems(ctx context.Context) (err error) {
	if b.ids, err = readIDs(ctx, b.Source, b.shown); err != nil {
		return err
	}
	for _, l := range b.levels {
		l.view.Map, l.view.Doubtful = &concordv1.ItemMap{Items: l.labels(b.shown)}, b.named(l, l.leastSure)
		for i, items := range l.surest {
			l.view.Clusters[i].Examples = b.named(l, items).GetIds()
		}
	}
	m := b.levels[0].view.GetMap()
	m.Items.Ids, m.Projected = b.ids, true
	for _, item := range b.shown {
		m.X, m.Y = append(m.X, float64(b.Points[item].X)), append(m.Y, float64(b.Points[item].Y))
	}
	return nil
}

// named describes some of the map's items, with their ids.
func (b *builder) named(l *level, items []int32) *concordv1.Labels {
	labels := l.labels(items)
	labels.Ids = matrix.Pick(b.ids, placesIn(b.shown, items))
	return labels
}

// nest counts the items that each level's clusters share with those of the level before, and lists the tracks.
func (b *builder) nest() {
	rising := slices.SortedStableFunc(slices.Values(b.levels), func(x, y *level) int { return int(x.view.GetK() - y.view.GetK()) })
	result := b.levels[0]
	for i, l := range rising {
		if l.view.GetK() > 1 && len(rising) > 1 {
			result.view.Tracks = append(result.view.Tracks, &concordv1.Track{K: l.view.GetK(), Clusters: matrix.Pick(l.Clusters, result.heat)})
		}
		if i == 0 {
			continue
		}
		before := rising[i-1]
		overlaps := matrix.New[int32](len(before.numbers), len(l.numbers))
		for item, cluster := range l.Clusters {
			if row, column := before.places[before.Clusters[item]], l.places[cluster]; row >= 0 && column >= 0 {
				overlaps.Row(int(row))[column]++
			}
		}
		l.view.Overlaps = overlaps.Data
	}
}

func union(lists ...[]int32) []int32 {
	all := slices.Concat(lists...)
	slices.Sort(all)
	return slices.Compact(all)
}

// placesIn returns where an ascending list has some of its items.
func placesIn(list, items []int32) []int32 {
	places := make([]int32, len(items))
	for i, item := range items {
		place, _ := slices.BinarySearch(list, item)
		places[i] = int32(place)
	}
	return places
}

// brief keeps the start and the end of a user's text that is longer than any name.
func brief(text string) string { return shortened(text, 300) }

func shortened(text string, length int) string {
	if utf8.RuneCountInString(text) <= length {
		return text
	}
	runes := []rune(text)
	return string(runes[:length/2]) + "…" + string(runes[len(runes)-(length-1)/2:])
}
