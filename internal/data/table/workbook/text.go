package workbook

import (
	"errors"
	"io"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"
	"github.com/xuri/nfp"

	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/data/table/delimited"
	"github.com/concord/concord/internal/data/table/scan"
)

// sheetText rewrites a sheet as tab-separated lines, one for each row, so that its
// titles, header and columns are found as those of any other text.
type sheetText struct {
	book  *workbook
	name  string
	width int  // of the first rows, to which shorter ones are padded
	point byte // of the numbers that were typed as text; stored ones are written with it too

	first []sheetRow // read already
	next  func() (sheetRow, error)
	lines int

	meanings  map[int]cellMeaning // by style
	shownRows *excelize.Rows      // opened at the first cell that is read as shown
	shownRow  int
	shown     []string

	// placeholders holds, by column, the first row of formulas that all have the value 0; or else 0.
	placeholders map[int]int
}

// cellMeaning is what a cell's format says that its number stands for.
type cellMeaning int

const (
	quantity cellMeaning = iota
	date                 // or a time
	code                 // padded with zeros, or grouped by dashes
)

func newSheetText(book *workbook, name string, options scan.Options) (_ *sheetText, err error) {
	s := &sheetText{book: book, name: name, meanings: map[int]cellMeaning{}, placeholders: map[int]int{}}
	if s.first, s.next, err = book.firstRows(name); err != nil {
		return nil, scan.DamagedError(err)
	}
	var typed []string
	for _, row := range s.first {
		for j, cell := range row.cells {
			if cell.value != "" {
				s.width = max(s.width, j+1)
			}
			if cell.kind != "n" {
				typed = append(typed, strings.TrimSpace(cell.value))
			}
		}
	}
	s.point, err = delimited.ChoosePoint([]delimited.Record{{Cells: typed}}, '\t', options)
	return s, err
}

// appendRow appends the next row that has cells, after an empty line for each that has none.
func (s *sheetText) appendRow(text []byte) (_ []byte, err error) {
	defer scan.RecoverDamage(&err)
	var row sheetRow
	if len(s.first) > 0 {
		row, s.first = s.first[0], s.first[1:]
	} else if row, err = s.next(); errors.Is(err, io.EOF) {
		return nil, s.end()
	} else if err != nil {
		return nil, scan.DamagedError(err)
	}
	cells := make([]string, max(s.width, len(row.cells)))
	for j, cell := range row.cells {
		if err := s.checkFormula(cell, row.number, j); err != nil {
			return nil, err
		}
		if cells[j], err = s.cellText(cell, row.number, j); err != nil {
			return nil, scan.DamagedError(err)
		}
		if strings.ContainsAny(cells[j], "\t\r\n\"") {
			cells[j] = delimited.QuoteCell(strings.Join(strings.Fields(cells[j]), " "))
		}
	}
	for len(cells) > s.width && cells[len(cells)-1] == "" {
		cells = cells[:len(cells)-1]
	}
	if !row.hasValues() {
		cells = nil
	}
	text = append(text, strings.Repeat("\n", row.number-s.lines-1)...)
	s.lines = row.number
	return append(append(text, strings.Join(cells, "\t")...), '\n'), nil
}

func (s *sheetText) cellText(cell sheetCell, row, column int) (string, error) {
	switch {
	case cell.kind == "b" && cell.value == "0":
		return "FALSE", nil
	case cell.kind == "b" && cell.value == "1":
		return "TRUE", nil
	case cell.kind != "n" || cell.value == "":
		return cell.value, nil
	}
	stored, meant := strings.Replace(cell.value, ".", string(s.point), 1), s.meaningOf(cell.style)
	if meant == quantity {
		return stored, nil
	}
	value, err := strconv.ParseFloat(strings.TrimSpace(cell.value), 64)
	if err != nil || value < 0 || meant == code && value != math.Trunc(value) {
		return stored, nil
	}
	shown, err := s.asShown(row, column)
	if err != nil || meant == code || !scan.IsNumber(shown) {
		return shown, err
	}
	// Shown as 20240309, a date would pass for a number.
	if value < 1 {
		return time.Time{}.Add(time.Duration(math.Round(value*86400)) * time.Second).Format(time.TimeOnly), nil
	}
	properties := s.book.WorkBook.WorkbookPr
	moment, err := excelize.ExcelDateToTime(value, properties != nil && properties.Date1904)
	return strings.TrimSuffix(moment.Format(time.DateTime), " 00:00:00"), err
}

// asShown returns a cell as a spreadsheet would show it. Rows must be asked for in order.
func (s *sheetText) asShown(row, column int) (_ string, err error) {
	if s.shownRows == nil {
		s.shownRows, err = s.book.Rows(s.name)
	}
	for ; err == nil && s.shownRow < row && s.shownRows.Next(); s.shownRow++ {
		s.shown, err = s.shownRows.Columns()
	}
	if err != nil || column >= len(s.shown) {
		return "", err
	}
	return s.shown[column], nil
}

func (s *sheetText) meaningOf(style int) cellMeaning {
	if meant, known := s.meanings[style]; known {
		return meant
	}
	meant := quantity
	switch format, err := s.book.GetStyle(style); {
	case err != nil: // no such style
	case format.CustomNumFmt != nil:
		meant = meaningOfFormat(*format.CustomNumFmt)
	case isDateFormat(format.NumFmt):
		meant = date
	}
	s.meanings[style] = meant
	return meant
}

// isDateFormat knows the built-in formats by their ids (ECMA-376, part 1, 18.8.30).
func isDateFormat(id int) bool {
	return 14 <= id && id <= 22 || 27 <= id && id <= 36 || 45 <= id && id <= 47 || 50 <= id && id <= 58 || 71 <= id && id <= 81
}

// meaningOfFormat reads a format such as yyyymmdd, 00000 or 0.0 "m3/h".
func meaningOfFormat(format string) cellMeaning {
	parser := nfp.NumberFormatParser()
	for _, section := range parser.Parse(format) {
		var pattern strings.Builder
		for _, token := range section.Items {
			switch token.TType {
			case nfp.TokenTypeDateTimes, nfp.TokenTypeElapsedDateTimes:
				return date
			case nfp.TokenTypeColor, nfp.TokenTypeCondition, nfp.TokenTypeCurrencyLanguage:
			default:
				pattern.WriteString(token.TValue)
			}
		}
		digits := pattern.String()
		padded := len(digits) > 1 && strings.Trim(digits, "0") == ""
		grouped := strings.Trim(digits, "0#-() ") == "" && strings.Contains(strings.Trim(digits, "-() "), "-")
		if padded || grouped {
			return code
		}
	}
	return quantity
}

// checkFormula refuses a formula that has no value. Some libraries store 0 in its
// place and ask for the workbook to be computed when it is opened, which end sees to.
func (s *sheetText) checkFormula(cell sheetCell, row, column int) error {
	if !cell.hasFormula {
		return nil
	}
	if !cell.hasValue || cell.kind == "n" && cell.value == "" {
		return uncomputedError(row, column)
	}
	if _, seen := s.placeholders[column]; cell.value != "0" {
		s.placeholders[column] = 0
	} else if !seen {
		s.placeholders[column] = row
	}
	return nil
}

// end returns io.EOF unless a column's formulas still wait to be computed.
func (s *sheetText) end() error {
	if calculation, err := s.book.GetCalcProps(); err == nil && calculation.FullCalcOnLoad != nil && *calculation.FullCalcOnLoad {
		for _, column := range slices.Sorted(maps.Keys(s.placeholders)) {
			if row := s.placeholders[column]; row > 0 {
				return uncomputedError(row, column)
			}
		}
	}
	return io.EOF
}

func uncomputedError(row, column int) error {
	cell, _ := excelize.CoordinatesToCellName(column+1, row)
	return fault.Invalidf("the formula in cell %s has never been computed; open the workbook in a spreadsheet program and save it", cell)
}
