package figure

import (
	"encoding/hex"
	"image/color"
	"math"
)

// The colours of text, rules and the page.
var (
	Ink   = rgb(0x222831)
	Grey  = rgb(0x6b7280)
	Faint = rgb(0xe3e6ea)
	White = rgb(0xffffff)
	// None is for items without a cluster.
	None = rgb(0xb4b8be)
)

// distinct starts with the palette of Okabe and Ito and with colours from Paul Tol's, which stay
// apart under the common kinds of colour blindness. It has no grey, which means "none".
var distinct = [...]uint32{
	0x0072b2, 0xe69f00, 0x009e73, 0xcc79a7, 0x56b4e9, 0xd55e00, 0xe3d025, 0x332288, 0x999933, 0x882255, 0x7a4a1d, 0x44aa99,
	0xee3377, 0x8e6fd8, 0x117733, 0xffa98a, 0x9bd04f, 0xb01f1f, 0x0b4f5e, 0xc13fd0, 0xc9a66b, 0x3d5afe, 0x5fdcd0, 0x5c5c0a,
	0xf5a3e0, 0x6a1b9a, 0x35c048, 0xa9b4ff, 0xff5a47, 0x5a7f99,
}

// Colors is the number of colours after which Color repeats.
const Colors = len(distinct)

// Color returns the colour of category i, from 0.
func Color(i int) color.RGBA { return rgb(distinct[i%Colors]) }

// Tint returns the i-th of an endless row of hues, each a golden angle from the last, at a
// lightness from 0 to 1. It converts from Oklab (Ottosson 2020).
func Tint(i int, lightness float64) color.RGBA {
	const chroma, goldenAngle = 0.125, 2 * math.Pi / (math.Phi * math.Phi)
	sin, cos := math.Sincos(5.2 + float64(i)*goldenAngle)
	a, b := chroma*cos, chroma*sin
	cube := func(v float64) float64 { return v * v * v }
	l := cube(lightness + 0.3963377774*a + 0.2158037573*b)
	m := cube(lightness - 0.1055613458*a - 0.0638541728*b)
	s := cube(lightness - 0.0894841775*a - 1.2914855480*b)
	channel := func(linear float64) uint8 { return uint8(255*math.Pow(max(0, min(linear, 1)), 1/2.2) + 0.5) }
	return color.RGBA{
		channel(4.0767416621*l - 3.3077115913*m + 0.2309699292*s),
		channel(-1.2684380046*l + 2.6097574011*m - 0.3413193965*s),
		channel(-0.0041960863*l - 0.7034186147*m + 1.7076147010*s),
		0xff,
	}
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
