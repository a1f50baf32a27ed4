package view

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/concord/concord/internal/core/random"
	"github.com/concord/concord/internal/data/dataset"
	"github.com/concord/concord/internal/data/prepare"
	"github.com/concord/concord/internal/num/score"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

const (
	annotationsScored = 40
	annotationsShown  = 10
	mostLevels        = 12
)

// annotations returns the columns that describe the items: text first, then the
// numbers that are not features.
func (c Clustering) annotations() []int {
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

// annotate scores the annotations against the clusters, and describes the first k clusters by the best.
func (c Clustering) annotate(ctx context.Context, heat []int32, k int) ([]*concordv1.AnnotationView, error) {
	columns := c.annotations()
	columns = columns[:min(len(columns), annotationsScored)]
	if len(columns) == 0 {
		return nil, nil
	}
	items := slices.Clone(heat)
	for i, n := 0, min(len(c.Clusters), scoredItems); i < n; i++ {
		items = append(items, int32(scattered(i, n, len(c.Clusters))))
	}
	slices.Sort(items)
	items = slices.DeleteFunc(slices.Compact(items), func(item int32) bool { return c.Clusters[item] == 0 })
	cells, err := readCells(ctx, c.Source, columns, items)
	if err != nil {
		return nil, err
	}
	clusters := c.labels(items, nil).GetClusters()
	var views []*concordv1.AnnotationView
	for i, column := range columns {
		a := &concordv1.AnnotationView{Name: brief(prepare.ColumnOf(c.Source.Schema, column).Label())}
		codes := cells[i].code(a, c.OfLabels)
		if codes == nil {
			continue
		}
		table := score.Cross(clusters, codes, nil)
		a.Ari, a.Nmi, a.Counts = table.ARI(), table.NMI(), make([]int32, k*len(a.GetLevels()))
		last := int32(len(a.GetLevels()) - 1)
		for n, code := range codes {
			if code >= 0 {
				a.Scored++
			}
			if code >= 0 && int(clusters[n]) <= k {
				a.Counts[(clusters[n]-1)*(last+1)+min(code, last)]++
			}
		}
		if scrappy := 2*int(a.GetScored()) < len(codes) || slices.Max(codes) > last; scrappy && a.GetAri() < 0.1 { // comments, dates
			continue
		}
		for _, item := range heat {
			n, _ := slices.BinarySearch(items, item)
			a.Bar = append(a.Bar, min(codes[n], last))
		}
		views = append(views, a)
	}
	slices.SortStableFunc(views, func(a, b *concordv1.AnnotationView) int { return cmp.Compare(b.GetAri(), a.GetAri()) })
	return views[:min(len(views), annotationsShown)], nil
}

// scattered returns one item from the i-th of n equal stretches of total items.
func scattered(i, n, total int) int {
	lo, hi := i*total/n, (i+1)*total/n
	return lo + int(random.Mix(uint64(i))%uint64(hi-lo))
}

// cells is one column of some items, as text or as numbers.
type cells struct {
	texts   []string
	numbers []float64
}

func readCells(ctx context.Context, source *dataset.Source, columns []int, items []int32) ([]cells, error) {
	all, slots := make([]cells, len(columns)), source.Schema.Slots()
	for i, column := range columns {
		if source.Schema.Columns[column].Text {
			all[i].texts = make([]string, len(items))
		} else {
			all[i].numbers = make([]float64, len(items))
		}
	}
	width, _ := source.Schema.Widths()
	return all, Visit(ctx, source, items, func(part *dataset.Chunk, first int) error {
		for i, column := range columns {
			if all[i].texts != nil {
				copy(all[i].texts[first:], part.Texts[slots[column]])
				continue
			}
			for row := range part.Rows {
				all[i].numbers[first+row] = part.Number(width, row, slots[column])
			}
		}
		return nil
	})
}

// code names a's levels, and returns each cell's level, or -1 for a gap. Codes
// past the last level share it. A constant column and one of names give nil.
func (c cells) code(a *concordv1.AnnotationView, labels bool) []int32 {
	if c.texts == nil {
		return codeNumbers(a, c.numbers, labels)
	}
	counts, present := map[string]int{}, 0
	for _, text := range c.texts {
		if text != "" && text != "?" {
			counts[text]++
			present++
		}
	}
	if len(counts) > mostLevels {
		if numbers := asNumbers(c.texts); numbers != nil {
			return codeNumbers(a, numbers, labels)
		}
	}
	if len(counts) < 2 || len(counts) == present || len(counts) > max(mostLevels, present/3) {
		return nil
	}
	levels := slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) })
	if len(levels) <= mostLevels {
		slices.Sort(levels)
	}
	places := map[string]int32{}
	for i, level := range levels {
		if places[level] = int32(i + 1); i < mostLevels {
			a.Levels = append(a.Levels, brief(level))
		}
	}
	nameTheRest(a, len(levels))
	codes := make([]int32, len(c.texts))
	for i, text := range c.texts {
		codes[i] = places[text] - 1
	}
	return codes
}

// nameTheRest makes the last level stand for all those of n that have no room.
func nameTheRest(a *concordv1.AnnotationView, n int) {
	if n > mostLevels {
		a.Levels[mostLevels-1] = fmt.Sprintf("%d others", n-mostLevels+1)
	}
}

// asNumbers returns the values of a column of measurements that was read as text,
// as one that is dropped is, or else nil. Whole numbers may be labels.
func asNumbers(texts []string) []float64 {
	numbers, fractions := make([]float64, len(texts)), false
	for i, text := range texts {
		v, err := strconv.ParseFloat(cmp.Or(text, "NaN"), 64)
		if err != nil {
			return nil
		}
		numbers[i], fractions = v, fractions || v > math.Floor(v)
	}
	if !fractions {
		return nil
	}
	return numbers
}

// codeNumbers gives a level to each of a few values, or of labels, and otherwise each quarter.
func codeNumbers(a *concordv1.AnnotationView, numbers []float64, labels bool) []int32 {
	sorted := slices.DeleteFunc(slices.Clone(numbers), math.IsNaN)
	slices.Sort(sorted)
	tops := slices.Compact(slices.Clone(sorted))
	if a.Ordered = len(tops) > mostLevels && !labels; a.GetOrdered() {
		n := len(sorted)
		tops = slices.Compact([]float64{sorted[n/4], sorted[n/2], sorted[3*n/4], sorted[n-1]})
	}
	if len(tops) < 2 {
		return nil
	}
	for _, top := range tops[:min(len(tops), mostLevels)] {
		level := strconv.FormatFloat(top, 'g', 10, 64)
		if a.GetOrdered() {
			level = "up to " + level
		}
		a.Levels = append(a.Levels, level)
	}
	nameTheRest(a, len(tops))
	codes := slices.Repeat([]int32{-1}, len(numbers))
	for i, v := range numbers {
		if level, _ := slices.BinarySearch(tops, v); !math.IsNaN(v) {
			codes[i] = int32(level)
		}
	}
	return codes
}
