package figure

import (
	"errors"
	"image"
	"image/color"
	"image/png"
	"io"
	"math"

	"git.sr.ht/~sbinet/gg"
	"golang.org/x/image/draw"
	"golang.org/x/image/font/opentype"
)

// pngCanvas draws with three pixels for each unit, which is about 300 to the inch.
type pngCanvas struct {
	pixels *image.RGBA
	pen    *gg.Context
	scale  float64
	err    error
}

func newPNG(f *Figure) canvas {
	const mostPixels = 32 << 20
	scale := min(3, math.Sqrt(mostPixels/(f.Width*f.Height)))
	pixels := image.NewRGBA(image.Rect(0, 0, int(f.Width*scale), int(f.Height*scale)))
	return &pngCanvas{pixels: pixels, pen: gg.NewContextForRGBA(pixels), scale: scale}
}

func (c *pngCanvas) bounds(box Box) image.Rectangle {
	at := func(v float64) int { return int(math.Round(v * c.scale)) }
	return image.Rect(at(box.X), at(box.Y), at(box.X+box.Width), at(box.Y+box.Height))
}

func (c *pngCanvas) fill(box Box, paint color.RGBA) {
	draw.Draw(c.pixels, c.bounds(box), image.NewUniform(paint), image.Point{}, draw.Src)
}

func (c *pngCanvas) line(points []Point, width float64, paint color.RGBA) {
	c.trace(points, paint)
	c.pen.SetLineWidth(width * c.scale)
	c.pen.Stroke()
}

func (c *pngCanvas) polygon(points []Point, paint color.RGBA) {
	c.trace(points, paint)
	c.pen.Fill()
}

func (c *pngCanvas) trace(points []Point, paint color.RGBA) {
	for _, p := range points {
		c.pen.LineTo(p.X*c.scale, p.Y*c.scale)
	}
	c.pen.SetColor(paint)
}

func (c *pngCanvas) dot(at Point, radius float64, paint color.RGBA) {
	c.pen.DrawCircle(at.X*c.scale, at.Y*c.scale, radius*c.scale)
	c.pen.SetColor(paint)
	c.pen.Fill()
}

func (c *pngCanvas) text(at Point, text string, style Style) {
	face, err := opentype.NewFace(sans(), &opentype.FaceOptions{Size: style.Size * c.scale, DPI: 72})
	if err != nil {
		c.err = err
		return
	}
	c.pen.Push()
	defer c.pen.Pop()
	if style.Upward {
		c.pen.RotateAbout(-math.Pi/2, at.X*c.scale, at.Y*c.scale)
	}
	c.pen.SetFontFace(face)
	c.pen.SetColor(style.Color)
	c.pen.DrawString(text, math.Round((at.X-style.Anchor*TextWidth(text, style.Size))*c.scale), math.Round((at.Y+baseline*style.Size)*c.scale))
}

func (c *pngCanvas) picture(box Box, pixels *image.Paletted) {
	draw.NearestNeighbor.Scale(c.pixels, c.bounds(box), pixels, pixels.Bounds(), draw.Src, nil)
}

func (c *pngCanvas) finish(to io.Writer) error { return errors.Join(c.err, png.Encode(to, c.pixels)) }
