package table

import (
	"archive/zip"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/concord/concord/internal/core/fault"
)

// sheetSampleRows is how many rows tell a sheet's width and its decimal mark.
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
	text, err := newSheetText(book, sheet, options)
	if err != nil {
		return err
	}
	rows := &generatedReader{generate: text.appendRow}
	options.Delimiter, options.Decimal = "tab", string(text.point)
	err = t.readDelimited(newLines(&guardedReader{Reader: rows, packed: &countingReader{count: size}}, false), options)
	_, header, _ := strings.Cut(t.format, ",")
	t.format = "sheet " + quoted(sheet) + " of a workbook," + header
	return err
}

func openWorkbook(source io.ReaderAt, size int64) (*workbook, error) {
	archive, err := zip.NewReader(source, size)
	if err != nil {
		return nil, damagedError(err)
	}
	main := slices.IndexFunc(archive.File, func(f *zip.File) bool { return strings.HasSuffix(strings.ToLower(f.Name), "workbook.xml") })
	if main < 0 {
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
	file, err := excelize.OpenReader(io.NewSectionReader(source, 0, size), excelize.Options{
		UnzipSizeLimit: maxWorkbookBytes, UnzipXMLSizeLimit: maxWorkbookBytes, ShortDatePattern: "yyyy-mm-dd",
	})
	if err != nil {
		return nil, damagedError(err)
	}
	book := &workbook{File: file}
	if err := book.findParts(archive, archive.File[main].Name); err != nil {
		return nil, errors.Join(damagedError(err), book.Close())
	}
	return book, nil
}

// chooseSheet returns the sheet asked for, or else the first visible one that is
// mostly rows with numbers, or else the first with most rows.
func chooseSheet(book *workbook, asked string) (string, error) {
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
		if visible, _ := book.GetSheetVisible(sheet); !visible {
			continue
		}
		rows, _, err := book.firstRows(sheet) // a chart has none
		if err != nil {
			return "", damagedError(err)
		}
		used, numeric := 0, 0
		for _, row := range rows {
			if row.hasValues() {
				used++
			}
			if slices.ContainsFunc(row.cells, func(cell sheetCell) bool { return isNumber(cell.value) }) {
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

// firstRows returns the first rows of a sheet, and what yields the rest.
func (w *workbook) firstRows(sheet string) (rows []sheetRow, next func() (sheetRow, error), err error) {
	next, err = w.rows(sheet)
	for used := 0; err == nil && used < sheetSampleRows; {
		var row sheetRow
		if row, err = next(); err == nil {
			rows = append(rows, row)
		}
		if row.hasValues() {
			used++
		}
	}
	return rows, next, orAtEnd(err, nil)
}

func (r sheetRow) hasValues() bool {
	return slices.ContainsFunc(r.cells, func(cell sheetCell) bool { return cell.value != "" })
}
