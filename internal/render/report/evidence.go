package report

import (
	"fmt"
	"image/color"
	"slices"

	"github.com/concord/concord/internal/num/score"
	"github.com/concord/concord/internal/render/figure"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

// evidence draws what speaks for and against each k that was tried.
func evidence(job Job) []*Figure {
	var figures []*Figure
	if s, ok := job.Summary.(*concordv1.StabilitySummary); ok && len(s.GetByK()) > 0 {
		figures = append(figures, ambiguity(s), distributions(s), deltaArea(s))
	}
	if s, ok := job.Summary.(*concordv1.ClusterSummary); ok && len(s.GetKCandidates()) > 1 {
		figures = append(figures, support(s))
	}
	if len(job.View.GetTracks()) > 1 {
		figures = append(figures, tracking(job.View))
	}
	return figures
}

func newChart(name, title string) (*Figure, box) {
	return newFigure(name, title, 524, 300), area(62, 10, 450, 246)
}

// overK draws one value for each k as a line, with the chosen k ringed.
func (f *Figure) overK(place func(x, y float64) point, ks []int32, values []float64, chosen int32) {
	points := make([]point, len(ks))
	for i, k := range ks {
		points[i] = place(float64(k), values[i])
	}
	f.Line(2, figure.Color(0), points...)
	for i, p := range points {
		if ks[i] == chosen {
			f.Dot(p, 8, figure.Color(1))
			f.Dot(p, 5.5, figure.White)
		}
		f.Dot(p, 3.5, figure.Color(0))
	}
}

func axisOfK(ks []int32) figure.Axis {
	return figure.Axis{Label: "Number of clusters, k", Low: float64(slices.Min(ks)) - 0.4, High: float64(slices.Max(ks)) + 0.4, Whole: true}
}

func axisFromZero(label string, values []float64) figure.Axis {
	return figure.Axis{Label: label, Low: min(0, 1.1*slices.Min(values)), High: max(0.05, 1.08*slices.Max(values))}
}

func each[From, To any](list []From, get func(From) To) []To {
	values := make([]To, len(list))
	for i, element := range list {
		values[i] = get(element)
	}
	return values
}

// support draws a bar for each of the numbers of clusters that came closest.
func support(s *concordv1.ClusterSummary) *Figure {
	f, plot := newChart("k_candidates", "Support for each k")
	ks, scores := each(s.GetKCandidates(), (*concordv1.CountCandidate).GetK), each(s.GetKCandidates(), (*concordv1.CountCandidate).GetScore)
	place := f.Axes(plot, axisOfK(ks), axisFromZero("Score", scores))
	for i, k := range ks {
		foot, head, fill := place(float64(k), 0), place(float64(k), scores[i]), figure.Color(0)
		if k == s.GetK() {
			fill = figure.Color(1)
		}
		f.Line(4, fill, foot, head)
		f.Dot(head, 5, fill)
	}
	f.Caption = "The numbers of clusters that the data bears out best. Higher is better. The k of this result is orange."
	return f
}

func ambiguity(s *concordv1.StabilitySummary) *Figure {
	f, plot := newChart("pac", "Ambiguous pairs for each k")
	ks, values := each(s.GetByK(), (*concordv1.StabilityOfK).GetK), each(s.GetByK(), (*concordv1.StabilityOfK).GetPac)
	references := each(s.GetByK(), (*concordv1.StabilityOfK).GetReferencePac)
	place := f.Axes(plot, axisOfK(ks), axisFromZero("Share of ambiguous pairs (PAC)", append(slices.Concat(references...), values...)))
	for i, k := range ks {
		for n, pac := range references[i] {
			f.Dot(place(float64(k)+float64(n%5-2)/25, pac), 2, figure.Blend(figure.Faint, figure.Grey, 0.5))
		}
	}
	f.overK(place, ks, values, s.GetK())
	f.Caption = "PAC is the share of pairs that are only sometimes together; lower is more stable."
	if len(references[0]) > 0 {
		f.Caption += " Grey dots are references without clusters: a real k lies well under them."
	}
	return f
}

func distributions(s *concordv1.StabilitySummary) *Figure {
	f, plot := newChart("cdf", "Distribution of the consensus for each k")
	place := f.Axes(plot, figure.Axis{Label: "Consensus", High: 1}, figure.Axis{Label: "Share of pairs at or under it", High: 1})
	var names []string
	for i, ofK := range s.GetByK() {
		var points []point
		for step, share := range ofK.GetCdf() {
			points = append(points, place(float64(step)/float64(len(ofK.GetCdf())-1), share))
		}
		width := 1.3
		if ofK.GetK() == s.GetK() {
			width = 3.2
		}
		f.Line(width, figure.Color(i), points...)
		names = append(names, fmt.Sprint("k = ", ofK.GetK()))
	}
	f.Height = f.legend(plot.X, f.Height+8, plot.Width, names, figure.Color)
	f.Caption = "The consensus CDF. For a stable k it is flat in the middle: pairs are always or never together."
	return f
}

func deltaArea(s *concordv1.StabilitySummary) *Figure {
	f, plot := newChart("delta_area", "Gain in the area under the CDF")
	ks, values := each(s.GetByK(), (*concordv1.StabilityOfK).GetK), each(s.GetByK(), (*concordv1.StabilityOfK).GetDelta)
	f.overK(f.Axes(plot, axisOfK(ks), axisFromZero("Relative gain in area", values)), ks, values, s.GetK())
	f.Caption = "Delta area: what each further cluster adds to the area under the CDF. It falls off even in noise, so it cannot show that clusters exist."
	return f
}

// tracking draws each item's cluster for each k. A cluster keeps the colour of
// the one before it from which it takes the most items.
func tracking(v *concordv1.View) *Figure {
	f, plot := newChart("tracking", "Clusters of the items for each k")
	tracks := v.GetTracks()
	n, line := len(tracks[0].GetClusters()), (plot.Height+30)/float64(len(tracks))
	colours := make([][]int32, len(tracks))
	for i, track := range tracks {
		if colours[i] = track.GetClusters(); i > 0 {
			colours[i] = inherit(colours[i-1], colours[i])
		}
		if line >= textSize || i%int(textSize/line+1) == 0 {
			f.Text(at(plot.X-6, plot.Y+(float64(i)+0.5)*line), fmt.Sprint("k = ", track.GetK()), rightText)
		}
	}
	palette := paletteOf(figure.Colors, func(i int) color.RGBA { return clusterColor(int32(i + figure.Colors)) })
	plot.Height += 30
	f.Picture(plot, paint(n, len(tracks), palette, func(x, y int) uint8 { return uint8(int(colours[y][x]) % figure.Colors) }))
	f.Caption = "Tracking: the heat map's items, in its order, coloured by their cluster for each k. Items that keep changing company are unstable."
	return f
}

// inherit renames the clusters of after to those of before that they best match; the others get new names.
func inherit(before, after []int32) []int32 {
	names, next := score.Cross(after, before, nil).Match(), slices.Max(before)+1
	return each(after, func(cluster int32) int32 {
		if names[cluster] < 0 {
			names[cluster] = next
			next++
		}
		return names[cluster]
	})
}
