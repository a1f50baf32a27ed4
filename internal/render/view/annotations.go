package view

import (
	"cmp"
	"context"
	"slices"

	"github.com/concord/concord/internal/core/parallel"
	"github.com/concord/concord/internal/core/random"
	"github.com/concord/concord/internal/data/prepare"
	"github.com/concord/concord/internal/num/matrix"
	"github.com/concord/concord/internal/num/score"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

const (
	annotationsShown = 10
	// So many columns are read at once, and so many annotations are scored, on so many items.
	columnsAtOnce, annotationsScored, scoredItems = 40, 40, 100_000
	// clusteringsScored are scored on the map's items, if they are too many to read at once.
	clusteringsScored = 1000
)

// annotation is a column whose values have become levels.
type annotation struct {
	*concordv1.AnnotationView
	codes []int32 // by item scored: its level, or -1. Codes past the last level share it.
}

// annotationColumns returns the columns that describe the items: text first, then the numbers that are not features.
func (c Clustering) annotationColumns() []int {
	schema, recipe := c.Source.Schema, c.Recipe
	used := make([]bool, len(schema.Columns))
	if recipe != nil {
		for _, column := range recipe.Numbers {
			used[column.Index] = true
		}
	}
	var texts, numbers []int
	for i, column := range schema.Columns {
		if column.Text {
			texts = append(texts, i)
		} else if column.Annotation || c.OfLabels || recipe != nil && !used[i] {
			numbers = append(numbers, i)
		}
	}
	return append(texts, numbers...)
}

// annotate scores the annotations against the result, and describes each level by some of them.
func (b *builder) annotate(ctx context.Context) error {
	columns, limit, result := b.annotationColumns(), annotationsScored, b.levels[0]
	if b.OfLabels {
		limit = clusteringsScored
	}
	result.view.UnscoredAnnotations = int32(max(0, len(columns)-limit))
	columns = columns[:min(len(columns), limit)]
	items := b.shown
	if len(columns) > 0 && len(columns) <= columnsAtOnce {
		items = union(items, scattered(min(len(b.Clusters), scoredItems), len(b.Clusters)))
	}
	var ranked []annotation
	for some := range slices.Chunk(columns, columnsAtOnce) {
		scored, err := b.score(ctx, some, items)
		if err != nil {
			return err
		}
		ranked = append(ranked, scored...)
		slices.SortStableFunc(ranked, func(x, y annotation) int { return cmp.Compare(y.GetAri(), x.GetAri()) })
		for rank := range ranked {
			if !b.shows(rank, len(ranked)) {
				ranked[rank].codes = nil
			}
		}
	}
	for _, a := range ranked {
		if a.codes == nil {
			result.view.MoreAnnotations = append(result.view.MoreAnnotations, &concordv1.AnnotationView{Name: a.GetName(), Ari: a.GetAri(), Nmi: a.GetNmi(), Scored: a.GetScored()})
			continue
		}
		for _, l := range b.levels {
			described := a.against(l, items)
			described.Bar = a.levelsAt(placesIn(items, l.heat))
			if l == result {
				described.Values = a.levelsAt(placesIn(items, b.shown))
			}
			l.view.Annotations = append(l.view.Annotations, described)
		}
	}
	return nil
}

// shows reports whether the annotation of a rank, among so many, is shown in full. Of clusterings, the worst matter too.
func (c Clustering) shows(rank, among int) bool {
	if c.OfLabels {
		return rank < annotationsShown/2 || rank >= among-annotationsShown/2
	}
	return rank < annotationsShown
}

// score reads some columns, and leaves out the annotations that say nothing.
func (b *builder) score(ctx context.Context, columns []int, items []int32) ([]annotation, error) {
	cells, err := readCells(ctx, b.Source, columns, items)
	if err != nil {
		return nil, err
	}
	scored := make([]annotation, len(columns))
	err = parallel.For(ctx, len(columns), func(i int) {
		a := annotation{AnnotationView: &concordv1.AnnotationView{Name: brief(prepare.ColumnOf(b.Source.Schema, columns[i]).Label())}}
		if a.codes = cells[i].code(a.AnnotationView, b.OfLabels); a.codes == nil {
			return
		}
		a.AnnotationView = a.against(b.levels[0], items)
		scrappy := 2*int(a.GetScored()) < len(items) || int(slices.Max(a.codes)) >= len(a.GetLevels()) // comments, dates
		if b.OfLabels || !scrappy || a.GetAri() >= 0.1 {
			scored[i] = a
		}
	})
	return slices.DeleteFunc(scored, func(a annotation) bool { return a.codes == nil }), err
}

// against compares the annotation with a level's clusters, on the items that have both.
func (a annotation) against(l *level, items []int32) *concordv1.AnnotationView {
	levels := len(a.GetLevels())
	v := &concordv1.AnnotationView{Name: a.GetName(), Levels: a.GetLevels(), Ordered: a.GetOrdered(), Counts: make([]int32, len(l.numbers)*levels)}
	clusters := matrix.Pick(l.Clusters, items)
	for i, code := range a.codes {
		if code >= 0 && clusters[i] > 0 {
			v.Scored++
		}
		if place := l.places[clusters[i]]; code >= 0 && place >= 0 {
			v.Counts[int(place)*levels+min(int(code), levels-1)]++
		}
		clusters[i]--
	}
	if v.GetScored() > 0 {
		table := score.Cross(clusters, a.codes, nil)
		v.Ari, v.Nmi = table.ARI(), table.NMI()
	}
	return v
}

// levelsAt returns the levels of some of the items scored.
func (a annotation) levelsAt(places []int32) []int32 {
	levels := matrix.Pick(a.codes, places)
	for i, code := range levels {
		levels[i] = min(code, int32(len(a.GetLevels())-1))
	}
	return levels
}

// scattered returns one item from each of n equal stretches of total items.
func scattered(n, total int) []int32 {
	items := make([]int32, n)
	for i := range items {
		lo, hi := i*total/n, (i+1)*total/n
		items[i] = int32(lo + int(random.Mix(uint64(i))%uint64(hi-lo)))
	}
	return items
}
