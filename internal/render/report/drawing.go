package report

import (
	"image"
	"image/color"

	"github.com/concord/concord/internal/render/figure"
)

type (
	box   = figure.Box
	point = figure.Point
)

const textSize = 11

// The widths of figures. A narrow one can still be read when it shrinks to fit a phone.
const narrow, wide = 420, 900

// The styles of small text, by the side of it that lies at the point given.
var (
	leftText   = figure.Style{Size: textSize, Color: figure.Ink}
	middleText = figure.Style{Size: textSize, Color: figure.Ink, Anchor: 0.5}
	rightText  = figure.Style{Size: textSize, Color: figure.Ink, Anchor: 1}
)

func at(x, y float64) point { return point{X: x, Y: y} }

func area(x, y, width, height float64) box { return box{X: x, Y: y, Width: width, Height: height} }

func newFigure(name, title string, width, height float64) *Figure {
	return &Figure{Figure: &figure.Figure{Title: title, Width: width, Height: height}, Name: name}
}

// name sets a user's text, which may have been shortened from whole.
func (f *Figure) name(p point, text, whole string, style figure.Style) {
	style.Whole = whole
	f.Text(p, text, style)
}

// paint returns an image whose pixel x, y has the colour that index picks.
func paint(width, height int, palette color.Palette, index func(x, y int) uint8) *image.Paletted {
	pixels := image.NewPaletted(image.Rect(0, 0, width, height), palette)
	for y := range height {
		for x := range width {
			pixels.Pix[y*pixels.Stride+x] = index(x, y)
		}
	}
	return pixels
}

func paletteOf(n int, shade func(i int) color.RGBA) color.Palette {
	palette := make(color.Palette, n)
	for i := range palette {
		palette[i] = shade(i)
	}
	return palette
}

// labelled paints a box, with a text in it if there is room.
func (f *Figure) labelled(b box, fill color.RGBA, text string) {
	f.Fill(b, fill)
	if figure.TextWidth(text, textSize)+2 <= b.Width {
		f.Text(at(b.X+b.Width/2, b.Y+b.Height/2), text, figure.Style{Size: textSize, Color: figure.On(fill), Anchor: 0.5})
	}
}

// legend lists names with their colours in lines from x, y, and returns the y of the next line.
func (f *Figure) legend(x, y, width float64, names []string, shade func(i int) color.RGBA) float64 {
	const line, key = 16, 13
	next := x
	for i, name := range figure.ShortenAll(names, textSize, width-key) {
		size := key + figure.TextWidth(name, textSize)
		if next > x && next+size > x+width {
			next, y = x, y+line
		}
		f.Fill(area(next, y-5, 10, 10), shade(i))
		f.name(at(next+key, y), name, names[i], leftText)
		next += size + 12
	}
	return y + line
}

// scale draws a ramp of colours between the texts of its ends.
func (f *Figure) scale(x, y float64, low, high string, shade func(share float64) color.RGBA) {
	const steps, width = 64, 110
	f.Text(at(x, y), low, leftText)
	x += figure.TextWidth(low, textSize) + 6
	f.Fill(area(x-0.5, y-5.5, width+1, 11), figure.Faint)
	palette := paletteOf(steps, func(i int) color.RGBA { return shade(float64(i) / (steps - 1)) })
	f.Picture(area(x, y-5, width, 10), paint(steps, 1, palette, func(x, _ int) uint8 { return uint8(x) }))
	f.Text(at(x+width+6, y), high, leftText)
}
