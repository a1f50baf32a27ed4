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

func (c *svgCanvas) line(points []Point, width float64, paint color.RGBA) {
	fmt.Fprintf(c, `<polyline fill="none" stroke="%s" stroke-width="%s" points="`, Hex(paint), short(width))
	for _, p := range points {
		c.WriteString(short(p.X) + "," + short(p.Y) + " ")
	}
	c.WriteString("\"/>\n")
}

func (c *svgCanvas) dot(at Point, radius float64, paint color.RGBA) {
	c.WriteString(`<circle cx="` + short(at.X) + `" cy="` + short(at.Y) + `" r="` + short(radius) + `" fill="` + Hex(paint) + "\"/>\n")
}

func (c *svgCanvas) text(at Point, text string, style Style) {
	turn := ""
	if style.Upward {
		turn = ` transform="rotate(-90 ` + short(at.X) + " " + short(at.Y) + `)"`
	}
	anchor := [...]string{"start", "middle", "end"}[int(2*style.Anchor)]
	fmt.Fprintf(c, `<text x="%s" y="%s" font-size="%s" fill="%s" text-anchor="%s"%s>%s</text>`+"\n",
		short(at.X), short(at.Y+baseline*style.Size), short(style.Size), Hex(style.Color), anchor, turn, html.EscapeString(text))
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
