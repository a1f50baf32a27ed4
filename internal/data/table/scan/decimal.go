package scan

import (
	"math"
	"math/bits"
	"strconv"
	"strings"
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

// ScanNumber reads the plain decimal number at s[start:], correctly rounded, and
// returns where it ends: at start if there is none. One too large is infinite.
func ScanNumber(s string, start int, point byte) (value float64, end int) {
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
		value = ParseSlowly(s[first:i])
	case mantissa < 1<<53 && -len(powersOfTen) < exponent && exponent <= 0:
		value = float64(int64(mantissa)) / powersOfTen[-exponent] // both are exact, so this rounds once
	case mantissa < 1<<53 && 0 < exponent && exponent < len(powersOfTen):
		value = float64(int64(mantissa)) * powersOfTen[exponent]
	case mantissa != 0 && -len(powersOfFive) < exponent && exponent <= 0:
		value = divideByPowerOfTen(mantissa, -exponent)
	default:
		value = ParseSlowly(s[first:i])
	}
	return withSign(value, first-start), i
}

func withSign(value float64, minus int) float64 {
	return math.Float64frombits(math.Float64bits(value) | uint64(minus)<<63)
}

// scanDigits appends the digits at s[i:] to a mantissa.
func scanDigits(s string, i int, mantissa uint64) (uint64, int) {
	for ; i+8 <= len(s) && nonDigits(wordAt(s, i)^zeros) == 0; i += 8 {
		mantissa = 1e8*mantissa + joinDigits(wordAt(s, i)^zeros)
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

func ParseSlowly(number string) float64 {
	value, _ := strconv.ParseFloat(strings.Replace(number, ",", ".", 1), 64) // out of range gives infinity
	return value
}
