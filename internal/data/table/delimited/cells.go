package delimited

import (
	"math"
	"slices"
	"strings"

	"github.com/concord/concord/internal/data/table/scan"
)

// This file reads columns of text that come from no file, such as a DataFrame's, as those of a comma-separated file are read.

// NumberForm is how a column writes its numbers.
type NumberForm struct {
	DecimalComma bool
	VectorLength int // 0 for plain numbers
}

// Cells is some of a column's text.
type Cells struct {
	Name   string
	Number int  // of the column, from 1
	Used   bool // as in Options.Used
	Texts  []string
}

// MissingTexts lists the cells that stand for a missing value in a column of text.
func MissingTexts() []string { return slices.Clone(scan.MissingTexts) }

// FindForms returns, from their first cells, the form of each column's numbers, or nil for a column of text.
func FindForms(columns []Cells) []*NumberForm {
	var all []Record
	for _, column := range columns {
		all = append(all, Record{Cells: column.Texts})
	}
	point, _ := ChoosePoint(all, ',', scan.Options{}) // between commas it is never in doubt
	forms := make([]*NumberForm, len(columns))
	for j, column := range columns {
		s := &sample{header: column.Name != ""}
		s.Point = point
		if length := s.vectorLength(column.Texts); length > 0 || s.roleOf(column.Texts, column.Name, column.Number-1, column.Used) == scan.NumberRole {
			forms[j] = &NumberForm{DecimalComma: point == ',', VectorLength: length}
		}
	}
	return forms
}

// Parse returns the places of the cells that are missing values, and the numbers of the others.
// It stops at the first cell that is no finite number, and returns its place; or else -1.
func (f NumberForm) Parse(cells []string) (gaps []int32, numbers []float64, stray int) {
	s := scan.Notation{Point: '.'}
	if f.DecimalComma {
		s.Point = ','
	}
	for i, cell := range cells {
		had, ok := len(numbers), true
		switch value, kind := s.Read(strings.TrimSpace(cell)); {
		case kind == scan.MissingCell:
			gaps = append(gaps, int32(i))
		case f.VectorLength > 0:
			numbers, ok = appendVector(numbers, cell)
			ok = ok && len(numbers) == had+f.VectorLength
		default:
			numbers = append(numbers, value)
			ok = kind == scan.NumberCell && !math.IsInf(value, 0)
		}
		if !ok {
			return gaps, numbers[:had], i
		}
	}
	return gaps, numbers, -1
}
