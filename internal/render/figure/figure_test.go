package figure

import (
	"bytes"
	"encoding/xml"
	"image"
	"image/color"
	"image/png"
	"math"
	"slices"
	"strings"
	"testing"
)

const awkward = `</text><script>"é" & 漢 😀`

func written(t *testing.T, format string) []byte {
	t.Helper()
	f := &Figure{Title: awkward, Width: 200, Height: 100}
	f.Fill(Box{0, 0, 20, 20}, Color(0))
	f.Dot(Point{30, 10}, 5, Color(1))
	f.Line(4, Color(2), Point{40, 10}, Point{60, 10})
	f.Picture(Box{60, 0, 20, 20}, image.NewPaletted(image.Rect(0, 0, 2, 2), color.Palette{Color(3)}))
	f.Polygon(Color(4), Point{80, 0}, Point{100, 0}, Point{90, 20})
	f.Text(Point{100, 60}, awkward+"\x00", Style{Size: 12, Color: Ink, Anchor: 0.5, Upward: true})
	var file bytes.Buffer
	if err := f.Write(&file, format); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func TestSVGKeepsTextAsText(t *testing.T) {
	var parsed struct {
		Label string `xml:"aria-label,attr"`
		Text  string `xml:"text"`
	}
	if err := xml.Unmarshal(written(t, "svg"), &parsed); err != nil || parsed.Text != awkward+" " || parsed.Label != awkward {
		t.Errorf("got %+v, %v", parsed, err)
	}
}

func TestPNGHasEachShapeInPlace(t *testing.T) {
	pixels, err := png.Decode(bytes.NewReader(written(t, "png")))
	if err != nil {
		t.Fatal(err)
	}
	for i, want := range []color.RGBA{Color(0), Color(1), Color(2), Color(3), Color(4), White} {
		if got := color.RGBAModel.Convert(pixels.At(3*(10+20*i), 30)); got != want {
			t.Errorf("shape %d is %v, want %v", i, got, want)
		}
	}
}

func TestPDFRepeats(t *testing.T) {
	if file := written(t, "pdf"); !bytes.HasPrefix(file, []byte("%PDF-")) || !bytes.Equal(file, written(t, "pdf")) {
		t.Error("the same figure gave two files, or no PDF")
	}
}

func TestTicksAreRound(t *testing.T) {
	for axis, want := range map[Axis][]string{
		{Low: -0.05, High: 1}:          {"0", "0.2", "0.4", "0.6", "0.8", "1"},
		{Low: 2, High: 4, Whole: true}: {"2", "3", "4"},
		{Low: 7, High: 7}:              {"7"},
	} {
		var got []string
		for _, tick := range axis.Ticks(5) {
			got = append(got, TickLabel(tick))
		}
		if !slices.Equal(got, want) {
			t.Errorf("%+v has the ticks %v", axis, got)
		}
	}
}

func TestShortenedTextsFitAndStayDifferent(t *testing.T) {
	for _, texts := range [][]string{
		{"TCGA-A2-A0CM-01A-31R-A034-07", "TCGA-A2-A0CM-01A-31R-A034-08"},
		{"TCGA-A2-A0CM-01A-31R-A034-07", "TCGA-A2-A0CL-01A-31R-A034-07", "short"},
		{"a1 is the start of a long name", "a2 is the start of a long name", "short"},
		{"漢字の長い名前がここにある一", "漢字の長い名前がここにある二"},
	} {
		cuts := ShortenAll(texts, 10, 60)
		if cuts[0] == cuts[1] || slices.ContainsFunc(cuts, func(cut string) bool { return TextWidth(cut, 10) > 60 }) || len(cuts) > 2 && cuts[2] != "short" {
			t.Errorf("%q became %q", texts, cuts)
		}
	}
}

func TestNumbersKeepTheDigitsThatTellThemApart(t *testing.T) {
	for want, values := range map[string][]float64{
		"139.70 139.73 139.76": {139.7, 139.73, 139.76},
		"139.4 139.6":          {139.4, 139.6},
		"1.23 45.7 12346 0 ":   {1.2345, 45.678, 12345.6, 0, math.NaN()},
		"1.000 1.000 9.000":    {1, 1.0000001, 9},
		"2.00 2.00":            {2, 2},
		"-1.70e+308 1.70e+308": {-1.7e308, 1.7e308},
	} {
		if got := strings.Join(Distinct(values), " "); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
