package figure

import (
	"bytes"
	"image"
	"image/color"
	"image/png"
	"io"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode"

	"codeberg.org/go-fonts/liberation/liberationsansregular"
	"codeberg.org/go-pdf/fpdf"
	"golang.org/x/image/draw"
)

// pdfCanvas draws one page, with a point for each unit and the font embedded.
type pdfCanvas struct {
	page     *fpdf.Fpdf
	pictures int
}

func newPDF(f *Figure) canvas {
	page := fpdf.NewCustom(&fpdf.InitType{UnitStr: "pt", Size: fpdf.SizeType{Wd: f.Width, Ht: f.Height}})
	page.SetCatalogSort(true) // with the fixed dates, the same figure gives the same bytes
	page.SetCreationDate(time.Unix(0, 0).UTC())
	page.SetModificationDate(time.Unix(0, 0).UTC())
	page.AddUTF8FontFromBytes("sans", "", bytes.Clone(liberationsansregular.TTF))
	page.AddPage()
	return &pdfCanvas{page: page}
}

func channels(paint color.RGBA) (r, g, b int) { return int(paint.R), int(paint.G), int(paint.B) }

func (c *pdfCanvas) fill(box Box, paint color.RGBA) {
	c.page.SetFillColor(channels(paint))
	c.page.Rect(box.X, box.Y, box.Width, box.Height, "F")
}

func (c *pdfCanvas) line(points []Point, width float64, paint color.RGBA) {
	c.page.SetDrawColor(channels(paint))
	c.page.SetLineWidth(width)
	c.trace(points)
	c.page.DrawPath("D")
}

func (c *pdfCanvas) polygon(points []Point, paint color.RGBA) {
	c.page.SetFillColor(channels(paint))
	c.trace(points)
	c.page.DrawPath("F")
}

func (c *pdfCanvas) trace(points []Point) {
	c.page.MoveTo(points[0].X, points[0].Y)
	for _, p := range points[1:] {
		c.page.LineTo(p.X, p.Y)
	}
}

func (c *pdfCanvas) dot(at Point, radius float64, paint color.RGBA) {
	c.page.SetFillColor(channels(paint))
	c.page.Circle(at.X, at.Y, radius, "F")
}

func (c *pdfCanvas) text(at Point, text string, style Style) {
	text = strings.Map(func(r rune) rune {
		if r > math.MaxUint16 { // beyond what fpdf encodes
			return unicode.ReplacementChar
		}
		return r
	}, text)
	c.page.SetFont("sans", "", style.Size)
	c.page.SetTextColor(channels(style.Color))
	c.page.TransformBegin()
	if style.Upward {
		c.page.TransformRotate(90, at.X, at.Y)
	}
	c.page.Text(at.X-style.Anchor*TextWidth(text, style.Size), at.Y+baseline*style.Size, text)
	c.page.TransformEnd()
}

func (c *pdfCanvas) picture(box Box, pixels *image.Paletted) {
	const sharp = 800 // viewers blur an image with fewer pixels along a side
	size := pixels.Bounds().Size()
	large := image.NewRGBA(image.Rect(0, 0, size.X*(sharp/size.X+1), size.Y*(sharp/size.Y+1)))
	draw.NearestNeighbor.Scale(large, large.Bounds(), pixels, pixels.Bounds(), draw.Src, nil)
	var encoded bytes.Buffer
	c.page.SetError(png.Encode(&encoded, large))
	c.pictures++
	name, options := strconv.Itoa(c.pictures), fpdf.ImageOptions{ImageType: "png"}
	c.page.RegisterImageOptionsReader(name, options, &encoded)
	c.page.ImageOptions(name, box.X, box.Y, box.Width, box.Height, false, options, 0, "")
}

func (c *pdfCanvas) finish(to io.Writer) error { return c.page.Output(to) }
