package table

import (
	"encoding/binary"
	"math"
	"math/bits"
	"strconv"
	"strings"
	"unsafe"
)

var (
	powersOfTen = [...]float64{
		1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11,
		1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22,
	}
	powersOfFive = func() (powers [28]uint64) {
		powers[0] = 1
		for k := 1; k < len(powers); k++ {
			powers[k] = 5 * powers[k-1]
		}
		return powers
	}()
)

// scanNumber reads the plain decimal number at s[start:], correctly rounded, and
// returns where it ends: at start if there is none. One too large is infinite.
func scanNumber(s string, start int, point byte) (value float64, end int) {
	if start >= len(s) {
		return 0, start
	}
	first := start
	if s[start] == '-' {
		first++
	}
	mantissa, i := scanDigits(s, first, 0)
	digits, exponent := i-first, 0
	if i < len(s) && s[i] == point {
		fraction := i + 1
		mantissa, i = scanDigits(s, fraction, mantissa)
		digits, exponent = digits+i-fraction, fraction-i
	}
	if digits == 0 {
		return 0, start
	}
	if i < len(s) && s[i]|0x20 == 'e' {
		var power int
		power, i = scanExponent(s, i)
		exponent += power
	}
	switch {
	case digits > 19 && overflowed(s[first:i], digits, point):
		value = parseSlowly(s[first:i])
	case mantissa < 1<<53 && -len(powersOfTen) < exponent && exponent <= 0:
		value = float64(int64(mantissa)) / powersOfTen[-exponent] // both are exact, so this rounds once
	case mantissa < 1<<53 && 0 < exponent && exponent < len(powersOfTen):
		value = float64(int64(mantissa)) * powersOfTen[exponent]
	case mantissa != 0 && -len(powersOfFive) < exponent && exponent <= 0:
		value = divideByPowerOfTen(mantissa, -exponent)
	default:
		value = parseSlowly(s[first:i])
	}
	return withSign(value, first-start), i
}

// scanNumbers reads numbers that follow each other with only a delimiter between,
// and stops before a cell that is anything else. It returns how many it has put in
// dst, and where the last of them ends, with a line's end or a delimiter.
//
// Most have under eight digits on either side of the point. Those take no branch
// that depends on their sign or length, which come at random in real data.
func scanNumbers(dst []float64, s string, start int, delimiter, point byte) (count, end int) {
	text := unsafe.Slice(unsafe.StringData(s), len(s))
	for end = start - 1; count < len(dst) && end+shortNumberBytes < len(text); {
		cell := (*[shortNumberBytes]byte)(text[end+1:])
		minus := 0
		if cell[0] == '-' {
			minus = 1
		}
		word, digits := leadingDigits(cell[minus:])
		mantissa, n, decimals := joinDigits(word, digits), minus+digits, 0
		if cell[n] == point {
			word, decimals = leadingDigits(cell[n+1:])
			mantissa, n = mantissa*powersOfFive[decimals]<<decimals+joinDigits(word, decimals), n+1+decimals
		}
		value, after := withSign(float64(int64(mantissa))/powersOfTen[decimals], minus), cell[n]
		if n += end + 1; after != delimiter && after != '\n' || uint(digits-1) >= 7 {
			if value, n = scanNumber(s, end+1, point); n == end+1 || n == len(s) || math.Abs(value) > math.MaxFloat64 {
				break
			}
			if after = s[n]; after != delimiter && after != '\n' && (after != '\r' || !strings.HasPrefix(s[n:], "\r\n")) {
				break
			}
		}
		dst[count], end = value, n
		if count++; after != delimiter {
			break
		}
	}
	return count, end
}

// shortNumberBytes covers a sign, two words of digits, a point and what follows.
const shortNumberBytes = 19

// leadingDigits returns eight bytes less '0' each, and how many digits they start with.
func leadingDigits(text []byte) (word uint64, n int) {
	const ones = 0x0101010101010101
	word = binary.LittleEndian.Uint64(text) ^ '0'*ones
	// The top bit of a byte is set, or becomes so, unless the byte is under 10.
	return word, bits.TrailingZeros64((word|(word+0x76*ones))&(0x80*ones)) >> 3
}

// joinDigits returns the number in the first n bytes of a word, by joining neighbours three times.
func joinDigits(word uint64, n int) uint64 {
	word <<= uint(64 - 8*n)
	word = (word * (10<<8 + 1) >> 8) & 0x00ff00ff00ff00ff
	word = (word * (100<<16 + 1) >> 16) & 0x0000ffff0000ffff
	return word * (10000<<32 + 1) >> 32
}

func withSign(value float64, minus int) float64 {
	return math.Float64frombits(math.Float64bits(value) | uint64(minus)<<63)
}

// scanDigits appends the digits at s[i:] to a mantissa.
func scanDigits(s string, i int, mantissa uint64) (uint64, int) {
	for text := unsafe.Slice(unsafe.StringData(s), len(s)); i+8 <= len(s); i += 8 {
		word, n := leadingDigits(text[i:])
		mantissa = mantissa*powersOfFive[n]<<n + joinDigits(word, n)
		if n < 8 {
			return mantissa, i + n
		}
	}
	for ; i < len(s) && s[i]-'0' < 10; i++ {
		mantissa = 10*mantissa + uint64(s[i]-'0')
	}
	return mantissa, i
}

// scanExponent reads the exponent whose letter is s[start]. Without digits there is none.
func scanExponent(s string, start int) (power, end int) {
	i, sign := start+1, 1
	if i < len(s) && (s[i] == '-' || s[i] == '+') {
		sign = ',' - int(s[i]) // the comma lies between the two signs
		i++
	}
	for end = i; end < len(s) && s[end]-'0' < 10; end++ {
		power = min(10*power+int(s[end]-'0'), 1<<30)
	}
	if end == i {
		return 0, start
	}
	return sign * power, end
}

// overflowed reports whether over 19 of a number's digits follow its leading zeros.
func overflowed(number string, digits int, point byte) bool {
	for i := 0; i < len(number) && (number[i] == '0' || number[i] == point); i++ {
		if number[i] == '0' {
			digits--
		}
	}
	return digits > 19
}

// divideByPowerOfTen rounds mantissa / 10^k = mantissa / 5^k / 2^k correctly: the
// quotient has at least 62 exact bits, and its last bit records any remainder.
func divideByPowerOfTen(mantissa uint64, k int) float64 {
	up, down := bits.LeadingZeros64(mantissa), bits.LeadingZeros64(powersOfFive[k])
	mantissa <<= up
	quotient, remainder := bits.Div64(mantissa>>2, mantissa<<62, powersOfFive[k]<<down)
	if remainder != 0 {
		quotient |= 1
	}
	return float64(int64(quotient)) * math.Float64frombits(uint64(1023-62+down-up-k)<<52)
}

func parseSlowly(number string) float64 {
	value, _ := strconv.ParseFloat(strings.Replace(number, ",", ".", 1), 64) // out of range gives infinity
	return value
}
