package report

import (
	"fmt"
	"slices"

	"github.com/concord/concord/internal/render/figure"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

// Evidence draws what speaks for and against each k that was tried.
func (r *Report) Evidence() []*Figure {
	var figures []*Figure
	if s, ok := r.Summary.(*concordv1.StabilitySummary); ok && len(s.GetByK()) > 0 {
		if s.GetByK()[0].Score != nil {
			figures = append(figures, scores(s))
		}
		figures = append(figures, ambiguity(s), distributions(s), deltaArea(s))
	}
	if s, ok := r.Summary.(*concordv1.ClusterSummary); ok && len(s.GetKCandidates()) > 1 {
		figures = append(figures, support(s))
	}
	return figures
}

func newChart(name, title string) (*Figure, box) {
	return newFigure(name, title, narrow, 240), area(56, 10, narrow-66, 190)
}

// overK draws one value for each k as a line, over whatever behind draws, and rings one k if it is there.
func (f *Figure) overK(plot box, y figure.Axis, ks []int32, values []float64, ringed int32, behind func(place func(x, y float64) point)) {
	place := f.Axes(plot, axisOfK(ks), y)
	if behind != nil {
		behind(place)
	}
	points := make([]point, len(ks))
	for i, k := range ks {
		points[i] = place(float64(k), values[i])
	}
	f.Line(2, figure.Color(0), points...)
	for i, p := range points {
		if ks[i] == ringed {
			f.Dot(p, 8, figure.Color(1))
			f.Dot(p, 5.5, figure.White)
		}
		f.Dot(p, 3.5, figure.Color(0))
	}
}

func axisOfK(ks []int32) figure.Axis {
	return figure.Axis{Label: "Number of clusters, k", Low: float64(slices.Min(ks)) - 0.4, High: float64(slices.Max(ks)) + 0.4, Whole: true}
}

func axisWithZero(label string, values []float64) figure.Axis {
	return figure.Axis{Label: label, Low: min(0, 1.1*slices.Min(values)), High: max(0.05, 1.1*slices.Max(values))}
}

// support draws a bar for each of the numbers of clusters that came closest.
func support(s *concordv1.ClusterSummary) *Figure {
	f, plot := newChart("k_candidates", "Support for each k")
	ks, scores := each(s.GetKCandidates(), (*concordv1.CountCandidate).GetK), each(s.GetKCandidates(), (*concordv1.CountCandidate).GetScore)
	place := f.Axes(plot, axisOfK(ks), axisWithZero("Score", scores))
	for i, k := range ks {
		foot, head, fill := place(float64(k), 0), place(float64(k), scores[i]), figure.Color(0)
		if k == s.GetK() {
			fill = figure.Color(1)
		}
		f.Line(4, fill, foot, head)
		f.Dot(head, 5, fill)
	}
	f.Caption = "The numbers of clusters that the data bears out best. Higher is better."
	if slices.Contains(ks, s.GetK()) {
		f.Caption += " The k of this result is orange."
	} else {
		f.Caption += fmt.Sprintf(" The k of this result, %d, is not among them.", s.GetK())
	}
	return f
}

func valuesByK(s *concordv1.StabilitySummary, get func(*concordv1.StabilityOfK) float64) (ks []int32, values []float64) {
	return each(s.GetByK(), (*concordv1.StabilityOfK).GetK), each(s.GetByK(), get)
}

// howChosen says by what rule a stability job came to its k.
func howChosen(s *concordv1.StabilitySummary) string {
	ks, scores := valuesByK(s, (*concordv1.StabilityOfK).GetScore)
	switch {
	case s.GetK() == 1:
		return "k is 1 because the test found no structure. The clusters for every other k are slices of one cloud."
	case len(ks) == 1:
		return fmt.Sprintf("k = %d was the only one tried.", s.GetK())
	case s.GetByK()[0].Score == nil:
		return fmt.Sprintf("k = %d was chosen without references, as the k whose pairs are least ambiguous on average. That rule favours a high k, and need not pick the lowest PAC.", s.GetK())
	case scores[slices.Index(ks, s.GetK())] < slices.Max(scores):
		return fmt.Sprintf("k = %d was chosen over a k of higher score because the items are mostly copies, among which chance groups look stable, and it leaves little spread.", s.GetK())
	}
	return fmt.Sprintf("k = %d was chosen because it has the highest score: how much more stable the data is than references without clusters, less a penalty for very few or very many clusters.", s.GetK())
}

func scores(s *concordv1.StabilitySummary) *Figure {
	f, plot := newChart("score", "Score of each k")
	ks, values := valuesByK(s, (*concordv1.StabilityOfK).GetScore)
	f.overK(plot, axisWithZero("Score", values), ks, values, s.GetK(), nil)
	f.Caption = "The score by which k is chosen. Higher is better."
	if s.GetK() > 1 {
		f.Caption += " The chosen k is ringed."
	}
	return f
}

func ambiguity(s *concordv1.StabilitySummary) *Figure {
	f, plot := newChart("pac", "Ambiguous pairs for each k")
	ks, values := valuesByK(s, (*concordv1.StabilityOfK).GetPac)
	references := each(s.GetByK(), (*concordv1.StabilityOfK).GetReferencePac)
	f.overK(plot, axisWithZero("Ambiguous pairs (PAC)", append(slices.Concat(references...), values...)), ks, values, 0, func(place func(x, y float64) point) {
		for i, k := range ks {
			for n, pac := range references[i] {
				f.Dot(place(float64(k)+float64(n%5-2)/25, pac), 2, figure.None)
			}
		}
	})
	f.Caption = "PAC is the share of pairs that are only sometimes together. It falls with k even in noise, so k is not chosen by it."
	if len(references[0]) > 0 {
		f.Caption += " Grey dots are references without clusters: the further the line lies under them, the more stable the data is."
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
	f.Height = f.legend(plot.X, f.Height+10, plot.Width, names, figure.Color) - 6
	f.Caption = "The consensus CDF. For a stable k it is flat in the middle: pairs are always or never together."
	return f
}

func deltaArea(s *concordv1.StabilitySummary) *Figure {
	f, plot := newChart("delta_area", "Gain in the area under the CDF")
	ks, values := valuesByK(s, (*concordv1.StabilityOfK).GetDelta)
	f.overK(plot, axisWithZero("Relative gain in area", values), ks, values, 0, nil)
	f.Caption = "Delta area: what each further cluster adds to the area under the CDF. It falls off even in noise, so it cannot show that clusters exist."
	return f
}
