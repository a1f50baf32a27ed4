package table

import (
	"archive/zip"
	"cmp"
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/xuri/excelize/v2"

	"github.com/concord/concord/internal/fault"
)

// A sheet is rewritten as tab-separated rows, so that its titles, header and
// columns are found as those of any other text.

// sheetSampleRows is how many rows tell a sheet's width and its columns of dates.
const sheetSampleRows = 100

func (t *Table) readWorkbook(in *input, options Options) (err error) {
	defer recoverDamage(&err)
	source, size, err := in.whole()
	if err != nil {
		return err
	}
	book, err := openWorkbook(source, size)
	if err != nil {
		return err
	}
	t.closers = append(t.closers, book.Close)
	sheet, err := chooseSheet(book, options.Sheet)
	if err != nil {
		return err
	}
	if sheets := book.GetSheetList(); len(sheets) > 1 && options.Sheet == "" {
		t.notef("the workbook has the sheets %s (--sheet chooses)", listed(sheets))
	}
	rows, err := sheetText(book, sheet)
	if err != nil {
		return damagedError(err)
	}
	options.Delimiter = "tab"
	err = t.readDelimited(newLines(&guardedReader{Reader: rows, packed: &countingReader{count: size}}, false), options)
	_, header, _ := strings.Cut(t.format, ",")
	t.format = "sheet " + quoted(sheet) + " of a workbook," + header
	return err
}

func openWorkbook(source io.ReaderAt, size int64) (*excelize.File, error) {
	archive, err := zip.NewReader(source, size)
	if err != nil {
		return nil, damagedError(err)
	}
	if !slices.ContainsFunc(archive.File, func(f *zip.File) bool { return strings.HasSuffix(strings.ToLower(f.Name), "workbook.xml") }) {
		return nil, fault.Invalidf("this is a zip archive, but not an .xlsx workbook; unpack it, or save the table as .xlsx or CSV")
	}
	var unpacked int64 // archive/zip refuses to give more than is declared
	for _, f := range archive.File {
		unpacked += int64(min(f.UncompressedSize64, 1<<40))
	}
	if err := checkExpansion(size, unpacked); err != nil {
		return nil, err
	}
	if unpacked > maxWorkbookBytes {
		return nil, fault.TooLargef("the workbook unpacks to %d MiB, and the limit is %d; save the sheet as CSV", unpacked>>20, maxWorkbookBytes>>20)
	}
	book, err := excelize.OpenReader(io.NewSectionReader(source, 0, size), excelize.Options{
		UnzipSizeLimit: maxWorkbookBytes, UnzipXMLSizeLimit: maxWorkbookBytes, ShortDatePattern: "yyyy-mm-dd",
	})
	if err != nil {
		return nil, damagedError(err)
	}
	return book, nil
}

// chooseSheet returns the sheet asked for, or else the first visible one that is
// mostly rows with numbers, or else the first with most rows.
func chooseSheet(book *excelize.File, asked string) (string, error) {
	sheets := book.GetSheetList()
	if len(sheets) == 0 {
		return "", errNoRows
	}
	if asked != "" {
		if i := findColumn(sheets, asked); i >= 0 {
			return sheets[i], nil
		}
		return "", fault.Invalidf("--sheet: there is no sheet %s, only %s", quoted(asked), listed(sheets))
	}
	fullest, most := sheets[0], 0
	for _, sheet := range sheets {
		rows, err := firstRows(book, sheet, true)
		if visible, _ := book.GetSheetVisible(sheet); err != nil || !visible {
			continue // a chart, or hidden
		}
		used, numeric := 0, 0
		for _, cells := range rows {
			used += min(1, filled(cells))
			if slices.ContainsFunc(cells, func(cell string) bool { return spelling{point: '.'}.kind(cell) == numberCell }) {
				numeric++
			}
		}
		if numeric > 2 && 2*numeric > used {
			return sheet, nil
		}
		if used+numeric > most {
			fullest, most = sheet, used+numeric
		}
	}
	return fullest, nil
}

// sheetRows returns what yields a sheet's rows, as stored or as shown, and then io.EOF.
func sheetRows(book *excelize.File, sheet string, stored bool) (func() ([]string, error), error) {
	rows, err := book.Rows(sheet)
	return func() ([]string, error) {
		if !rows.Next() {
			return nil, cmp.Or(rows.Close(), io.EOF)
		}
		return rows.Columns(excelize.Options{RawCellValue: stored})
	}, err
}

func firstRows(book *excelize.File, sheet string, stored bool) (rows [][]string, err error) {
	next, err := sheetRows(book, sheet, stored)
	for used := 0; err == nil && used < sheetSampleRows; {
		var cells []string
		if cells, err = next(); err == nil {
			rows, used = append(rows, cells), used+min(1, len(cells))
		}
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return rows, err
}

// notNumber matches how dates, times, truth values and codes with leading zeros are shown.
var notNumber = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(TRUE|FALSE|0\d+)$|\d[-/:]\w|\d\.\d+\.\d|(?i)\b(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)`)
})

// shownColumns marks the columns whose stored numbers stand for something else. There is a mark for each column.
func shownColumns(book *excelize.File, sheet string) ([]bool, error) {
	stored, err := firstRows(book, sheet, true)
	if err != nil {
		return nil, err
	}
	shown, err := firstRows(book, sheet, false)
	var marks []bool
	for i, cells := range stored[:min(len(stored), len(shown))] {
		marks = append(marks, make([]bool, max(0, len(cells)-len(marks)))...)
		for j, cell := range cells[:min(len(cells), len(shown[i]))] {
			marks[j] = marks[j] || cell != shown[i][j] && notNumber().MatchString(shown[i][j])
		}
	}
	return marks, err
}

// sheetText gives each row of a sheet a line, so that rows keep their numbers.
func sheetText(book *excelize.File, sheet string) (io.Reader, error) {
	asShown, err := shownColumns(book, sheet)
	if err != nil {
		return nil, err
	}
	nextStored, err := sheetRows(book, sheet, true)
	if err != nil {
		return nil, err
	}
	nextShown := func() ([]string, error) { return nil, nil }
	if slices.Contains(asShown, true) {
		nextShown, err = sheetRows(book, sheet, false)
	}
	return &generatedReader{generate: func(line []byte) (_ []byte, err error) {
		defer recoverDamage(&err)
		cells, err := nextStored()
		shown, _ := nextShown() // it fails where the stored row does
		if err != nil {
			return nil, err
		}
		if filled(cells) > 0 {
			cells = append(cells, make([]string, max(0, len(asShown)-len(cells)))...)
		}
		for j, cell := range cells {
			if j < min(len(shown), len(asShown)) && asShown[j] && notNumber().MatchString(shown[j]) {
				cell = shown[j]
			}
			if strings.ContainsAny(cell, "\t\r\n\"") {
				cell = quoteCell(strings.Join(strings.Fields(cell), " "))
			}
			line = append(append(line, cell...), '\t')
		}
		return append(line[:max(0, len(line)-1)], '\n'), nil
	}}, err
}
