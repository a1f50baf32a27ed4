package report

import (
	"fmt"
	"image/color"
	"math"
	"strconv"

	"github.com/concord/concord/internal/render/figure"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

// profiles draws each cluster's mean of the features that tell the clusters apart.
func profiles(v *concordv1.View) *Figure {
	const line, extreme = 20, 2
	k, features := len(v.GetClusters()), v.GetProfiles()
	if len(features) == 0 || k < 2 {
		return nil
	}
	left := 40.0
	for _, profile := range features {
		left = max(left, min(figure.TextWidth(profile.GetName(), textSize)+10, 200))
	}
	width := min(90, 880/float64(k))
	bottom := line*float64(len(features)+1) + 4
	f := newFigure("profiles", "Profiles of the clusters", left+max(width*float64(k), 330)+4, bottom+28)
	for c := range int32(k) {
		f.labelled(area(left+float64(c)*width, 2, width-1, line-3), clusterColor(c+1), fmt.Sprint(c+1))
	}
	for j, profile := range features {
		y := line*float64(j+1) + 4
		f.Text(at(left-6, y+line/2), figure.Shorten(profile.GetName(), textSize, left-8), rightText)
		for c, mean := range profile.GetMeans() {
			text := ""
			if width >= 40 && math.Abs(mean) <= math.MaxFloat64 {
				text = rounded(mean)
			}
			f.labelled(area(left+float64(c)*width, y, width-1, line-1), diverging(0.5+float64(profile.GetScores()[c])/(2*extreme)), text)
		}
	}
	f.scale(left, bottom+16, "−2", "+2 standard deviations", diverging)
	f.Caption = "Each cluster's mean of the features that stand out most, coloured by its distance from the mean of all items."
	if v.GetProfiled() < v.GetItems()-v.GetUnlabelled() {
		f.Caption += fmt.Sprintf(" Measured on a sample of %s items.", count(v.GetProfiled()))
	}
	return f
}

// rounded keeps three digits, or all of those before the point.
func rounded(v float64) string {
	if size := math.Abs(v); size >= 100 && size < 1e12 {
		return strconv.FormatFloat(v, 'f', 0, 64)
	}
	return strconv.FormatFloat(v, 'g', 3, 64)
}

// diverging runs from blue at 0 through white to vermilion at 1.
func diverging(share float64) color.RGBA {
	if share < 0.5 {
		return figure.Blend(figure.White, figure.Color(0), min(1-2*share, 1))
	}
	return figure.Blend(figure.White, figure.Color(5), min(2*share-1, 1))
}

// annotation draws how each cluster divides among the values of annotation i.
func annotation(v *concordv1.View, i int) *Figure {
	const left, width = 30, 310
	a, k := v.GetAnnotations()[i], len(v.GetClusters())
	levels, line := len(a.GetLevels()), max(13, min(22, 200/float64(k)))
	f := newFigure(fmt.Sprint("annotation_", i+1), a.GetName()+" by cluster", left+width+4, 0)
	f.Text(at(2, 9), figure.Shorten(a.GetName(), 13, width-110), figure.Style{Size: 13, Color: figure.Ink})
	f.Text(at(left+width, 9), fmt.Sprintf("ARI %.2f, NMI %.2f", math.Round(100*a.GetAri())/100+0, a.GetNmi()), rightText)
	y := 24.0
	for c := range int32(k) {
		f.labelled(area(2, y, left-6, line-2), clusterColor(c+1), fmt.Sprint(c+1))
		counts, total, x := a.GetCounts()[int(c)*levels:][:levels], 0.0, float64(left)
		for _, n := range counts {
			total += float64(n)
		}
		for level, n := range counts {
			if n > 0 {
				f.labelled(area(x, y, width*float64(n)/total, line-2), levelColor(a, level), count(n))
				x += width * float64(n) / total
			}
		}
		y += line
	}
	f.Height = f.legend(left, y+10, width, a.GetLevels(), func(level int) color.RGBA { return levelColor(a, level) })
	if a.GetScored() < v.GetItems()-v.GetUnlabelled() {
		f.Caption = fmt.Sprintf("Counted on %s items.", count(a.GetScored()))
	}
	return f
}
