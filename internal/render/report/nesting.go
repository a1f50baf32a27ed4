package report

import (
	"cmp"
	"fmt"
	"image/color"
	"math"
	"slices"

	"github.com/concord/concord/internal/num/matrix"
	"github.com/concord/concord/internal/render/figure"
)

// span is where a cluster lies along its level's row.
type span struct {
	x, width float64
	entered  float64 // how much of it the ribbons from above have taken
	left     float64 // and those that go on down
}

// Nesting draws a row of clusters for each level, and ribbons for the items that go from one to the next.
func (r *Report) Nesting() *Figure {
	const left, width, bar, gap = 48, narrow - 52, 16, 2
	if len(r.Levels) < 2 {
		return nil
	}
	pitch := max(34, min(84, 400/float64(len(r.Levels))))
	f := newFigure("nesting", "How the clusters nest", narrow, pitch*float64(len(r.Levels)-1)+bar+4)
	most := len(slices.MaxFunc(r.Levels, func(a, b *level) int { return len(a.Rows) - len(b.Rows) }).Rows)
	perItem := (width - gap*float64(most-1)) / float64(r.View.GetItems())
	var above []span
	for i, l := range r.Levels {
		y, overlaps := 2+pitch*float64(i), l.overlapsWithCoarser()
		spans, used := make([]span, len(l.Rows)), 0.0
		for _, row := range l.Rows {
			used += perItem * float64(row.GetSize())
		}
		x, space := float64(left), min(4*gap, (width-used)/float64(max(1, len(l.Rows)-1)))
		x += (width - used - space*float64(len(l.Rows)-1)) / 2
		for _, place := range underParents(len(l.Rows), overlaps, above) {
			spans[place] = span{x: x, width: perItem * float64(l.Rows[place].GetSize())}
			x += spans[place].width + space
		}
		slices.SortFunc(overlaps, func(a, b overlap) int {
			return cmp.Or(cmp.Compare(above[a.coarse].x, above[b.coarse].x), cmp.Compare(spans[a.fine].x, spans[b.fine].x))
		})
		for _, o := range overlaps {
			from, to, size := &above[o.coarse], &spans[o.fine], perItem*float64(o.items)
			if size > 0.2 {
				f.ribbon(at(from.x+from.left, y-pitch+bar), at(to.x+to.entered, y), size, figure.Blend(figure.White, l.colour(l.Rows[o.fine].GetNumber()), 0.35))
			}
			from.left, to.entered = from.left+size, to.entered+size
		}
		for place, s := range spans {
			cluster := l.Rows[place].GetNumber()
			f.labelled(area(s.x, y, max(s.width, 0.8), bar), l.colour(cluster), fmt.Sprint(cluster))
		}
		f.levelName(l, area(0, y, narrow, bar), left)
		above = spans
	}
	f.Caption = "Each row is the clustering for one k, and a cluster is as wide as it is large. A ribbon is the items that two clusters share. " +
		"A cluster keeps its colour from row to row, though not its number."
	if most < int(r.Levels[len(r.Levels)-1].GetK()) {
		f.Caption += fmt.Sprintf(" A row has at most the %d largest clusters.", most)
	}
	return f
}

// levelName writes a level's k before its row, and lets the page's script find the row.
func (f *Figure) levelName(l *level, row box, left float64) {
	style := figure.Style{Size: textSize, Color: figure.Grey, Anchor: 1}
	if l.IsResult() {
		style.Color = figure.Ink
	}
	f.Text(at(left-6, row.Y+row.Height/2), fmt.Sprint("k = ", l.GetK()), style)
	f.Region(area(row.X+0.5, row.Y-1.5, row.Width-1, row.Height+3), fmt.Sprint("level ", l.Place()))
}

// underParents orders n clusters by the mean place of their items in the row above.
func underParents(n int, overlaps []overlap, above []span) []int32 {
	sums, items := make([]float64, n), make([]float64, n)
	for _, o := range overlaps {
		sums[o.fine] += float64(o.items) * (above[o.coarse].x + above[o.coarse].width/2)
		items[o.fine] += float64(o.items)
	}
	centre := func(place int32) float64 { return math.Round(100 * sums[place] / max(items[place], 1)) }
	return slices.SortedStableFunc(slices.Values(matrix.Count(n)), func(a, b int32) int { return cmp.Compare(centre(a), centre(b)) })
}

// ribbon paints a band of one width that bends smoothly from one left corner to another.
func (f *Figure) ribbon(from, to point, width float64, fill color.RGBA) {
	const steps = 10
	outline := make([]point, 2*(steps+1))
	for step := range steps + 1 {
		t := float64(step) / steps
		p := at(from.X+(to.X-from.X)*t*t*(3-2*t), from.Y+(to.Y-from.Y)*t)
		outline[step], outline[len(outline)-1-step] = p, at(p.X+width, p.Y)
	}
	f.Polygon(fill, outline...)
}

// Tracking draws the cluster of each of the heat map's items for each k of a stability job.
func (r *Report) Tracking() *Figure {
	const left, line = 48, 18
	levels := slices.DeleteFunc(slices.Clone(r.Levels), func(l *level) bool { return l.GetK() == 1 })
	if r.Spec.GetStability() == nil || len(levels) < 2 {
		return nil
	}
	f := newFigure("tracking", "Clusters of the items for each k", narrow, line*float64(len(levels))+4)
	places := r.Result.GetHeatMap().GetPlaces()
	palette := append(paletteOf(figure.Colors, figure.Color), figure.None)
	for i, l := range levels {
		y, clusters := 2+line*float64(i), l.GetMap().GetItems().GetClusters()
		f.Picture(area(left, y, narrow-left-4, line-2), paint(len(places), 1, palette, func(x, _ int) uint8 {
			if cluster := clusters[places[x]]; cluster > 0 {
				return uint8(l.colourIndex(cluster) % figure.Colors)
			}
			return uint8(figure.Colors)
		}))
		f.levelName(l, area(0, y, narrow, line-2), left)
	}
	f.Caption = "Tracking: the items of the result's heat map, in its order, coloured by their cluster for each k. Items that keep changing company are unstable."
	return f
}
