package figure

import (
	"encoding/hex"
	"image/color"
)

// The colours of text, rules and the page.
var (
	Ink   = rgb(0x222831)
	Grey  = rgb(0x6b7280)
	Faint = rgb(0xe3e6ea)
	White = rgb(0xffffff)
)

// distinct is the palette of Okabe and Ito, and then colours from Paul Tol's;
// both stay apart under the common kinds of colour blindness.
var distinct = [...]uint32{0x0072b2, 0xe69f00, 0x009e73, 0xcc79a7, 0x56b4e9, 0xd55e00, 0xf0e442, 0x332288, 0x999933, 0x882255, 0x555555, 0x44aa99}

// Colors is the number of colours after which Color repeats.
const Colors = len(distinct)

// Color returns the colour of category i, from 0.
func Color(i int) color.RGBA { return rgb(distinct[i%Colors]) }

// Muted is Color in Paul Tol's muted palette, for a second kind of category in one figure.
func Muted(i int) color.RGBA {
	return rgb([Colors]uint32{0x332288, 0xddcc77, 0xcc6677, 0x88ccee, 0x117733, 0xaa4499, 0x44aa99, 0x999933, 0x882255, 0x6699cc, 0x661100, 0xaaaaaa}[i%Colors])
}

func rgb(v uint32) color.RGBA { return color.RGBA{uint8(v >> 16), uint8(v >> 8), uint8(v), 0xff} }

// Blend returns the colour a share of the way from a to b.
func Blend(a, b color.RGBA, share float64) color.RGBA {
	mix := func(x, y uint8) uint8 { return uint8(float64(x) + (float64(y)-float64(x))*share + 0.5) }
	return color.RGBA{mix(a.R, b.R), mix(a.G, b.G), mix(a.B, b.B), 0xff}
}

// Ramp returns the colour of a value from 0 to 1: from white through blue to nearly black.
func Ramp(value float64) color.RGBA {
	if value < 0.5 {
		return Blend(White, rgb(0x4f9bd0), 2*value)
	}
	return Blend(rgb(0x4f9bd0), rgb(0x08285a), 2*value-1)
}

// On returns the colour of text on a background.
func On(background color.RGBA) color.RGBA {
	if 3*int(background.R)+6*int(background.G)+int(background.B) > 1400 {
		return Ink
	}
	return White
}

// Hex returns a colour as CSS writes it.
func Hex(paint color.RGBA) string { return "#" + hex.EncodeToString([]byte{paint.R, paint.G, paint.B}) }
