package figure

import (
	"slices"
	"sort"
	"strings"
	"sync"
	"unicode"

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

// OneLine turns the characters that cannot be shown into spaces. It keeps the joiners, which some scripts spell with.
func OneLine(text string) string {
	return strings.Map(func(r rune) rune {
		if !unicode.IsGraphic(r) && !unicode.Is(unicode.Join_Control, r) {
			return ' '
		}
		return r
	}, text)
}

// TextWidth returns the width of a line, or the most that it may take if the font lacks some of its characters.
func TextWidth(text string, size float64) float64 {
	width, _ := measure(text, size)
	return width
}

// measure counts a character that the font lacks as a square. The line is then set
// at its natural width in some other font, for whose wider letters it leaves room.
func measure(text string, size float64) (width float64, exact bool) {
	const em, widerFont = 1000, 1.2
	var buffer sfnt.Buffer
	var known fixed.Int26_6
	unknown := 0.0
	for _, r := range text {
		glyph, _ := sans().GlyphIndex(&buffer, r) // 0 on an error
		advance, err := sans().GlyphAdvance(&buffer, glyph, fixed.I(em), font.HintingNone)
		if glyph == 0 || err != nil {
			unknown++
		} else {
			known += advance
		}
	}
	width = float64(known.Round()) * size / em
	if unknown == 0 {
		return width, true
	}
	return widerFont*width + unknown*size, false
}

// Shorten cuts the middle out of a line to fit a width, and marks the cut.
func Shorten(text string, size, width float64) string {
	return ShortenAll([]string{text}, size, width)[0]
}

// ShortenAll fits lines to a width, and cuts them all where most of them stay different: in the
// middle, at the end or at the start. Any that still look alike show the place where they differ.
func ShortenAll(texts []string, size, width float64) []string {
	var best []string
	for _, cut := range []func(runes []rune, keep int) string{
		func(r []rune, keep int) string { return string(r[:(keep+1)/2]) + "…" + string(r[len(r)-keep/2:]) },
		func(r []rune, keep int) string { return string(r[:keep]) + "…" },
		func(r []rune, keep int) string { return "…" + string(r[len(r)-keep:]) },
	} {
		cuts := make([]string, len(texts))
		for i, text := range texts {
			cuts[i] = fit(text, size, width, cut)
		}
		if countDistinct(cuts) > countDistinct(best) {
			best = cuts
		}
		if countDistinct(best) == countDistinct(texts) {
			return best
		}
	}
	alike := map[string][]string{}
	for i, cut := range best {
		alike[cut] = append(alike[cut], texts[i])
	}
	for i, cut := range best {
		if countDistinct(alike[cut]) > 1 {
			best[i] = fit(texts[i], size, width, cutAfter(commonPrefix(alike[cut])))
		}
	}
	return best
}

func countDistinct(texts []string) int {
	return len(slices.Compact(slices.Sorted(slices.Values(texts))))
}

// fit keeps as many characters as the width has room for.
func fit(text string, size, width float64, cut func(runes []rune, keep int) string) string {
	if TextWidth(text, size) <= width {
		return text
	}
	runes := []rune(text)
	tooMany := sort.Search(len(runes), func(keep int) bool { return TextWidth(cut(runes, keep), size) > width })
	return cut(runes, max(0, tooMany-1))
}

// cutAfter keeps what follows the first so many characters.
func cutAfter(skip int) func(runes []rune, keep int) string {
	return func(r []rune, keep int) string {
		if skip+keep >= len(r) {
			return "…" + string(r[len(r)-keep:])
		}
		return "…" + string(r[skip:skip+keep]) + "…"
	}
}

// commonPrefix counts the characters that all texts start with.
func commonPrefix(texts []string) int {
	first, last := []rune(slices.Min(texts)), []rune(slices.Max(texts))
	n := 0
	for n < len(first) && first[n] == last[n] {
		n++
	}
	return n
}
