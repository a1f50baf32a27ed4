package table

import (
	"fmt"
	"slices"
	"strings"

	"github.com/concord/concord/internal/fault"
)

// sample is the first records of delimited text, and the layout as far as it is known.
type sample struct {
	layout
	options   Options
	text      string
	rows      []record // at last, the data rows alone
	width     int
	numeric   []bool // by column: whether most cells under the first row are numbers
	header    bool
	undecided []int        // the columns that have shown no value
	described []textColumn // the rows of words that describe the columns
	vectors   map[int]int  // by text column whose cells are lists of numbers: their length
	notes     []string
}

// record is a line that is not empty, or several if a quoted cell spans them.
type record struct {
	cells   []string
	start   int
	comment int // where the comment just above it starts, or -1
}

// detect works out the layout of the text in the window.
func detect(text *lines, options Options) (*sample, error) {
	s := &sample{options: options, text: text.text()}
	if !text.ended {
		s.text = s.text[:strings.LastIndexByte(s.text, '\n')+1]
	}
	if zero := strings.IndexByte(s.text, 0); zero >= 0 {
		return nil, fault.Invalidf("row %d holds a zero byte, so the file is not text in UTF-8, nor in another format that Concord reads (%s)",
			text.number+strings.Count(s.text[:zero], "\n"), strings.Join(Formats, ", "))
	}
	d, note, err := chooseDialect(s.text, options)
	if err != nil {
		return nil, err
	}
	if s.dialect = d; note != "" {
		s.notef("%s", note)
	}
	if !text.ended {
		s.text = s.text[:s.wholeRecords(s.text)]
	}
	s.missing = options.Missing
	if err := s.split(); err != nil {
		return nil, err
	}
	if err := s.choosePoint(); err != nil {
		return nil, err
	}
	if s.footer = s.newFooter(); text.ended {
		_, end := s.footer.find(s.text)
		s.rows = slices.DeleteFunc(s.rows, func(r record) bool { return r.start >= end })
	}
	if err := s.findHeader(text.number, text.live && !text.ended); err != nil {
		return nil, err
	}
	return s, s.assignRoles()
}

// records splits text, leaving out empty rows, and the lines that start with # unless keep says otherwise.
func (d dialect) records(text string, limit int, keep func(start int) bool) []record {
	var rows []record
	comment := -1
	for i := 0; i < len(text) && len(rows) < limit; {
		if j := d.skipPadding(text, i); j < len(text) && text[j] == '\n' {
			i = j + 1
			continue
		}
		if isHashed(text[d.skipPadding(text, i):]) && (keep == nil || !keep(i)) {
			comment, i = i, lineEnd(text, i)
			continue
		}
		cells, next := d.record(text, i)
		if filled(cells) > 0 && !strings.HasPrefix(cells[0], codeFence) && !isRuling(text[i:]) {
			rows = append(rows, record{cells, i, comment})
			comment = -1
		}
		i = next
	}
	return rows
}

// split finds the records and their usual width.
func (s *sample) split() error {
	s.rows = s.records(s.text, maxSampleRows, nil)
	if strings.Contains(s.text, "#") {
		all := s.records(s.text, scoredRows, func(int) bool { return true })
		plain := spelling{point: '.', missing: s.missing}
		if len(s.rows) > 1 {
			last := s.rows[len(s.rows)-1].cells[0]
			s.hashedRows = plain.kind(strings.Replace(last, ",", ".", 1)) == wordCell
			all = s.rows
		} else {
			s.hashedRows = len(all) > 2
		}
		if width := usualWidth(all); s.hashedRows {
			s.rows = s.records(s.text, maxSampleRows, func(i int) bool { return s.isHashedRow(s.text, i, width) })
		}
	}
	if len(s.rows) == 0 {
		return errNoRows
	}
	s.width = usualWidth(s.rows)
	return checkColumns(s.width - 1)
}

// usualWidth is the commonest number of cells; the greatest, if they tie. Lone
// cells at the top, which may be titles, count only if little else follows.
func usualWidth(rows []record) int {
	if i := slices.IndexFunc(rows, func(r record) bool { return len(r.cells) > 1 }); i >= 0 && i < len(rows)-1 {
		rows = rows[i:]
	}
	counts, usual := map[int]int{}, 0
	for _, row := range rows {
		width := len(row.cells)
		counts[width]++
		if counts[width] > counts[usual] || counts[width] == counts[usual] && width > usual {
			usual = width
		}
	}
	return usual
}

// column returns the cells of column j, as far as the rows have one.
func column(rows []record, j int) []string {
	cells := make([]string, 0, len(rows))
	for _, row := range rows {
		if j < len(row.cells) {
			cells = append(cells, row.cells[j])
		}
	}
	return cells
}

// choosePoint decides between decimal points and decimal commas, by the cells that only one of them can read.
func (s *sample) choosePoint() error {
	switch s.point = '.'; s.options.Decimal {
	case ".", "point":
		return nil
	case ",", "comma":
		s.point = ','
		return nil
	case "":
	default:
		return fault.Invalidf(`--decimal must be "." or ",", not %s`, quoted(s.options.Decimal))
	}
	if s.delimiter != ';' && (!strings.Contains(s.text, ",") || s.delimiter == ',' && !strings.Contains(s.text, `"`)) {
		return nil
	}
	points, commas, doubtful := 0, 0, ""
	for _, row := range s.rows {
		for _, cell := range row.cells {
			if !strings.ContainsAny(cell, ".,") {
				continue
			}
			withPoint, withComma := spelling{point: '.'}.kind(cell) == numberCell, spelling{point: ','}.kind(cell) == numberCell
			switch {
			case withPoint && withComma && doubtful == "":
				doubtful = cell
			case withPoint && !withComma:
				points++
			case withComma && !withPoint:
				commas++
			}
		}
	}
	switch {
	case commas > points:
		s.point = ','
	case points > 0 || doubtful == "" || s.options.Labels:
	case s.delimiter == ';' && strings.Contains(doubtful, ","):
		s.point = ','
	case s.delimiter == ',' || s.delimiter != ';' && !strings.Contains(doubtful, ","):
	default:
		return fault.Invalidf("%s could have a decimal mark or a thousands separator, and no other cell tells which; say --decimal point or --decimal comma", quoted(doubtful))
	}
	return nil
}

func (s *sample) notef(format string, args ...any) {
	s.notes = append(s.notes, fmt.Sprintf(format, args...))
}

func (s *sample) describe() string {
	description := "text"
	if name := delimiterName(s.delimiter); s.width > 1 {
		description = name + "-separated text"
	}
	if s.point == ',' {
		description += " with decimal commas"
	}
	if s.header {
		return description + ", with a header"
	}
	return description + ", with no header"
}
