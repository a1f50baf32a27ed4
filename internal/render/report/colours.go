package report

import (
	"cmp"
	"image/color"
	"maps"
	"slices"

	"github.com/concord/concord/internal/render/figure"
)

// overlap is the items that a cluster of one level shares with a cluster of the next finer one, both known by their places.
type overlap struct{ coarse, fine, items int }

// overlapsWithCoarser lists those with the level before that are not empty.
func (l *level) overlapsWithCoarser() []overlap {
	if l.Place() == 0 {
		return nil
	}
	var list []overlap
	for cell, items := range l.GetOverlaps() {
		if items > 0 {
			list = append(list, overlap{cell / len(l.Rows), cell % len(l.Rows), int(items)})
		}
	}
	return list
}

// colourLevels hands the result's colours on, from level to level in both directions.
func (r *Report) colourLevels() {
	at, unused := r.Result.Place(), 0
	for _, row := range r.Result.Rows {
		unused = max(unused, int(row.GetNumber()))
	}
	for i := at + 1; i < len(r.Levels); i++ {
		unused = r.Levels[i].inherit(r.Levels[i-1], r.Levels[i].overlapsWithCoarser(), unused)
	}
	for i := at - 1; i >= 0; i-- {
		turned := each(r.Levels[i+1].overlapsWithCoarser(), func(o overlap) overlap { return overlap{o.fine, o.coarse, o.items} })
		unused = r.Levels[i].inherit(r.Levels[i+1], turned, unused)
	}
}

// inherit gives each colour of another level, in the place of the coarser, to the cluster that shares most
// items with it, largest overlap first. The other clusters take new colours. It returns the next of those.
func (l *level) inherit(from *level, overlaps []overlap, unused int) int {
	slices.SortStableFunc(overlaps, func(a, b overlap) int { return cmp.Compare(b.items, a.items) })
	taken := func(index int) bool {
		return slices.ContainsFunc(slices.Collect(maps.Values(l.colours)), func(held int) bool { return held%figure.Colors == index%figure.Colors })
	}
	for _, o := range overlaps {
		heir, index := l.Rows[o.fine].GetNumber(), from.colourIndex(from.Rows[o.coarse].GetNumber())
		if _, coloured := l.colours[heir]; !coloured && !taken(index) {
			l.colours[heir] = index
		}
	}
	for _, row := range l.Rows {
		if _, coloured := l.colours[row.GetNumber()]; coloured {
			continue
		}
		for len(l.colours) < figure.Colors && taken(unused) {
			unused++
		}
		l.colours[row.GetNumber()] = unused
		unused++
	}
	return unused
}

// annotationColours returns the colours of the levels of annotation i. No two annotations share any.
func (r *Report) annotationColours(i int) []color.RGBA {
	annotations, first := r.View.GetAnnotations(), 0
	for _, earlier := range annotations[:i] {
		first += len(earlier.GetLevels())
	}
	colours := make([]color.RGBA, len(annotations[i].GetLevels()))
	for level := range colours {
		colours[level] = figure.Tint(first+level, []float64{0.52, 0.8, 0.66}[(first+level)%3])
		if annotations[i].GetOrdered() {
			colours[level] = figure.Blend(figure.White, figure.Tint(first, 0.4), 0.25+0.75*float64(level)/float64(len(colours)-1))
		}
	}
	return colours
}

// diverging runs from blue at 0 through white to vermilion at 1.
func diverging(share float64) color.RGBA {
	if share < 0.5 {
		return figure.Blend(figure.White, figure.Color(0), min(1-2*share, 1))
	}
	return figure.Blend(figure.White, figure.Color(5), min(2*share-1, 1))
}

// extreme is the standard score whose colour is full.
const extreme = 2

func scoreColour(score float32) color.RGBA { return diverging(0.5 + float64(score)/(2*extreme)) }
