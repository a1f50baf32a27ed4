package table

import (
	"errors"
	"strconv"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"
)

// workbook saves a cover sheet and then a table, whose last mass is given.
func workbook(t *testing.T, mass any) string {
	t.Helper()
	book := excelize.NewFile()
	_, err := book.NewSheet("Data")
	err = errors.Join(err, book.SetCellValue("Sheet1", "A1", "About this study"))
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
		err = errors.Join(err, book.SetSheetRow("Data", "B"+strconv.Itoa(i+1), &row))
	}
	for column, format := range map[string]string{"B": "00000", "C": "0.0", "D": "dd/mm/yyyy"} {
		style, styleErr := book.NewStyle(&excelize.Style{CustomNumFmt: &format})
		err = errors.Join(err, styleErr, book.SetCellStyle("Data", column+"4", column+"7", style))
	}
	buffer, saveErr := book.WriteToBuffer()
	if err := errors.Join(err, saveErr); err != nil {
		t.Fatal(err)
	}
	return file(t, "book.xlsx", buffer.String())
}

func TestWorkbook(t *testing.T) {
	expect(t, "mass (g) seen ok y / 01005: 1.23456789 '09/03/2024' 'TRUE' 1 / 10115: 2 '09/03/2024' 'FALSE' NaN / 01006: 3 '09/03/2024' 'TRUE' NaN", Options{}, workbook(t, 3))
	expect(t, `!no sheet "Dat", only Sheet1, Data`, Options{Sheet: "Dat"}, workbook(t, 3))
	expect(t, `!row 7, column 3 ("mass (g)")`, Options{}, workbook(t, "oops"))
}
