package scan

import (
	"math"
	"math/bits"
)

// This file is the inner loop of parsing. It treats eight bytes of text as one word (SIMD within a register), and takes
// no branch on a number's sign or length, which are unpredictable in real data.

const (
	ones    = 0x0101010101010101
	zeros   = '0' * ones
	topBits = 0x80 * ones
	// lookAhead is how far the loop may read past a window's start.
	lookAhead = 64 + 16
)

var wholePowersOfTen = [16]uint64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8}

// ScanNumbers reads numbers that follow each other with only a delimiter between,
// and stops before a cell that is anything else. It returns how many it has put
// in dst, and where the last of them ends, with a line's end or a delimiter.
//
// The ends of cells are found first, 64 bytes at a time, so that the processor
// can work on several cells at once.
func ScanNumbers(dst []float64, s string, start int, delimiter, point byte) (count, end int) {
	window, stops := start-64, uint64(0)
	for end = start - 1; count < len(dst); {
		for stops == 0 {
			window = max(window+64, end+1)
			if window+lookAhead > len(s) {
				return count, end
			}
			stops = findStops(s, window, point)
		}
		stop := window + bits.TrailingZeros64(stops)
		stops &= stops - 1
		value, ok := float64(s[end+1]-'0'), s[end+1]-'0' < 10
		if stop != end+2 { // tables of counts are nearly all single digits
			value, ok = plainNumber(s, end+1, stop, point)
		}
		after := s[stop]
		if !ok || after != delimiter && after != '\n' {
			value, stop = ScanNumber(s, end+1, point)
			if stop == end+1 || stop+1 >= len(s) || math.Abs(value) > math.MaxFloat64 {
				break
			}
			after = s[stop]
			if after != delimiter && after != '\n' && s[stop:stop+2] != "\r\n" {
				break
			}
			stops &= math.MaxUint64 << max(0, stop+1-window)
		}
		dst[count], end = value, stop
		count++
		if after != delimiter {
			break
		}
	}
	return count, end
}

// findStops marks those of 64 bytes that are not between the minus sign, or a
// decimal comma just before it, and the digit 9. It may err after a byte that is not ASCII.
func findStops(s string, i int, point byte) uint64 {
	low := uint64(0x80-min(point, '-')) * ones
	eight := func(i int) uint64 {
		word := wordAt(s, i)
		return gather((^(word + low) | (word + (0x7f-'9')*ones) | word) & topBits)
	}
	return eight(i) | eight(i+8)<<8 | eight(i+16)<<16 | eight(i+24)<<24 |
		eight(i+32)<<32 | eight(i+40)<<40 | eight(i+48)<<48 | eight(i+56)<<56
}

// plainNumber reads s[i:end] if it is a sign, one to seven digits and perhaps
// a fraction, with at most 19 digits in all. Eight bytes must follow it.
func plainNumber(s string, i, end int, point byte) (value float64, ok bool) {
	word, minus := wordAt(s, i), 0
	if byte(word) == '-' {
		minus = 1
	}
	i += minus
	word = wordAt(s, i) ^ zeros
	digits := bits.TrailingZeros64(nonDigits(word)|1<<63) >> 3
	mantissa := joinDigits(word << ((64 - 8*digits) & 63))
	i += digits
	if i == end {
		return withSign(float64(int64(mantissa)), minus), digits > 0
	}
	decimals := end - i - 1
	if digits == 0 || byte(wordAt(s, i)) != point || decimals < 1 || digits+decimals > 19 {
		return 0, false
	}
	var invalid uint64
	for i++; end-i > 8; i += 8 {
		word = wordAt(s, i) ^ zeros
		mantissa, invalid = 1e8*mantissa+joinDigits(word), invalid|nonDigits(word)
	}
	word = (wordAt(s, i) ^ zeros) << ((64 - 8*(end-i)) & 63)
	mantissa, invalid = mantissa*wholePowersOfTen[(end-i)&15]+joinDigits(word), invalid|nonDigits(word)
	// Numbers in full lie on both sides of 2^53, so their length chooses the method.
	if digits+decimals > 15 && mantissa != 0 {
		return withSign(divideByPowerOfTen(mantissa, decimals), minus), invalid == 0
	}
	return withSign(float64(int64(mantissa))/powersOfTen[decimals], minus), invalid == 0
}

// OtherThanDigits marks those of eight bytes that are no digits. It may err after a byte that is not ASCII.
func OtherThanDigits(s string, i int) uint64 { return gather(nonDigits(wordAt(s, i) ^ zeros)) }

// gather packs the top bits of a word's bytes, which has no others, into one byte.
func gather(word uint64) uint64 { return word * 0x0002040810204081 >> 56 }

// DigitsAt reads s[i:end], which is one to eight digits at the start of eight bytes.
func DigitsAt(s string, i, end int) uint64 {
	return joinDigits((wordAt(s, i) ^ zeros) << ((64 - 8*(end-i)) & 63))
}

// nonDigits sets the top bit of the first byte that is over 9, and of none before it.
func nonDigits(word uint64) uint64 { return (word | (word + 0x76*ones)) & topBits }

// joinDigits returns the number whose eight digits are a word's bytes, by joining neighbours three times.
func joinDigits(word uint64) uint64 {
	word = (word * (10<<8 + 1) >> 8) & 0x00ff00ff00ff00ff
	word = (word * (100<<16 + 1) >> 16) & 0x0000ffff0000ffff
	return word * (10000<<32 + 1) >> 32
}
