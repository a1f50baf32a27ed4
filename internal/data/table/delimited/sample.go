package delimited

import (
	"fmt"
	"slices"
	"strings"

	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/data/table/scan"
)

// sample is the first records of delimited text, and the layout as far as it is known.
type sample struct {
	Layout
	options   scan.Options
	text      string
	rows      []Record // at last, the data rows alone
	width     int
	numeric   []bool // by column: whether most cells under the first row are numbers
	header    bool
	undecided []int             // the columns that have shown no value
	described []scan.TextColumn // the rows of words that describe the columns
	vectors   map[int]int       // by text column whose cells are lists of numbers: their length
	notes     []string
}

// Record is a line that is not empty, or several if a quoted cell spans them.
type Record struct {
	Cells   []string
	start   int
	comment int // where the comment just above it starts, or -1
}

// detect works out the layout of the text in the window.
func detect(text *scan.Lines, options scan.Options) (*sample, error) {
	s := &sample{options: options, text: text.Text()}
	if !text.Ended {
		s.text = s.text[:strings.LastIndexByte(s.text, '\n')+1]
	}
	if zero := strings.IndexByte(s.text, 0); zero >= 0 {
		return nil, fault.Invalidf("row %d holds a zero byte, so %w", text.Number+strings.Count(s.text[:zero], "\n"), ErrNotText)
	}
	d, note, err := chooseDialect(s.text, options)
	if err != nil {
		return nil, err
	}
	s.Dialect = d
	if note != "" {
		s.notef("%s", note)
	}
	if !text.Ended {
		s.text = s.text[:s.wholeRecords(s.text)]
	}
	s.Missing = options.Missing
	if err := s.split(); err != nil {
		return nil, err
	}
	if s.Point, err = ChoosePoint(s.rows, s.Delimiter, options); err != nil {
		return nil, err
	}
	s.footer = s.newFooter()
	if text.Ended {
		_, end := s.footer.find(s.text)
		s.rows = slices.DeleteFunc(s.rows, func(r Record) bool { return r.start >= end })
	}
	if err := s.findHeader(text.Number, text.Live && !text.Ended); err != nil {
		return nil, err
	}
	return s, s.assignRoles()
}

// Records splits text, leaving out empty rows, and the lines that start with # unless keep says otherwise.
func (d Dialect) Records(text string, limit int, keep func(start int) bool) []Record {
	var rows []Record
	comment := -1
	for i := 0; i < len(text) && len(rows) < limit; {
		if j := d.skipPadding(text, i); j < len(text) && text[j] == '\n' {
			i = j + 1
			continue
		}
		if isHashed(text[d.skipPadding(text, i):]) && (keep == nil || !keep(i)) {
			comment, i = i, scan.LineEnd(text, i)
			continue
		}
		cells, next := d.record(text, i)
		if scan.CountFilled(cells) > 0 && !IsCodeFence(text[i:]) && !isRuling(text[i:]) {
			rows = append(rows, Record{cells, i, comment})
			comment = -1
		}
		i = next
	}
	return rows
}

// split finds the records and their usual width.
func (s *sample) split() error {
	s.rows = s.Records(s.text, maxSampleRows, nil)
	usual := s.rows
	if len(s.rows) > 1 {
		s.HashedRows = s.startWithWords(s.rows[len(s.rows)/2:])
	} else { // perhaps every id starts with #
		usual = s.Records(s.text, scoredRows, func(int) bool { return true })
		s.HashedRows = len(usual) > 2
	}
	if width := usualWidth(usual); s.HashedRows && strings.Contains(s.text, "#") {
		s.rows = s.Records(s.text, maxSampleRows, func(i int) bool { return s.isHashedRow(s.text, i, width) })
	}
	if len(s.rows) == 0 {
		return scan.ErrNoRows
	}
	s.width = usualWidth(s.rows)
	return scan.CheckColumns(s.width - 1)
}

// startWithWords reports whether the first column holds text, in which # is a character like any other.
func (s *sample) startWithWords(rows []Record) bool {
	plain, width := scan.Notation{Point: '.', Missing: s.Missing}, usualWidth(rows)
	return slices.ContainsFunc(rows, func(r Record) bool {
		return len(r.Cells) == width && plain.Kind(strings.Replace(r.Cells[0], ",", ".", 1)) == scan.TextCell
	})
}

// usualWidth is the commonest number of cells; the greatest, if they tie. Lone
// cells at the top, which may be titles, count only if little else follows.
func usualWidth(rows []Record) int {
	if i := slices.IndexFunc(rows, func(r Record) bool { return len(r.Cells) > 1 }); i >= 0 && i < len(rows)-1 {
		rows = rows[i:]
	}
	counts, usual := map[int]int{}, 0
	for _, row := range rows {
		width := len(row.Cells)
		counts[width]++
		if counts[width] > counts[usual] || counts[width] == counts[usual] && width > usual {
			usual = width
		}
	}
	return usual
}

// column returns the cells of column j, as far as the rows have one.
func column(rows []Record, j int) []string {
	cells := make([]string, 0, len(rows))
	for _, row := range rows {
		if j < len(row.Cells) {
			cells = append(cells, row.Cells[j])
		}
	}
	return cells
}

// ChoosePoint decides between decimal points and decimal commas, by the cells that only one of them can read.
func ChoosePoint(rows []Record, delimiter byte, options scan.Options) (byte, error) {
	switch options.Decimal {
	case ".", "point":
		return '.', nil
	case ",", "comma":
		return ',', nil
	case "":
	default:
		return 0, fault.Invalidf(`--decimal must be "." or ",", not %s`, scan.Quoted(options.Decimal))
	}
	hasComma := func(r Record) bool {
		return slices.ContainsFunc(r.Cells, func(cell string) bool { return strings.Contains(cell, ",") })
	}
	if delimiter != ';' && !slices.ContainsFunc(rows, hasComma) {
		return '.', nil
	}
	points, commas, doubtful := 0, 0, ""
	for _, row := range rows {
		for _, cell := range row.Cells {
			if !strings.ContainsAny(cell, ".,") {
				continue
			}
			withPoint, withComma := scan.Notation{Point: '.'}.Kind(cell) == scan.NumberCell, scan.Notation{Point: ','}.Kind(cell) == scan.NumberCell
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
	return 0, fault.Invalidf("%s could have a decimal mark or a thousands separator, and no other cell tells which; say --decimal point or --decimal comma", scan.Quoted(doubtful))
}

func (s *sample) notef(format string, args ...any) {
	s.notes = append(s.notes, fmt.Sprintf(format, args...))
}

func (s *sample) describe() string {
	description := "text"
	if name := DelimiterName(s.Delimiter); s.width > 1 {
		description = name + "-separated text"
	}
	if s.Point == ',' {
		description += " with decimal commas"
	}
	if s.header {
		return description + ", with a header"
	}
	return description + ", with no header"
}
