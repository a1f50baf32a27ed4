package report

import (
	"fmt"
	"math"
	"slices"

	"github.com/concord/concord/internal/core/random"
	"github.com/concord/concord/internal/render/figure"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

// hasAxes reports whether the map's coordinates mean something by themselves.
func (r *Report) hasAxes() bool { return r.View.GetMap().GetXLabel() != "" }

// StillMap is the map for a reader without the script.
func (r *Report) StillMap() *Figure { return r.itemMap(3000) }

// itemMap draws about so many items as dots in their cluster's colour.
func (r *Report) itemMap(dots int) *Figure {
	m, l := r.View.GetMap(), r.Result
	n := len(m.GetX())
	if n == 0 {
		return nil
	}
	f := newFigure("map", "Map of the items", narrow, 400)
	x, y := r.x, r.y
	var place func(x, y float64) point
	if r.hasAxes() {
		place = f.Axes(area(56, 8, narrow-72, 350), x, y)
	} else {
		const margin = 12
		scale := (narrow - 2*margin) / max(x.High-x.Low, y.High-y.Low, 1)
		f.Height = 2*margin + scale*(y.High-y.Low)
		place = func(across, up float64) point {
			return at(narrow/2+scale*(across-(x.Low+x.High)/2), margin+scale*(y.High-up))
		}
	}
	spot := func(i int) point {
		return place(max(x.Low, min(m.GetX()[i], x.High)), max(y.Low, min(m.GetY()[i], y.High)))
	}
	radius := max(0.7, min(4, 50/math.Sqrt(float64(min(n, dots)))))
	for i, cluster := range m.GetItems().GetClusters() {
		if isPlaced(m, i) && random.Mix(uint64(i))%uint64(n) < uint64(dots) {
			f.Dot(spot(i), radius, l.colour(cluster))
		}
	}
	l.numberClusters(f, spot, n < 200)
	f.Caption = r.MapCaption()
	if dots < n {
		f.Caption += fmt.Sprintf(" Without the page's script, only about %s dots are drawn.", count(dots))
	}
	return f
}

func isPlaced(m *concordv1.ItemMap, i int) bool {
	return !math.IsNaN(m.GetX()[i]) && !math.IsNaN(m.GetY()[i])
}

// MapCaption says how to read the map.
func (r *Report) MapCaption() string {
	m := r.View.GetMap()
	caption := "Each dot is an item."
	if !r.hasAxes() {
		caption += " Items that were often clustered together lie close. The layout does not know the final clusters, and the sizes of its groups and gaps mean little."
	}
	if n := len(m.GetX()); n < int(r.View.GetItems()) {
		caption += fmt.Sprintf(" It shows %s of the %s items.", count(n), count(r.View.GetItems()))
	}
	x, y := r.x, r.y
	outside, unplaced := 0, 0
	for i := range m.GetX() {
		if !isPlaced(m, i) {
			unplaced++
		} else if m.GetX()[i] < x.Low || m.GetX()[i] > x.High || m.GetY()[i] < y.Low || m.GetY()[i] > y.High {
			outside++
		}
	}
	if outside > 0 {
		caption += fmt.Sprintf(" Items far outside, drawn at the edge: %s.", count(outside))
	}
	if unplaced > 0 {
		caption += fmt.Sprintf(" Items left off for lack of values: %s.", count(unplaced))
	}
	if r.View.GetUnlabelled() > 0 {
		caption += " Items with no cluster are grey."
	}
	return caption
}

// numberClusters marks the clusters, except where an earlier one's mark is in the way.
func (l *level) numberClusters(f *Figure, spot func(item int) point, fewDots bool) {
	const radius = 9
	var taken []point
	for place, heart := range l.hearts() {
		if heart < 0 || l.GetK() == 1 {
			continue
		}
		p, cluster := spot(heart), l.Rows[place].GetNumber()
		if fewDots { // not over them
			p.Y = max(p.Y-2*radius, radius)
		}
		if !slices.ContainsFunc(taken, func(q point) bool { return math.Hypot(q.X-p.X, q.Y-p.Y) < 2*radius }) {
			taken = append(taken, p)
			f.Dot(p, radius, l.colour(cluster))
			f.Dot(p, radius-1.5, figure.White)
			f.Text(p, fmt.Sprint(cluster), middleText)
		}
	}
}

// hearts returns, for each cluster shown, its item on the map that is nearest to some others of it in sum, or -1.
// That of a ring is on the ring, and that of a cluster in two parts is in the larger.
func (l *level) hearts() []int {
	const probes = 100
	m := l.report.View.GetMap()
	x, y := l.report.x, l.report.y
	members := map[int32][]int{}
	for i, cluster := range l.GetMap().GetItems().GetClusters() {
		if isPlaced(m, i) {
			members[cluster] = append(members[cluster], i)
		}
	}
	return each(l.Rows, func(row clusterRow) int {
		var items []int
		var spots []point
		for some := range slices.Chunk(members[row.GetNumber()], len(members[row.GetNumber()])/probes+1) {
			items, spots = append(items, some[0]), append(spots, at(x.Share(m.GetX()[some[0]]), y.Share(m.GetY()[some[0]])))
		}
		best, least := -1, math.Inf(1)
		for i, p := range spots {
			sum := 0.0
			for _, q := range spots {
				sum += math.Hypot(p.X-q.X, p.Y-q.Y)
			}
			if sum < least {
				best, least = items[i], sum
			}
		}
		return best
	})
}

// axisOver covers values, except a few that lie so far out that they would flatten the rest.
func axisOver(label string, values []float64) figure.Axis {
	sorted := slices.DeleteFunc(slices.Sorted(slices.Values(values)), math.IsNaN)
	if len(sorted) == 0 {
		return figure.Axis{Label: label}
	}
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
