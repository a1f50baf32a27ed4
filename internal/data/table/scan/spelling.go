package scan

import (
	"math"
	"slices"
	"strings"
	"unicode"
)

// Notation is how a file writes its numbers and its missing values.
type Notation struct {
	Point   byte
	Missing []string // the user's own
}

// CellKind is what a cell looks like.
type CellKind int

const (
	MissingCell CellKind = iota
	NumberCell
	TextCell
)

// Read returns a cell's value in a numeric column: NaN unless it is a number.
func (s Notation) Read(cell string) (float64, CellKind) {
	if cell == "" || slices.Contains(s.Missing, cell) {
		return math.NaN(), MissingCell
	}
	if value, end := ScanNumber(cell, 0, s.Point); end == len(cell) {
		return value, NumberCell
	}
	if s.IsMissingText(cell) || len(cell) <= len("missing") && IsMissingNumber(cell) {
		return math.NaN(), MissingCell
	}
	if value, ok := s.formatted(cell); ok {
		return value, NumberCell
	}
	return math.NaN(), TextCell
}

func (s Notation) Kind(cell string) CellKind {
	_, kind := s.Read(cell)
	return kind
}

// IsNumber reports whether a cell is a number under either decimal mark.
func IsNumber(cell string) bool {
	return Notation{Point: '.'}.Kind(cell) == NumberCell || Notation{Point: ','}.Kind(cell) == NumberCell
}

// MissingTexts are the cells that are missing values in any column.
var MissingTexts = []string{"", "?", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NULL", "null", `\N`}

// IsMissingText is narrower than IsMissingNumber, since "none" and "-" can be categories.
func (s Notation) IsMissingText(cell string) bool {
	const maxLength = 4 // which spares most cells the search
	return len(cell) <= maxLength && slices.Contains(MissingTexts, cell) || slices.Contains(s.Missing, cell)
}

func IsMissingNumber(cell string) bool {
	switch strings.ToLower(cell) {
	case ".", "..", "-", "--", "–", "—", "na", "n/a", "n.a.", "#n/a", "#na", "<na>", "nan", "-nan",
		"null", "none", "missing", `\n`:
		return true
	}
	return false
}

// formatted reads a number as a spreadsheet shows it: with a currency sign, a
// per cent sign, thousands separators, brackets for a minus or a minus at its end.
func (s Notation) formatted(cell string) (float64, bool) {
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
	if cell == "" || cell[0]-'0' >= 10 && cell[0] != s.Point {
		return 0, false
	}
	if number, ok := strings.CutSuffix(cell, "%"); ok {
		cell = strings.TrimSpace(number) + "e-2"
	}
	cell = s.ungrouped(cell)
	value, end := ScanNumber(cell, 0, s.Point)
	return sign * value, end == len(cell)
}

func isUnitSign(r rune) bool { return unicode.Is(unicode.Sc, r) || unicode.IsSpace(r) }

// ungrouped removes the separators from a number whose digits come in threes.
func (s Notation) ungrouped(cell string) string {
	const digits = "0123456789"
	rest := strings.TrimLeft(cell, digits)
	if lead := len(cell) - len(rest); lead == 0 || lead > 3 || cell[0] == '0' {
		return cell
	}
	for _, separator := range []string{",", ".", " ", "\u00a0", "\u202f", "'", "’"} {
		if separator[0] == s.Point || !strings.HasPrefix(rest, separator) {
			continue
		}
		for strings.HasPrefix(rest, separator) {
			group := rest[len(separator):]
			rest = strings.TrimLeft(group, digits)
			if len(group)-len(rest) != 3 {
				return cell
			}
		}
		return strings.ReplaceAll(cell[:len(cell)-len(rest)], separator, "") + rest
	}
	return cell
}
