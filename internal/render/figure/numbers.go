package figure

import (
	"math"
	"slices"
	"strconv"
	"strings"
)

// Distinct writes numbers to three significant digits, or to as many more as tell them apart. Digits
// that are worth under 1/500 of their range are not added. One that is not finite gives "".
func Distinct(values []float64) []string {
	const minDigits, maxDigits = 3, 15
	finite := slices.DeleteFunc(slices.Clone(values), func(v float64) bool { return !(math.Abs(v) <= math.MaxFloat64) })
	slices.Sort(finite)
	finite = slices.Compact(finite)
	digits := minDigits
	for ; digits < maxDigits && len(finite) > 1; digits++ {
		low, high := finite[0], finite[len(finite)-1]
		unit := max(-low, high) * math.Pow10(1-digits) // of the last digit, at most
		texts := make([]string, len(finite))
		for i, v := range finite {
			texts[i] = significant(v, digits)
		}
		apart := len(slices.Compact(texts)) == len(finite)
		if span := high - low; apart && unit <= span || unit <= span/500 {
			break
		}
	}
	texts := make([]string, len(values))
	for i, v := range values {
		if math.Abs(v) <= math.MaxFloat64 {
			texts[i] = significant(v, digits)
		}
	}
	return texts
}

// significant keeps so many digits, and all of those before the point.
func significant(v float64, digits int) string {
	if v == 0 {
		return "0"
	}
	text := strconv.FormatFloat(v, 'e', digits-1, 64)
	exponent, _ := strconv.Atoi(text[strings.IndexByte(text, 'e')+1:])
	if exponent < -4 || exponent > 11 {
		return text
	}
	return strconv.FormatFloat(v, 'f', max(0, digits-1-exponent), 64)
}
