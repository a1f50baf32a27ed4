package scan

import (
	"math"
	"strconv"
	"strings"

	"github.com/concord/concord/internal/core/packed"
)

// WholeNumbers reads a line of sizes.
func WholeNumbers(line string) (numbers []int, ok bool) {
	for field := range strings.FieldsSeq(line) {
		n, err := strconv.ParseUint(field, 10, 48)
		if err != nil {
			return nil, false
		}
		numbers = append(numbers, int(n))
	}
	return numbers, true
}

// IsFractional is false for a whole number, also as pandas writes one beside gaps: 12347.0.
func IsFractional(cell string) bool {
	mark := strings.IndexAny(cell, ".,")
	return mark >= 0 && cell[mark+1:] != "0"
}

func Tally(cells []string) map[string]int {
	counts := make(map[string]int)
	for _, cell := range cells {
		counts[cell]++
	}
	return counts
}

func AllDistinct(cells []string) bool { return len(Tally(cells)) == len(cells) }

// ElementNames names the columns of a vector, from 1, or of a scalar if its length is not positive.
func ElementNames(name string, length int) []string {
	if length <= 0 {
		return []string{name}
	}
	names := make([]string, length)
	for i := range names {
		names[i] = name + "_" + strconv.Itoa(i+1)
	}
	return names
}

// NumberText formats a number without an exponent, and NaN as "".
func NumberText(value float64) string {
	if math.IsNaN(value) {
		return ""
	}
	return strconv.FormatFloat(value, 'f', -1, 64)
}

// Converted returns the values themselves if they have the type already.
func Converted[To, From packed.Number](values []From) []To {
	if same, ok := any(values).([]To); ok {
		return same
	}
	wide := make([]To, len(values))
	for i, value := range values {
		wide[i] = To(value)
	}
	return wide
}

// FromHalf converts IEEE 754 half precision. Shifted into a float32, its exponent's bias is 112 too small.
func FromHalf(half uint16) float32 {
	bits := uint32(half&0x8000)<<16 | uint32(half&0x7fff)<<13
	if half&0x7c00 == 0x7c00 {
		return math.Float32frombits(bits | 0x7f800000)
	}
	return math.Float32frombits(bits) * 0x1p112
}

// Role is what becomes of a column's cells.
type Role uint8

const (
	NumberRole Role = iota
	TextRole
	IdRole
	UnusedRole // an empty margin
)

// CountFilled counts the cells that are not empty.
func CountFilled(cells []string) int {
	n := 0
	for _, cell := range cells {
		if cell != "" {
			n++
		}
	}
	return n
}
