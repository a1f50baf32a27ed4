package table

import (
	"fmt"
	"slices"
	"strings"

	"github.com/concord/concord/internal/core/fault"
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
	if s.point, err = choosePoint(s.rows, s.delimiter, options); err != nil {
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
		if filled(cells) > 0 && !isCodeFence(text[i:]) && !isRuling(text[i:]) {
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
	usual := s.rows
	if len(s.rows) > 1 {
		s.hashedRows = s.startWithWords(s.rows[len(s.rows)/2:])
	} else { // perhaps every id starts with #
		usual = s.records(s.text, scoredRows, func(int) bool { return true })
		s.hashedRows = len(usual) > 2
	}
	if width := usualWidth(usual); s.hashedRows && strings.Contains(s.text, "#") {
		s.rows = s.records(s.text, maxSampleRows, func(i int) bool { return s.isHashedRow(s.text, i, width) })
	}
	if len(s.rows) == 0 {
		return errNoRows
	}
	s.width = usualWidth(s.rows)
	return checkColumns(s.width - 1)
}

// startWithWords reports whether the first column holds text, in which # is a character like any other.
func (s *sample) startWithWords(rows []record) bool {
	plain, width := spelling{point: '.', missing: s.missing}, usualWidth(rows)
	return slices.ContainsFunc(rows, func(r record) bool {
		return len(r.cells) == width && plain.kind(strings.Replace(r.cells[0], ",", ".", 1)) == wordCell
	})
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
func choosePoint(rows []record, delimiter byte, options Options) (byte, error) {
	switch options.Decimal {
	case ".", "point":
		return '.', nil
	case ",", "comma":
		return ',', nil
	case "":
	default:
		return 0, fault.Invalidf(`--decimal must be "." or ",", not %s`, quoted(options.Decimal))
	}
	hasComma := func(r record) bool {
		return slices.ContainsFunc(r.cells, func(cell string) bool { return strings.Contains(cell, ",") })
	}
	if delimiter != ';' && !slices.ContainsFunc(rows, hasComma) {
		return '.', nil
	}
	points, commas, doubtful := 0, 0, ""
	for _, row := range rows {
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
		return ',', nil
	case points > 0 || doubtful == "" || options.Labels:
		return '.', nil
	case delimiter == ';' && strings.Contains(doubtful, ","):
		return ',', nil
	case delimiter == ',' || delimiter != ';' && !strings.Contains(doubtful, ","):
		return '.', nil
	}
	return 0, fault.Invalidf("%s could have a decimal mark or a thousands separator, and no other cell tells which; say --decimal point or --decimal comma", quoted(doubtful))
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
