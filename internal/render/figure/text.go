package figure

import (
	"sync"

	"codeberg.org/go-fonts/liberation/liberationsansregular"
	"golang.org/x/image/font"
	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/math/fixed"
)

// sans has the widths of Arial and Helvetica, which show an SVG where it is not installed.
var sans = sync.OnceValue(func() *sfnt.Font {
	parsed, err := sfnt.Parse(liberationsansregular.TTF)
	if err != nil {
		panic(err) // it is compiled in
	}
	return parsed
})

// TextWidth returns the width of a line. A character that the font lacks counts as a square.
func TextWidth(text string, size float64) float64 {
	const em = 1000
	var buffer sfnt.Buffer
	var width fixed.Int26_6
	for _, r := range text {
		advance := fixed.I(em)
		if glyph, err := sans().GlyphIndex(&buffer, r); err == nil && glyph != 0 {
			if known, err := sans().GlyphAdvance(&buffer, glyph, fixed.I(em), font.HintingNone); err == nil {
				advance = known
			}
		}
		width += advance
	}
	return float64(width.Round()) * size / em
}

// Shorten cuts a line to fit a width, and marks the cut.
func Shorten(text string, size, width float64) string {
	used, fits := 0.0, 0
	for i, r := range text {
		if used+size <= width {
			fits = i
		}
		if used += TextWidth(string(r), size); used > width {
			return text[:fits] + "…"
		}
	}
	return text
}
