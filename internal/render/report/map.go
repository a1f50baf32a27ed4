package report

import (
	"cmp"
	"fmt"
	"image/color"
	"math"
	"slices"

	"github.com/concord/concord/internal/render/figure"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

// itemMap draws items as dots in their cluster's colour, which fades with their confidence.
func itemMap(v *concordv1.View) *Figure {
	m := v.GetMap()
	n := len(m.GetX())
	if n == 0 {
		return nil
	}
	f := newFigure("map", "Map of the items", 524, 540)
	x, y := axisOver(m.GetXLabel(), m.GetX()), axisOver(m.GetYLabel(), m.GetY())
	place := f.Axes(area(62, 8, 450, 460), x, y)
	clusters, confidences := m.GetItems().GetClusters(), m.GetItems().GetConfidences()
	if confidences == nil {
		confidences = slices.Repeat([]float32{1}, n)
	} else {
		f.scale(62, 526, "confidence 0", "1", func(share float64) color.RGBA { return faded(figure.Color(0), share) })
	}
	radius, outside := max(1.8, min(5, 55/math.Sqrt(float64(n)))), 0
	members := map[int32][]point{}
	for i, cluster := range clusters {
		across, up := max(x.Low, min(m.GetX()[i], x.High)), max(y.Low, min(m.GetY()[i], y.High))
		if across != m.GetX()[i] || up != m.GetY()[i] {
			outside++
		}
		members[cluster] = append(members[cluster], place(across, up))
		f.Dot(place(across, up), radius, faded(clusterColor(cluster), float64(confidences[i])))
	}
	if v.GetK() > 1 {
		f.numberClusters(members, len(v.GetClusters()), n < 200)
	}
	f.Caption = "Each dot is an item in its cluster's colour, paler the lower its confidence."
	if m.GetProjected() {
		f.Caption += " Clusters that overlap here may lie apart in other dimensions."
	}
	if labelled := v.GetItems() - v.GetUnlabelled(); n < int(labelled) {
		f.Caption += fmt.Sprintf(" It shows %s of the %s items.", count(n), count(labelled))
	}
	if outside > 0 {
		f.Caption += fmt.Sprintf(" Items far outside, drawn at the edge: %d.", outside)
	}
	return f
}

// numberClusters marks the first k clusters, except where a larger one's mark is in the way.
func (f *Figure) numberClusters(members map[int32][]point, k int, fewDots bool) {
	const radius = 9.5
	var taken []point
	for cluster := int32(1); int(cluster) <= k; cluster++ {
		if len(members[cluster]) == 0 {
			continue
		}
		spot := heart(members[cluster])
		if fewDots { // not over them
			spot.Y = max(spot.Y-2*radius, radius)
		}
		if !slices.ContainsFunc(taken, func(p point) bool { return math.Hypot(p.X-spot.X, p.Y-spot.Y) < 2*radius }) {
			taken = append(taken, spot)
			f.Dot(spot, radius, clusterColor(cluster))
			f.Dot(spot, radius-1.5, figure.White)
			f.Text(spot, fmt.Sprint(cluster), middleText)
		}
	}
}

func faded(full color.RGBA, confidence float64) color.RGBA {
	confidence = max(0, min(confidence, 1))
	return figure.Blend(figure.White, full, 0.15+0.85*confidence*confidence)
}

// axisOver covers values, except a few that lie so far out that they would flatten the rest.
func axisOver(label string, values []float64) figure.Axis {
	sorted := slices.Sorted(slices.Values(values))
	last := len(sorted) - 1
	trim := min((last+49)/50, last/4)
	reach := 4 * (sorted[last-trim] - sorted[trim])
	kept := slices.DeleteFunc(slices.Clone(sorted), func(v float64) bool {
		return reach > 0 && (v < sorted[trim]-reach || v > sorted[last-trim]+reach)
	})
	low, high := kept[0], kept[len(kept)-1]
	margin := high/25 - low/25
	return figure.Axis{Label: label, Low: max(low-margin, -math.MaxFloat64), High: min(high+margin, math.MaxFloat64)}
}

// heart returns the point nearest to the middle of them all, which for a ring is on the ring.
func heart(points []point) point {
	var middle point
	for _, p := range points {
		middle.X += p.X / float64(len(points))
		middle.Y += p.Y / float64(len(points))
	}
	away := func(p point) float64 { return math.Hypot(p.X-middle.X, p.Y-middle.Y) }
	return slices.MinFunc(points, func(a, b point) int { return cmp.Compare(away(a), away(b)) })
}

// certainty draws how many items have each confidence.
func certainty(v *concordv1.View) *Figure {
	counts := v.GetConfidenceCounts()
	if len(counts) == 0 || v.GetK() < 2 {
		return nil
	}
	f := newFigure("confidence", "Confidence of the items", 524, 280)
	total, bins := float64(v.GetItems()-v.GetUnlabelled())/100, float64(len(counts))
	place := f.Axes(area(62, 8, 450, 228), figure.Axis{Label: "Confidence", High: 1}, figure.Axis{Label: "% of the items", High: float64(slices.Max(counts)) / total})
	for i, n := range counts {
		top, bottom := place(float64(i)/bins, float64(n)/total), place(float64(i+1)/bins, 0)
		if height := max(bottom.Y-top.Y, 1); n > 0 {
			f.Fill(area(top.X+1, bottom.Y-height, bottom.X-top.X-2, height), figure.Color(0))
		}
	}
	f.Caption = "An item's confidence is how firmly the runs hold it in its cluster. It can be high even where there are no real clusters."
	return f
}
