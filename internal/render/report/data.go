package report

import (
	"encoding/base64"
	"fmt"
	"html"
	"html/template"
	"math"
	"strings"

	"github.com/concord/concord/internal/render/figure"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

// scriptData is what the page's script reads, but for the ids. Lists have a value for each of the map's items.
type scriptData struct {
	Items       int32            `json:"items"` // of the job
	X           axisData         `json:"x"`
	Y           axisData         `json:"y"`
	Result      int              `json:"result"`
	Levels      []levelData      `json:"levels"`
	Annotations []annotationData `json:"annotations"`
	Features    []featureData    `json:"features"`
	Palette     []string         `json:"palette"`
	None        string           `json:"none"`
}

// axisSteps is the whole length of an axis.
const axisSteps = 10_000

type axisData struct {
	Label  string         `json:"label"`  // empty for a layout
	Length float64        `json:"length"` // of a layout, in its own units
	Ticks  map[string]int `json:"ticks"`
	Places []int          `json:"places"` // from 0 to axisSteps, or -1
}

type levelData struct {
	K           int32         `json:"k"`
	Unlabelled  int32         `json:"unlabelled"`
	Described   []clusterData `json:"described"`
	Clusters    []int32       `json:"clusters"`
	Confidences []byte        `json:"confidences"` // in hundredths
	Heat        []int32       `json:"heat"`        // the heat map's items
}

type clusterData struct {
	Number int32  `json:"number"`
	Size   int32  `json:"size"`
	Colour string `json:"colour"`
	Name   string `json:"name"`
	Heart  int    `json:"heart"`
}

type annotationData struct {
	Name    string   `json:"name"`
	Levels  []string `json:"levels"`
	Colours []string `json:"colours"`
	Values  []byte   `json:"values"` // from 1; 0 for none
}

type featureData struct {
	Name   string   `json:"name"`
	Ends   []string `json:"ends"`
	Shades []byte   `json:"shades"`
}

// data has no features yet. It is nil for a view whose map has no ids, which the script cannot use.
func (r *Report) data() *scriptData {
	m := r.View.GetMap()
	if len(m.GetItems().GetIds()) == 0 {
		return nil
	}
	d := &scriptData{
		Items: r.View.GetItems(), X: newAxisData(r.x, m.GetX()), Y: newAxisData(r.y, m.GetY()),
		Result: r.Result.Place(), Levels: each(r.Levels, newLevelData),
		Annotations: []annotationData{}, Features: []featureData{}, None: figure.Hex(figure.None),
	}
	for i := range figure.Colors {
		d.Palette = append(d.Palette, figure.Hex(figure.Color(i)))
	}
	for i, a := range r.View.GetAnnotations() {
		values := each(a.GetValues(), func(level int32) byte { return byte(level + 1) })
		d.Annotations = append(d.Annotations, annotationData{a.GetName(), a.GetLevels(), each(r.annotationColours(i), figure.Hex), values})
	}
	return d
}

// addFeatures takes as many as fit in so many bytes.
func (d *scriptData) addFeatures(features []*concordv1.FeatureShades, room int) {
	for _, f := range features {
		if room -= base64.StdEncoding.EncodedLen(len(f.GetShades())) + len(f.GetName()); room > 0 {
			d.Features = append(d.Features, featureData{f.GetName(), figure.Distinct([]float64{f.GetLow(), f.GetHigh()}), f.GetShades()})
		}
	}
}

func newAxisData(axis figure.Axis, values []float64) axisData {
	place := func(v float64) int {
		if math.IsNaN(v) {
			return -1
		}
		return int(math.Round(axisSteps * max(0, min(axis.Share(v), 1))))
	}
	d := axisData{Label: axis.Label, Ticks: map[string]int{}, Places: each(values, place)}
	if axis.Label == "" {
		d.Length = math.Round(1000*(axis.High-axis.Low)) / 1000
		return d
	}
	for _, tick := range axis.Ticks(6) {
		d.Ticks[figure.TickLabel(tick)] = place(tick)
	}
	return d
}

func newLevelData(l *level) levelData {
	items := l.GetMap().GetItems()
	d := levelData{K: l.GetK(), Unlabelled: l.GetUnlabelled(), Clusters: items.GetClusters(), Heat: l.GetHeatMap().GetPlaces()}
	if l.GetK() > 1 {
		d.Confidences = each(items.GetConfidences(), func(confidence float32) byte { return byte(math.RoundToEven(100 * float64(confidence))) })
	}
	for place, heart := range l.hearts() {
		row := l.Rows[place]
		d.Described = append(d.Described, clusterData{row.GetNumber(), row.GetSize(), l.Hex(row.GetNumber()), row.name(), heart})
	}
	return d
}

// ItemLines lists the map's items as plain text, one to a line, with the id after the last tab.
func (r *Report) ItemLines() template.HTML {
	items := r.View.GetMap().GetItems()
	var lines strings.Builder
	for i, id := range items.GetIds() {
		cluster, confidence := "none", ""
		if number := items.GetClusters()[i]; number > 0 {
			cluster = fmt.Sprint(number)
			if confidences := items.GetConfidences(); confidences != nil && r.View.GetK() > 1 {
				confidence = fmt.Sprintf("%.2f", confidences[i])
			}
		}
		lines.WriteString(cluster + "\t" + confidence + "\t" + html.EscapeString(figure.OneLine(id)) + "\n")
	}
	return template.HTML(lines.String()) // the template would escape more, and a search of the file would miss those ids
}
