package table

import (
	"math"
	"slices"
	"strings"
	"unicode"
)

// spelling is how a file writes its numbers and its missing values.
type spelling struct {
	point   byte
	missing []string // the user's own
}

// cellKind is what a cell looks like.
type cellKind int

const (
	gapCell cellKind = iota
	numberCell
	wordCell
)

// read returns a cell's value in a numeric column: NaN unless it is a number.
func (s spelling) read(cell string) (float64, cellKind) {
	if cell == "" || slices.Contains(s.missing, cell) {
		return math.NaN(), gapCell
	}
	if value, end := scanNumber(cell, 0, s.point); end == len(cell) {
		return value, numberCell
	}
	if s.isMissingText(cell) || len(cell) <= len("missing") && isMissingNumber(cell) {
		return math.NaN(), gapCell
	}
	if value, ok := s.formatted(cell); ok {
		return value, numberCell
	}
	return math.NaN(), wordCell
}

func (s spelling) kind(cell string) cellKind {
	_, kind := s.read(cell)
	return kind
}

// isNumber reports whether a cell is a number under either decimal mark.
func isNumber(cell string) bool {
	return spelling{point: '.'}.kind(cell) == numberCell || spelling{point: ','}.kind(cell) == numberCell
}

// missingTexts are the cells that are missing values in any column.
var missingTexts = []string{"", "?", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NULL", "null", `\N`}

// isMissingText is narrower than isMissingNumber, since "none" and "-" can be categories.
func (s spelling) isMissingText(cell string) bool {
	const longest = 4 // which spares most cells the search
	return len(cell) <= longest && slices.Contains(missingTexts, cell) || slices.Contains(s.missing, cell)
}

func isMissingNumber(cell string) bool {
	switch strings.ToLower(cell) {
	case ".", "..", "-", "--", "–", "—", "na", "n/a", "n.a.", "#n/a", "#na", "<na>", "nan", "-nan",
		"null", "none", "missing", `\n`:
		return true
	}
	return false
}

// formatted reads a number as a spreadsheet shows it: with a currency sign, a
// per cent sign, thousands separators, brackets for a minus or a minus at its end.
func (s spelling) formatted(cell string) (float64, bool) {
	sign := 1.0
	if inner, ok := strings.CutPrefix(cell, "("); ok && strings.HasSuffix(inner, ")") {
		cell, sign = inner[:len(inner)-1], -1
	}
	cell = strings.TrimFunc(cell, isUnitSign)
	if number, ok := strings.CutSuffix(cell, "-"); ok {
		cell = "-" + number
	}
	for _, prefix := range []string{"+", "-", "−", "–"} {
		if rest, ok := strings.CutPrefix(cell, prefix); ok {
			cell = strings.TrimFunc(rest, isUnitSign)
			if prefix != "+" {
				sign = -1
			}
			break
		}
	}
	if strings.EqualFold(cell, "inf") || strings.EqualFold(cell, "infinity") || cell == "∞" {
		return math.Inf(int(sign)), true
	}
	if cell == "" || cell[0]-'0' >= 10 && cell[0] != s.point {
		return 0, false
	}
	if number, ok := strings.CutSuffix(cell, "%"); ok {
		cell = strings.TrimSpace(number) + "e-2"
	}
	cell = s.ungrouped(cell)
	value, end := scanNumber(cell, 0, s.point)
	return sign * value, end == len(cell)
}

func isUnitSign(r rune) bool { return unicode.Is(unicode.Sc, r) || unicode.IsSpace(r) }

// ungrouped removes the separators from a number whose digits come in threes.
func (s spelling) ungrouped(cell string) string {
	const digits = "0123456789"
	rest := strings.TrimLeft(cell, digits)
	if lead := len(cell) - len(rest); lead == 0 || lead > 3 || cell[0] == '0' {
		return cell
	}
	for _, separator := range []string{",", ".", " ", "\u00a0", "\u202f", "'", "’"} {
		if separator[0] == s.point || !strings.HasPrefix(rest, separator) {
			continue
		}
		for strings.HasPrefix(rest, separator) {
			group := rest[len(separator):]
			if rest = strings.TrimLeft(group, digits); len(group)-len(rest) != 3 {
				return cell
			}
		}
		return strings.ReplaceAll(cell[:len(cell)-len(rest)], separator, "") + rest
	}
	return cell
}
