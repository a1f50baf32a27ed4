package workbook_test

import (
	"errors"
	"strconv"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"

	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/data/table"
	"github.com/concord/concord/internal/data/table/tabletest"
	"github.com/concord/concord/internal/testenv/must"
)

// studyBook saves a cover sheet and then a table, whose last mass is given.
func studyBook(t *testing.T, mass any) string {
	t.Helper()
	book := excelize.NewFile()
	must.Get(book.NewSheet("Data"))
	must.Do(book.SetCellValue("Sheet1", "A1", "About this study"))
	day := time.Date(2024, 3, 9, 0, 0, 0, 0, time.UTC)
	for i, row := range [][]any{
		{"Results"},
		{},
		{"zip", "mass\n(g)", "seen", "ok", "y"},
		{1005, 1.23456789, day, true, 1},
		{10115, 2, day, false},
		{},
		{1006, mass, day, true, "NA"},
	} {
		must.Do(book.SetSheetRow("Data", "B"+strconv.Itoa(i+1), &row))
	}
	for column, format := range map[string]string{"B": "00000", "C": "0.0", "D": "dd/mm/yyyy"} {
		style := must.Get(book.NewStyle(&excelize.Style{CustomNumFmt: &format}))
		must.Do(book.SetCellStyle("Data", column+"4", column+"7", style))
	}
	return tabletest.File(t, "book.xlsx", must.Get(book.WriteToBuffer()).String())
}

func TestWorkbook(t *testing.T) {
	tabletest.Expect(t, "mass (g) seen ok y / 01005: 1.23456789 '09/03/2024' 'TRUE' 1 / 10115: 2 '09/03/2024' 'FALSE' NaN / 01006: 3 '09/03/2024' 'TRUE' NaN", table.Options{}, studyBook(t, 3))
	tabletest.Expect(t, `!no sheet "Dat", only Sheet1, Data`, table.Options{Sheet: "Dat"}, studyBook(t, 3))
	tabletest.Expect(t, `!row 7, column 3 ("mass (g)")`, table.Options{}, studyBook(t, "oops"))
}

// sheet saves rows, after change has had its way with the workbook.
func sheet(t *testing.T, rows [][]any, change func(*excelize.File) error) string {
	t.Helper()
	book := excelize.NewFile()
	for i, row := range rows {
		must.Do(book.SetSheetRow("Sheet1", "A"+strconv.Itoa(i+1), &row))
	}
	if change != nil {
		must.Do(change(book))
	}
	return tabletest.File(t, "book.xlsx", must.Get(book.WriteToBuffer()).String())
}

func TestAStoredNumberIsNotParsedAgain(t *testing.T) {
	path := sheet(t, [][]any{{"x", "typed"}, {1.281, "1,2"}, {2.375, "3,5"}, {1.5e-9, "4,25"}}, nil)
	tabletest.Expect(t, "x typed / 1.281 1.2 / 2.375 3.5 / 1.5e-09 4.25", table.Options{}, path)
	tabletest.Expect(t, "x typed / 1.281 1.2 / 2.375 3.5 / 1.5e-09 4.25", table.Options{Decimal: "comma"}, path)
	tabletest.Expect(t, "x / 1,2: 1.281 / 3,5: 2.375 / 4,25: 1.5e-09", table.Options{Decimal: "point", ID: "typed"}, path)
	tabletest.Expect(t, "!--decimal", table.Options{}, sheet(t, [][]any{{"x"}, {2.5}, {"1,234"}}, nil))
}

func TestACellIsReadByItsFormat(t *testing.T) {
	for format, want := range map[string]string{
		"yyyymmdd": "'2024-03-09'", "yyyy": "'2024-03-09'", "d mmm yy": "'9 Mar 24'", "000000": "'045360'", "00-000": "'45-360'",
		`0.0 "m3/h"`: "45360", `0 "March days"`: "45360", `#,##0,"k"`: "45360", "0.00E+00": "45360", "# ?/?": "45360", "[Red]0;-0": "45360",
	} {
		path := sheet(t, [][]any{{"x", "y"}, {1, 45360}, {2, 45360}}, func(book *excelize.File) error {
			style, err := book.NewStyle(&excelize.Style{CustomNumFmt: &format})
			return errors.Join(err, book.SetCellStyle("Sheet1", "B2", "B3", style))
		})
		tabletest.Expect(t, "x y / 1 "+want+" / 2 "+want, table.Options{}, path)
	}
}

// sheetOfXML saves a sheet's rows as given, in a workbook that may ask to be computed when it is opened.
func sheetOfXML(t *testing.T, stale bool, rows string) string {
	t.Helper()
	return sheet(t, [][]any{{"shared"}}, func(book *excelize.File) error {
		book.Sheet.Clear()
		book.Pkg.Store("xl/worksheets/sheet1.xml", []byte("<worksheet><sheetData>"+rows+"</sheetData></worksheet>"))
		return book.SetCalcProps(&excelize.CalcPropsOptions{FullCalcOnLoad: &stale})
	})
}

// FuzzSheet checks that any rows of a sheet give an input error or a well-formed table.
func FuzzSheet(f *testing.F) {
	f.Add(`<row r="2"><c r="B2" t="s"><v>0</v></c></row><row><c s="1"/></row><row><c r="B4" s="0"><f>1</f><v>1.5</v></c><c t="b"><v>1</v></c></row>`)
	f.Add(`<row><c t="inlineStr"><is><r><t>a_x000D_</t></r><rPh><t>b</t></rPh></is></c></row><row r="1"><c r="C1"><v>2</v></c><c r="A1"/></row>`)
	f.Fuzz(func(t *testing.T, rows string) {
		schema, all, err := tabletest.Read(table.Options{}, sheetOfXML(t, true, rows))
		if err == nil && all.Rows > 0 {
			tabletest.CheckChunk(t, schema, all)
		} else if err != nil && !fault.IsInput(err) {
			t.Fatal(err)
		}
	})
}

func TestFormulasThatWereNeverComputedAreRefused(t *testing.T) {
	// withSums puts formulas, with the given stored values, in column B.
	withSums := func(stale bool, first, second string) string {
		return sheetOfXML(t, stale, `<row><c t="inlineStr"><is><r><t>x</t></r><r><t>_x0031_</t></r></is></c>`+
			`<c t="str"><v>y</v></c></row><row><c><v>1</v></c><c><f>A2</f>`+first+`</c></row><row><c><v>2</v></c><c><f>A3</f>`+second+`</c></row>`)
	}
	const refused = "!cell B2 has never been computed"
	tabletest.Expect(t, refused, table.Options{}, withSums(false, "", ""))
	tabletest.Expect(t, refused, table.Options{}, withSums(true, "<v/>", "<v/>"))
	tabletest.Expect(t, refused, table.Options{}, withSums(true, "<v>0</v>", "<v>0</v>"))
	tabletest.Expect(t, "x1 y / 1 0 / 2 7", table.Options{}, withSums(true, "<v>0</v>", "<v>7</v>"))
	tabletest.Expect(t, "x1 y / 1 0 / 2 0", table.Options{}, withSums(false, "<v>0</v>", "<v>0</v>"))
}
