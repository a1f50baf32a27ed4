package table

import (
	"math"
	"slices"
	"strconv"
	"strings"
)

// isHeaderOfNumbers recognises the names that are numbers: years, pandas' count
// from 0, and any under a first cell that is empty or says "id".
func (s *sample) isHeaderOfNumbers(cells []string, below []record) bool {
	ids := column(below, 0)
	switch {
	case s.kind(cells[0]) == wordCell:
		return isIDName(cells[0]) || areYears(cells[1:]) && !areYears(below[0].cells[1:])
	case cells[0] == "" && !s.numeric[0]:
		return !slices.Contains(ids, "")
	case cells[0] == "":
		n := min(len(ids), len(cells)-1)
		return len(ids) > 1 && allDistinct(ids) &&
			(n > 1 && slices.Equal(cells[1:n+1], ids[:n]) || countsFrom(0, cells[1:]) && countsFrom(0, ids[:2]))
	case len(cells) < 2 || len(cells)*len(below) < 16 || !countsFrom(0, cells):
		return false
	}
	if last := len(cells) - 1; s.options.Labels && last >= 2 && len(below) >= 8 && !slices.Contains(column(below, last), cells[last]) {
		return true // as a label, no other item would have it
	}
	// Whatever wrote 0,1,2 as data would write other whole numbers without a point too.
	bare := func(cell string) bool { return cell != "" && strings.Trim(cell, "-0123456789") == "" }
	return len(cells) >= 8 && len(below) >= 8 && !isCount(below[0].cells) ||
		!slices.ContainsFunc(below, func(r record) bool { return slices.ContainsFunc(r.cells, bare) })
}

// isQuotedAlone reports whether the first row is all in quotes over rows with none, as R writes names that are numbers.
func (s *sample) isQuotedAlone() bool {
	return len(s.rows) > 1 && s.point == '.' && !strings.Contains(s.text[s.rows[1].start:], `"`) &&
		strings.Count(s.text[s.rows[0].start:s.rows[1].start], `"`) == 2*s.width && !slices.Contains(s.numeric, false)
}

func countsFrom(first int, cells []string) bool {
	for i, cell := range cells {
		if cell != strconv.Itoa(first+i) {
			return false
		}
	}
	return true
}

func isCount(cells []string) bool {
	first, err := strconv.Atoi(cells[0])
	return err == nil && countsFrom(first, cells)
}

// areYears reports whether the numbers among cells are several years, in order.
func areYears(cells []string) bool {
	previous, years := math.MinInt, 0
	for _, cell := range cells {
		year, err := strconv.Atoi(cell)
		if err != nil && (spelling{point: '.'}).kind(cell) != numberCell {
			continue
		}
		if year <= previous || year < 1800 || year > 2100 {
			return false
		}
		previous, years = year, years+1
	}
	return years > 1
}
