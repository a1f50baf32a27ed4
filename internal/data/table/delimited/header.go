package delimited

import (
	"slices"
	"strings"
	"unicode"

	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/data/dataset"
	"github.com/concord/concord/internal/data/table/scan"
)

// TypedRows is how many rows tell the columns' kinds while the header is sought.
const TypedRows = 200

// findHeader removes titles and the header from the rows, and names the columns.
// The text starts on the given line. If more is to come, a lone row that may be a header waits.
func (s *sample) findHeader(line int, arriving bool) error {
	if !slices.Contains([]string{"", "auto", "yes", "no"}, s.options.Header) {
		return fault.Invalidf("--header must be auto, yes or no, not %s", scan.Quoted(s.options.Header))
	}
	s.findNumericColumns()
	joined := s.options.Header != "no" && !s.options.Bare && s.joinLevels()
	if titles := s.countTitles(); titles > 0 && !s.options.Bare && !joined {
		s.rows = s.rows[titles:]
		s.notef("passed over the title above row %d", line+strings.Count(s.text[:s.rows[0].start], "\n"))
	}
	first := s.rows[0]
	var names []string
	switch {
	case s.options.Header == "no":
	case s.options.Header == "yes" || joined || s.isHeader(first.Cells, s.rows[1:]) || s.isQuotedAlone():
		names, s.rows = first.Cells, s.rows[1:]
	case first.comment >= 0:
		names = s.commentedHeader(first.comment)
	}
	if names != nil && !s.options.Bare {
		s.findSubheaders(line)
	}
	if len(s.rows) == 0 {
		if arriving {
			return scan.ErrNoRows
		}
		return fault.Invalidf("%w, only a header (read as 0 rows × %s)", scan.ErrNoRows, fault.Counted(len(names), "column"))
	}
	s.header = names != nil
	if !s.header {
		s.Names = make([]string, s.width)
		if s.options.Header != "no" {
			s.doubtfulRow = line + strings.Count(s.text[:first.start], "\n")
		}
		return nil
	}
	if len(names) < s.width && !s.isEmptyColumn(s.width-1) {
		if len(names) < s.width-1 || !s.hasRowNames() {
			return s.raggedHeader(line, first, len(names))
		}
		names = append([]string{""}, names...)
	}
	if len(names) > s.width && scan.CountFilled(names[s.width:]) > 0 {
		return s.raggedHeader(line, first, len(names))
	}
	s.Names = make([]string, s.width)
	for j, name := range names[:min(len(names), s.width)] {
		s.Names[j] = scan.CloneText(name)
	}
	return nil
}

func (s *sample) raggedHeader(line int, header Record, names int) error {
	return fault.Invalidf("the header in row %d has %s, but the rows below it have %s",
		line+strings.Count(s.text[:header.start], "\n"), fault.Counted(names, "name"), fault.Counted(s.width, "cell"))
}

// findNumericColumns looks at the rows under the first full one.
func (s *sample) findNumericColumns() {
	rows := s.rows[slices.IndexFunc(s.rows, func(r Record) bool { return len(r.Cells) == s.width }):]
	rows = rows[min(1, len(rows)-1):min(len(rows), TypedRows, 10+maxSampleRows/s.width)]
	s.numeric = make([]bool, s.width)
	for j := range s.numeric {
		p := s.profile(column(rows, j))
		s.numeric[j] = p.numbers > 0 && p.numbers >= p.words
	}
}

// countTitles counts the rows above the table. They start with a word and are
// shorter than the table's rows; unless they are lone cells, a header must follow.
func (s *sample) countTitles() int {
	usual := max(scan.CountFilled(s.rows[len(s.rows)/2].Cells), scan.CountFilled(s.rows[len(s.rows)-1].Cells))
	short := 0
	for ; short < len(s.rows)-1; short++ {
		cells := s.rows[short].Cells
		lead := cells[slices.IndexFunc(cells, func(cell string) bool { return cell != "" })]
		lone := s.width == 1 && s.numeric[0] && s.isLoneName(s.rows[short+1]) && !s.options.Labels
		if s.Kind(lead) != scan.TextCell || len(cells) == s.width && 2*scan.CountFilled(cells) > usual && !lone {
			break
		}
	}
	for i := short; i > 0; i-- {
		if cells := s.rows[i].Cells; len(cells) >= s.width-1 && s.isHeader(cells, s.rows[i+1:]) {
			return i
		}
	}
	isLone := func(cells []string) bool {
		return len(cells) == 1 || s.width > 2 && scan.CountFilled(cells) == 1 && s.numeric[0] && cells[0] != "" && !scan.IsIDName(cells[0])
	}
	lone := 0
	for lone < short && isLone(s.rows[lone].Cells) && s.width > 1 && (s.width > 2 || !scan.AllDistinct(column(s.rows[lone+1:], 0)) || s.numeric[0]) {
		lone++
	}
	return lone
}

// isLoneName tells the name of a single column, under a title, from a first value that is mistyped.
func (s *sample) isLoneName(row Record) bool {
	cell, above := row.Cells[0], s.text[:row.start]
	setOff := strings.Count(above[len(strings.TrimRightFunc(above, unicode.IsSpace)):], "\n") > 1
	return s.Kind(cell) == scan.TextCell && (setOff || cell[0] != '#' && !strings.ContainsFunc(cell, unicode.IsDigit))
}

// isHeader reports whether cells name the columns of the rows below.
func (s *sample) isHeader(cells []string, below []Record) bool {
	if len(below) == 0 {
		return !slices.ContainsFunc(cells, func(cell string) bool { return s.Kind(cell) == scan.NumberCell }) &&
			slices.ContainsFunc(cells, func(cell string) bool { return s.Kind(cell) == scan.TextCell })
	}
	short := len(cells) == s.width-1 && s.numeric[s.width-1]
	if short {
		cells = append([]string{""}, cells...)
	}
	cells = cells[:min(len(cells), s.width)]
	words, numbers, recurs := 0, 0, false
	for j, cell := range cells {
		kind := s.Kind(cell)
		if s.numeric[j] && kind == scan.TextCell {
			words++
		} else if s.numeric[j] && kind == scan.NumberCell {
			numbers++
		}
		if kind == scan.TextCell && (!s.numeric[j] || s.options.Labels) {
			recurs = recurs || slices.Contains(column(below, j), cell)
		}
	}
	recurs = recurs && !(s.options.Labels && s.namesDespiteRecurring(cells, below))
	switch {
	case words > numbers:
		return !recurs || !s.options.Labels
	case recurs, short && words > 0:
		return false
	case numbers > 0:
		return s.isHeaderOfNumbers(cells, below)
	case slices.Contains(s.numeric, true):
		return scan.IsIDName(cells[0]) || cells[0] == "" && s.namesBesideRowNames(cells, below)
	case s.width == 1 && s.options.Labels:
		return dataset.IsLabelName(cells[0]) || len(below) >= 10 && allRecur(column(below, 0))
	}
	return true
}

// namesDespiteRecurring recognises a header of which some names are also values, as in a column "relapse" of "relapse" and "none".
// It names the ids, or more of its cells are foreign to a column of numbers or categories than recur in theirs.
func (s *sample) namesDespiteRecurring(cells []string, below []Record) bool {
	foreign, recurring := 0, 0
	for j, cell := range cells {
		values := column(below, j)
		switch {
		case s.Kind(cell) != scan.TextCell:
		case slices.Contains(values, cell):
			recurring++
		case scan.IsIDName(cell) && scan.AllDistinct(values):
			return true
		case s.numeric[j] || allRecur(values):
			foreign++
		}
	}
	return foreign > recurring
}

// namesBesideRowNames recognises the header that R and pandas write over text: an empty corner above ids, and words.
func (s *sample) namesBesideRowNames(cells []string, below []Record) bool {
	ids := column(below, 0)
	return len(cells) > 1 && scan.AllDistinct(ids) && !slices.Contains(ids, "") && !slices.ContainsFunc(ids, scan.IsFractional) &&
		!slices.ContainsFunc(cells[1:], func(cell string) bool { return s.Kind(cell) != scan.TextCell })
}

// commentedHeader returns the names in the comment at start, if it has one for each column.
func (s *sample) commentedHeader(start int) []string {
	names, _ := s.record(strings.TrimLeft(s.text[start:scan.LineEnd(s.text, start)], "# "), 0)
	if len(names) != s.width || s.width == 1 || scan.CountFilled(names) < s.width-1 ||
		slices.ContainsFunc(names, func(name string) bool { return s.Kind(name) == scan.NumberCell }) {
		return nil
	}
	return names
}

// hasRowNames reports whether a header that is one name short is R's, which has none for the ids.
func (s *sample) hasRowNames() bool {
	ids := column(s.rows, 0)
	if !s.numeric[0] || s.text[s.skipPadding(s.text, s.rows[0].start)] == '"' {
		return true
	}
	return scan.AllDistinct(ids) && !slices.ContainsFunc(ids, scan.IsFractional) && (s.Delimiter != ',' || len(ids) > 2 && countsFrom(1, ids))
}

func (s *sample) isEmptyColumn(j int) bool {
	return !slices.ContainsFunc(s.rows, func(r Record) bool { return j < len(r.Cells) && r.Cells[j] != "" })
}

func allRecur(cells []string) bool {
	counts := scan.Tally(cells)
	return !slices.ContainsFunc(cells, func(cell string) bool { return counts[cell] == 1 })
}
