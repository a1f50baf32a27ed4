package figure

import (
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"
	"html"
	"image"
	"image/color"
	"image/png"
	"io"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/bidi"
)

// svgCanvas writes an element that is both a file and fit to stand in a page.
type svgCanvas struct {
	bytes.Buffer
	err error
}

func newSVG(f *Figure) canvas {
	c := &svgCanvas{}
	fmt.Fprintf(c, `<svg xmlns="http://www.w3.org/2000/svg" width="%s" height="%s" viewBox="0 0 %[1]s %[2]s" role="img" aria-label="%s"`+
		` font-family="Liberation Sans, Arial, Helvetica, sans-serif">`+"\n", short(f.Width), short(f.Height), html.EscapeString(f.Title))
	return c
}

func short(v float64) string { return strconv.FormatFloat(math.Round(v*100)/100, 'f', -1, 64) }

func placed(box Box) string {
	return `x="` + short(box.X) + `" y="` + short(box.Y) + `" width="` + short(box.Width) + `" height="` + short(box.Height) + `"`
}

func (c *svgCanvas) fill(box Box, paint color.RGBA) {
	fmt.Fprintf(c, `<rect %s fill="%s"/>`+"\n", placed(box), Hex(paint))
}

func (c *svgCanvas) region(box Box, name string) {
	fmt.Fprintf(c, `<rect %s fill="none" pointer-events="all" data-region="%s"/>`+"\n", placed(box), html.EscapeString(name))
}

func (c *svgCanvas) line(points []Point, width float64, paint color.RGBA) {
	fmt.Fprintf(c, `<polyline fill="none" stroke="%s" stroke-width="%s" points="%s"/>`+"\n", Hex(paint), short(width), listed(points))
}

func (c *svgCanvas) polygon(points []Point, paint color.RGBA) {
	fmt.Fprintf(c, `<polygon fill="%s" points="%s"/>`+"\n", Hex(paint), listed(points))
}

func listed(points []Point) string {
	pairs := make([]string, len(points))
	for i, p := range points {
		pairs[i] = short(p.X) + "," + short(p.Y)
	}
	return strings.Join(pairs, " ")
}

func (c *svgCanvas) dot(at Point, radius float64, paint color.RGBA) {
	c.WriteString(`<circle cx="` + short(at.X) + `" cy="` + short(at.Y) + `" r="` + short(radius) + `" fill="` + Hex(paint) + "\"/>\n")
}

// text states its length where that is known, so that whichever font shows it, it takes the room that it was given.
func (c *svgCanvas) text(at Point, text string, style Style) {
	fmt.Fprintf(c, `<text x="%s" y="%s" font-size="%s" fill="%s"`, short(at.X), short(at.Y+baseline*style.Size), short(style.Size), Hex(style.Color))
	if style.Anchor > 0 {
		fmt.Fprintf(c, ` text-anchor="%s"`, [...]string{"start", "middle", "end"}[int(2*style.Anchor)])
	}
	if style.Upward {
		fmt.Fprintf(c, ` transform="rotate(-90 %s %s)"`, short(at.X), short(at.Y))
	}
	if width, exact := measure(text, style.Size); exact && utf8.RuneCountInString(text) > 2 {
		fmt.Fprintf(c, ` textLength="%s" lengthAdjust="spacingAndGlyphs"`, short(width))
	}
	c.WriteString(">")
	if style.Whole != "" && style.Whole != text {
		c.WriteString("<title>" + html.EscapeString(style.Whole) + "</title>")
	}
	if strings.ContainsFunc(text, isRightToLeft) {
		text = "\u2068" + text + "\u2069" // an isolate, which takes its direction from its first letter
	}
	c.WriteString(html.EscapeString(text) + "</text>\n")
}

func isRightToLeft(r rune) bool {
	properties, _ := bidi.LookupRune(r)
	return properties.Class() == bidi.R || properties.Class() == bidi.AL
}

func (c *svgCanvas) picture(box Box, pixels *image.Paletted) {
	fmt.Fprintf(c, `<image %s preserveAspectRatio="none" style="image-rendering:pixelated" href="data:image/png;base64,`, placed(box))
	text := base64.NewEncoder(base64.StdEncoding, c)
	encoder := png.Encoder{CompressionLevel: png.BestSpeed}
	c.err = errors.Join(c.err, encoder.Encode(text, pixels), text.Close())
	c.WriteString("\"/>\n")
}

func (c *svgCanvas) finish(to io.Writer) error {
	c.WriteString("</svg>\n")
	_, err := c.WriteTo(to)
	return errors.Join(c.err, err)
}
