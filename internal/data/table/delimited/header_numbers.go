package delimited

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/concord/concord/internal/data/table/scan"
)

// isHeaderOfNumbers recognises the names that are numbers: years, pandas' count
// from 0 or its rising whole numbers, and any beside a first cell that is empty or says "id".
func (s *sample) isHeaderOfNumbers(cells []string, below []Record) bool {
	ids := column(below, 0)
	// Whatever wrote 0,1,2 as data would write other whole numbers without a point too.
	writtenApart := len(cells)*len(below) >= 16 && isInteger(cells[len(cells)-1]) &&
		!slices.ContainsFunc(below, func(r Record) bool { return slices.ContainsFunc(r.Cells[1:], isInteger) })
	switch {
	case s.Kind(cells[0]) == scan.TextCell:
		return scan.IsIDName(cells[0]) || areYears(cells[1:]) && !areYears(below[0].Cells[1:]) ||
			writtenApart && s.areIncreasing(cells[1:]) && !slices.ContainsFunc(cells[1:], scan.IsFractional)
	case cells[0] == "" && !s.numeric[0]:
		return !slices.Contains(ids, "")
	case cells[0] == "":
		n := min(len(ids), len(cells)-1)
		rowNames := !slices.Contains(ids, "") && (!slices.ContainsFunc(ids, scan.IsFractional) || s.areIncreasing(ids))
		return len(ids) > 1 && scan.AllDistinct(ids) &&
			(n > 1 && slices.Equal(cells[1:n+1], ids[:n]) || countsFrom(0, cells[1:]) && countsFrom(0, ids[:2]) ||
				rowNames && scan.AllDistinct(cells) && (len(ids) >= scan.MinLateIDs || s.areIncreasing(cells[1:])))
	case len(cells) < 2 || len(cells)*len(below) < 16 || !countsFrom(0, cells):
		return false
	}
	if last := len(cells) - 1; s.options.Labels && last >= 2 && len(below) >= 8 && !slices.Contains(column(below, last), cells[last]) {
		return true // as a label, no other item would have it
	}
	return len(cells) >= 8 && len(below) >= 8 && !isCount(below[0].Cells) || writtenApart && !slices.ContainsFunc(ids, isInteger)
}

func isInteger(cell string) bool { return cell != "" && strings.Trim(cell, "-0123456789") == "" }

// areIncreasing reports whether cells are three or more numbers, each above the last.
func (s *sample) areIncreasing(cells []string) bool {
	previous := math.Inf(-1)
	for _, cell := range cells {
		value, kind := s.Read(cell)
		if kind != scan.NumberCell || value <= previous {
			return false
		}
		previous = value
	}
	return len(cells) >= 3
}

// isQuotedAlone reports whether the first row is all in quotes over numbers with none, as R writes names that are numbers.
func (s *sample) isQuotedAlone() bool {
	names := s.rows[0].Cells
	// A cell such as "1,234" has its quotes for the delimiter's sake.
	if len(s.rows) < 2 || strings.Count(s.text[s.rows[0].start:s.rows[1].start], `"`) != 2*len(names) ||
		!slices.ContainsFunc(names, func(name string) bool {
			return s.Kind(name) == scan.NumberCell && strings.IndexByte(name, s.Delimiter) < 0
		}) {
		return false
	}
	// The first number after the row names decides.
	for _, row := range s.rows[1:] {
		for j, i := 0, row.start; j < len(row.Cells); j++ {
			if (j > 0 || s.width == 1) && s.Kind(row.Cells[j]) == scan.NumberCell {
				return s.text[s.skipPadding(s.text, i)] != '"'
			}
			_, i, _ = s.Cell(s.text, i)
		}
	}
	return false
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
		if err != nil && (scan.Notation{Point: '.'}).Kind(cell) != scan.NumberCell {
			continue
		}
		if year <= previous || year < 1800 || year > 2100 {
			return false
		}
		previous, years = year, years+1
	}
	return years > 1
}
