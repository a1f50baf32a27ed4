// Package figure draws a figure once and writes it as SVG, PDF or PNG.
package figure

import (
	"image"
	"image/color"
	"io"
	"slices"
	"strings"

	"github.com/concord/concord/internal/core/fault"
)

// Figure is shapes on white, in the order drawn. Its unit is a CSS pixel, and y runs down.
type Figure struct {
	Title         string // for those who cannot see it
	Width, Height float64
	shapes        []func(canvas)
}

// Point is a place in a figure.
type Point struct{ X, Y float64 }

// Box is a rectangle with its top left corner at X, Y.
type Box struct{ X, Y, Width, Height float64 }

// Style says how text is set. Its middle height lies at the point given.
type Style struct {
	Size   float64
	Color  color.RGBA
	Anchor float64 // the share of the text that comes before the point: 0, 0.5 or 1
	Upward bool
	Whole  string // what a shortened text stands for, which an SVG shows on pointing
}

// baseline is how far under its middle a line of text stands, as a share of its size.
const baseline = 0.35

// canvas is one format.
type canvas interface {
	fill(box Box, paint color.RGBA)
	line(points []Point, width float64, paint color.RGBA)
	polygon(points []Point, paint color.RGBA)
	dot(at Point, radius float64, paint color.RGBA)
	text(at Point, text string, style Style)
	picture(box Box, pixels *image.Paletted)
	finish(to io.Writer) error
}

// Fill paints a rectangle.
func (f *Figure) Fill(box Box, paint color.RGBA) {
	f.shapes = append(f.shapes, func(c canvas) { c.fill(box, paint) })
}

// Line joins points.
func (f *Figure) Line(width float64, paint color.RGBA, points ...Point) {
	if len(points) > 1 {
		f.shapes = append(f.shapes, func(c canvas) { c.line(points, width, paint) })
	}
}

// Polygon paints the area within points.
func (f *Figure) Polygon(paint color.RGBA, points ...Point) {
	f.shapes = append(f.shapes, func(c canvas) { c.polygon(points, paint) })
}

// Region names a box for the script of a page. Only an SVG has it, and nothing shows.
func (f *Figure) Region(box Box, name string) {
	f.shapes = append(f.shapes, func(c canvas) {
		if svg, ok := c.(*svgCanvas); ok {
			svg.region(box, name)
		}
	})
}

// Dot paints a disc.
func (f *Figure) Dot(at Point, radius float64, paint color.RGBA) {
	f.shapes = append(f.shapes, func(c canvas) { c.dot(at, radius, paint) })
}

// Text sets one line, in which characters that cannot be shown become spaces.
func (f *Figure) Text(at Point, text string, style Style) {
	text, style.Whole = OneLine(text), OneLine(style.Whole)
	f.shapes = append(f.shapes, func(c canvas) { c.text(at, text, style) })
}

// Picture stretches pixels over a box, without smoothing them.
func (f *Figure) Picture(box Box, pixels *image.Paletted) {
	f.shapes = append(f.shapes, func(c canvas) { c.picture(box, pixels) })
}

// Formats lists the formats that Write takes.
var Formats = []string{"svg", "pdf", "png"}

// CheckFormat refuses a format that Write does not take.
func CheckFormat(format string) error {
	if !slices.Contains(Formats, format) {
		return fault.Invalidf("a figure's format must be one of %s, not %q", strings.Join(Formats, ", "), format)
	}
	return nil
}

// Write writes the figure in one of Formats.
func (f *Figure) Write(to io.Writer, format string) error {
	if err := CheckFormat(format); err != nil {
		return err
	}
	c := map[string]func(*Figure) canvas{"svg": newSVG, "pdf": newPDF, "png": newPNG}[format](f)
	c.fill(Box{0, 0, f.Width, f.Height}, White)
	for _, draw := range f.shapes {
		draw(c)
	}
	return c.finish(to)
}
