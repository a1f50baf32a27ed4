// Package workbook reads a sheet of an Excel workbook.
package workbook

import (
	"archive/zip"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/data/table/delimited"
	"github.com/concord/concord/internal/data/table/scan"
)

// Format is Excel's .xlsx, which is a zip archive.
var Format = scan.Format{Name: "xlsx", Extensions: []string{".xlsx"}, Magic: []string{"PK\x03\x04"}, Read: readWorkbook}

// sheetSampleRows is how many rows tell a sheet's width and its decimal mark.
const sheetSampleRows = 100

func readWorkbook(t *scan.Table, in *scan.Input, options scan.Options) (err error) {
	defer scan.RecoverDamage(&err)
	source, size, err := in.Whole()
	if err != nil {
		return err
	}
	book, err := openWorkbook(source, size)
	if err != nil {
		return err
	}
	t.Closers = append(t.Closers, book.Close)
	sheet, err := chooseSheet(book, options.Sheet)
	if err != nil {
		return err
	}
	if sheets := book.GetSheetList(); len(sheets) > 1 && options.Sheet == "" {
		t.Notef("the workbook has the sheets %s (--sheet chooses)", scan.Listed(sheets))
	}
	text, err := newSheetText(book, sheet, options)
	if err != nil {
		return err
	}
	rows := &scan.GeneratedReader{Generate: text.appendRow}
	options.Delimiter, options.Decimal = "tab", string(text.point)
	err = delimited.ReadLines(t, scan.NewLines(&scan.GuardedReader{Reader: rows, Packed: &scan.CountingReader{Count: size}}, false), options)
	_, header, _ := strings.Cut(t.Description, ",")
	t.Description = "sheet " + scan.Quoted(sheet) + " of a workbook," + header
	return err
}

func openWorkbook(source io.ReaderAt, size int64) (*workbook, error) {
	archive, err := zip.NewReader(source, size)
	if err != nil {
		return nil, scan.DamagedError(err)
	}
	main := slices.IndexFunc(archive.File, func(f *zip.File) bool { return strings.HasSuffix(strings.ToLower(f.Name), "workbook.xml") })
	if main < 0 {
		return nil, fault.Invalidf("this is a zip archive, but not an .xlsx workbook; unpack it, or save the table as .xlsx or CSV")
	}
	var unpacked int64 // archive/zip refuses to give more than is declared
	for _, f := range archive.File {
		unpacked += int64(min(f.UncompressedSize64, 1<<40))
	}
	if err := scan.CheckExpansion(size, unpacked); err != nil {
		return nil, err
	}
	if unpacked > scan.MaxWorkbookBytes {
		return nil, fault.TooLargef("the workbook unpacks to %d MiB, and the limit is %d; save the sheet as CSV", unpacked>>20, scan.MaxWorkbookBytes>>20)
	}
	file, err := excelize.OpenReader(io.NewSectionReader(source, 0, size), excelize.Options{
		UnzipSizeLimit: scan.MaxWorkbookBytes, UnzipXMLSizeLimit: scan.MaxWorkbookBytes, ShortDatePattern: "yyyy-mm-dd",
	})
	if err != nil {
		return nil, scan.DamagedError(err)
	}
	book := &workbook{File: file}
	if err := book.findParts(archive, archive.File[main].Name); err != nil {
		return nil, errors.Join(scan.DamagedError(err), book.Close())
	}
	return book, nil
}

// chooseSheet returns the sheet asked for, or else the first visible one that is
// mostly rows with numbers, or else the first with most rows.
func chooseSheet(book *workbook, asked string) (string, error) {
	sheets := book.GetSheetList()
	if len(sheets) == 0 {
		return "", scan.ErrNoRows
	}
	if asked != "" {
		if i := scan.FindColumn(sheets, asked); i >= 0 {
			return sheets[i], nil
		}
		return "", fault.Invalidf("--sheet: there is no sheet %s, only %s", scan.Quoted(asked), scan.Listed(sheets))
	}
	fullest, best := sheets[0], 0
	for _, sheet := range sheets {
		if visible, _ := book.GetSheetVisible(sheet); !visible {
			continue
		}
		rows, _, err := book.firstRows(sheet) // a chart has none
		if err != nil {
			return "", scan.DamagedError(err)
		}
		used, numeric := 0, 0
		for _, row := range rows {
			if row.hasValues() {
				used++
			}
			if slices.ContainsFunc(row.cells, func(cell sheetCell) bool { return scan.IsNumber(cell.value) }) {
				numeric++
			}
		}
		if numeric > 2 && 2*numeric > used {
			return sheet, nil
		}
		if used+numeric > best {
			fullest, best = sheet, used+numeric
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
	return rows, next, scan.ReplaceEOF(err, nil)
}

func (r sheetRow) hasValues() bool {
	return slices.ContainsFunc(r.cells, func(cell sheetCell) bool { return cell.value != "" })
}
