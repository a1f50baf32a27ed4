package report

import (
	"fmt"
	"image/color"
	"math"
	"slices"

	"github.com/concord/concord/internal/render/figure"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

// byCluster returns the profiles in the order of the clusters in which they are highest.
func (l *level) byCluster() []*concordv1.FeatureProfile {
	if l.GetK() < 2 {
		return nil
	}
	peak := func(p *concordv1.FeatureProfile) int { return slices.Index(p.GetScores(), slices.Max(p.GetScores())) }
	if clusters := l.GetHeatMap().GetItems().GetClusters(); len(clusters) > 0 { // as the heat map has them
		byNumber := peak
		peak = func(p *concordv1.FeatureProfile) int { return slices.Index(clusters, l.Rows[byNumber(p)].GetNumber()) }
	}
	return slices.SortedStableFunc(slices.Values(l.GetProfiles()), func(a, b *concordv1.FeatureProfile) int { return peak(a) - peak(b) })
}

// featureNames writes the features' names in lines from y down, and returns where the cells beside them may start.
func (f *Figure) featureNames(features []*concordv1.FeatureProfile, y, line, widest float64) (left float64) {
	names := figure.ShortenAll(each(features, (*concordv1.FeatureProfile).GetName), textSize, widest)
	left = 46
	for _, name := range names {
		left = max(left, figure.TextWidth(name, textSize)+10)
	}
	for j, name := range names {
		f.name(at(left-6, y+(float64(j)+0.5)*line), name, features[j].GetName(), rightText)
	}
	return left
}

// Markers draws the features that mark the clusters, for each of the heat map's items.
func (l *level) Markers(width float64) *Figure {
	const top, steps = 20, 63
	features := l.byCluster()
	if len(features) == 0 || len(features[0].GetBar()) == 0 {
		return nil
	}
	line, clusters := max(13, min(22, 300/float64(len(features)))), l.GetHeatMap().GetItems().GetClusters()
	f := newFigure("markers", "Markers by item", width, top+line*float64(len(features))+26)
	left := f.featureNames(features, top, line, width/3.5)
	cells := area(left, top, width-left-2, line*float64(len(features)))
	f.Text(at(left-6, 9), "cluster", rightText)
	l.clusterBar(f, area(left, 2, cells.Width, 15))
	palette := append(paletteOf(steps, func(i int) color.RGBA { return diverging(float64(i) / (steps - 1)) }), figure.None)
	gaps := false
	f.Picture(cells, paint(len(clusters), len(features), palette, func(x, y int) uint8 {
		score := float64(features[y].GetBar()[x])
		if math.IsNaN(score) {
			gaps = true
			return steps
		}
		return uint8(math.Round((steps - 1) * max(0, min(0.5+score/(2*extreme), 1))))
	}))
	for lo := range stretches(clusters) {
		if x := left + cells.Width*float64(lo)/float64(len(clusters)); lo > 0 {
			f.Line(0.6, figure.Ink, at(x, top), at(x, top+cells.Height))
		}
	}
	f.Region(area(left, 2, cells.Width, top+cells.Height-2), "columns")
	f.scale(left, f.Height-11, "−2", "+2 standard deviations", diverging)
	f.Caption = "The features that are highest in each cluster. Each column is an item, in the order of the consensus heat map." + l.sampleNote()
	if gaps {
		f.Caption += " Grey is a missing value."
	}
	return f
}

// MeansCaption says what the means are.
func (l *level) MeansCaption() string {
	caption := "Each cluster's mean of the markers, coloured by its distance from the mean of all items."
	if l.report.View.GetNormalised() {
		caption += " The values are those after normalisation; markers.csv has the result's means in the file's own units."
	}
	if l.GetWeighted() {
		caption += " Items count by their weights."
	}
	if l.GetProfiled() < l.Labelled() {
		caption += fmt.Sprintf(" Measured on a sample of %s items.", count(l.GetProfiled()))
	}
	return caption
}

// meansTable is the means of some of the clusters.
type meansTable struct {
	Clusters []clusterRow
	Rows     []meansRow
}

type meansRow struct {
	Name  string
	Cells []meansCell
}

type meansCell struct {
	Text  string
	Shade int // from -4 to 4
}

// Means divides the clusters among tables that fit on paper.
func (l *level) Means() []meansTable {
	const perTable = 10
	var tables []meansTable
	features := l.byCluster()
	for first := 0; first < len(l.Rows) && len(features) > 0; first += perTable {
		t := meansTable{Clusters: l.Rows[first:min(len(l.Rows), first+perTable)]}
		for _, profile := range features {
			row, texts := meansRow{Name: profile.GetName()}, figure.Distinct(profile.GetMeans())
			for place := first; place < first+len(t.Clusters); place++ {
				shade := math.Round(4 * max(-1, min(float64(profile.GetScores()[place])/extreme, 1)))
				row.Cells = append(row.Cells, meansCell{texts[place], int(shade)})
			}
			t.Rows = append(t.Rows, row)
		}
		tables = append(tables, t)
	}
	return tables
}

// profiles draws the means as a figure.
func (l *level) profiles() *Figure {
	const line, top = 20, 24
	features := l.byCluster()
	if len(features) == 0 {
		return nil
	}
	f := newFigure("profiles", "Profiles of the clusters", 0, top+line*float64(len(features))+28)
	left, width := f.featureNames(features, top, line, 240), 44.0
	texts := each(features, func(p *concordv1.FeatureProfile) []string { return figure.Distinct(p.GetMeans()) })
	for _, text := range slices.Concat(texts...) {
		width = max(width, figure.TextWidth(text, textSize)+8)
	}
	f.Width = left + max(width*float64(len(l.Rows)), 270) + 4
	for place, row := range l.Rows {
		x := left + float64(place)*width
		f.labelled(area(x, 2, width-1, line-3), l.colour(row.GetNumber()), fmt.Sprint(row.GetNumber()))
		for j, profile := range features {
			f.labelled(area(x, top+line*float64(j), width-1, line-1), scoreColour(profile.GetScores()[place]), texts[j][place])
		}
	}
	f.scale(left, f.Height-12, "−2", "+2 standard deviations", diverging)
	return f
}
