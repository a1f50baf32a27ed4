package report

import (
	"cmp"
	"fmt"
	"image/color"
	"slices"
	"strings"

	"github.com/concord/concord/internal/render/figure"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

// AnnotationFigures draws each annotation against the clusters.
func (l *level) AnnotationFigures() []*Figure {
	var figures []*Figure
	for i := range l.GetAnnotations() {
		if l.GetK() > 1 {
			figures = append(figures, l.annotation(i))
		}
	}
	return figures
}

// annotation draws how each cluster divides among the values of annotation i.
func (l *level) annotation(i int) *Figure {
	const left, width = 30, 310
	a, colours := l.GetAnnotations()[i], l.report.annotationColours(i)
	levels, line := len(a.GetLevels()), max(14, min(22, 200/float64(len(l.Rows))))
	f := newFigure(fmt.Sprint("annotation_", i+1), a.GetName()+" by cluster", left+width+4, 0)
	titles := figure.ShortenAll(each(l.GetAnnotations(), (*concordv1.AnnotationView).GetName), 13, width-90)
	f.name(at(2, 9), titles[i], a.GetName(), figure.Style{Size: 13, Color: figure.Ink})
	f.Text(at(left+width, 9), "ARI "+twoPlaces(a.GetAri())+", NMI "+twoPlaces(a.GetNmi()), rightText)
	y := 24.0
	for place, row := range l.Rows {
		f.labelled(area(2, y, left-6, line-2), l.colour(row.GetNumber()), fmt.Sprint(row.GetNumber()))
		counts, total, x := a.GetCounts()[place*levels:][:levels], 0.0, float64(left)
		for _, n := range counts {
			total += float64(n)
		}
		for level, n := range counts {
			if n > 0 {
				f.labelled(area(x, y, width*float64(n)/total, line-2), colours[level], count(n))
				x += width * float64(n) / total
			}
		}
		y += line
	}
	f.Height = f.legend(left, y+10, width, a.GetLevels(), func(level int) color.RGBA { return colours[level] }) - 6
	if a.GetScored() < l.Labelled() {
		f.Caption = fmt.Sprintf("Counted on %s items.", count(a.GetScored()))
	}
	return f
}

// Matches lists every column that was scored against the result, best first. It is nil if the figures show them all.
func (r *Report) Matches() *table {
	if len(r.View.GetMoreAnnotations()) == 0 || r.View.GetK() < 2 {
		return nil
	}
	all := slices.Concat(r.View.GetAnnotations(), r.View.GetMoreAnnotations())
	slices.SortStableFunc(all, func(a, b *concordv1.AnnotationView) int { return cmp.Compare(b.GetAri(), a.GetAri()) })
	t := &table{Name: fmt.Sprintf("All %s columns against the result", count(len(all))), Header: []string{"Column", "ARI", "NMI"}}
	if n := r.View.GetUnscoredAnnotations(); n > 0 {
		t.Name = fmt.Sprintf("%s columns against the result; %s more were not compared", count(len(all)), count(n))
	}
	for _, a := range all {
		t.Rows = append(t.Rows, []string{a.GetName(), twoPlaces(a.GetAri()), twoPlaces(a.GetNmi())})
	}
	return t
}

// Tests lists how strongly each annotation goes with the result's clusters, or is nil.
func (r *Report) Tests() *table {
	s, ok := r.Summary.(described)
	if !ok {
		return nil
	}
	return tableOf("Does a column differ between the clusters?", s.GetAssociations(), func(a *concordv1.Association) []string {
		test := strings.NewReplacer("chi", "Chi", "kruskal-wallis", "Kruskal–Wallis").Replace(a.GetTest())
		p := optional(&a.PAdjusted)
		if a.GetPAdjusted() < 1e-16 {
			p = "under 1e-16"
		}
		return []string{a.GetAnnotation(), twoPlaces(a.GetEffect()), p, test}
	}, "Column", "Strength, 0 to 1", "Adjusted p-value", "Test")
}
