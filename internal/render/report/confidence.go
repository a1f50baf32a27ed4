package report

import (
	"slices"

	"github.com/concord/concord/internal/render/figure"
)

// Certainty draws how many items have each confidence.
func (l *level) Certainty() *Figure {
	counts := l.GetConfidenceCounts()
	if len(counts) == 0 || l.GetK() < 2 {
		return nil
	}
	f := newFigure("confidence", "Confidence of the items", narrow, 230)
	total, bins := float64(l.Labelled())/100, float64(len(counts))
	place := f.Axes(area(50, 8, narrow-60, 180), figure.Axis{Label: "Confidence", High: 1}, figure.Axis{Label: "% of the items", High: float64(slices.Max(counts)) / total})
	for i, n := range counts {
		top, bottom := place(float64(i)/bins, float64(n)/total), place(float64(i+1)/bins, 0)
		if height := max(bottom.Y-top.Y, 1); n > 0 {
			f.Fill(area(top.X+1, bottom.Y-height, bottom.X-top.X-2, height), figure.Color(0))
		}
	}
	f.Caption = "An item's confidence is how firmly the runs hold it in its cluster. It can be high even where there are no real clusters."
	return f
}
