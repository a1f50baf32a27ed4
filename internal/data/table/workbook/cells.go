package workbook

import (
	"archive/zip"
	"encoding/xml"
	"errors"
	"io"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/xuri/excelize/v2"

	"github.com/concord/concord/internal/data/table/scan"
)

// Excelize gives a row's values without their types, formats and formulas, so a sheet's XML is read here.

// sheetCell is a cell as it is stored (ECMA-376, part 1, 18.3.1.4).
type sheetCell struct {
	kind       string // "n" for a number, "b" for a truth value, and others for text
	value      string
	style      int
	hasValue   bool
	hasFormula bool
}

// sheetRow is a row that has values or formulas, with each cell in the place of its column.
type sheetRow struct {
	number int
	cells  []sheetCell
}

// workbook is an open .xlsx file.
type workbook struct {
	*excelize.File
	parts   map[string]*zip.File // by the id of their relationship
	strings []string             // that cells share
}

// findParts follows the relationships of the main part to the sheets and the shared strings.
func (w *workbook) findParts(archive *zip.Reader, main string) error {
	byName := map[string]*zip.File{}
	for _, f := range archive.File {
		byName[partName(f.Name)] = f
	}
	var list struct {
		Relationship []struct {
			ID     string `xml:"Id,attr"`
			Type   string `xml:",attr"`
			Target string `xml:",attr"`
		}
	}
	folder, base := path.Split(partName(main))
	decoder, err := w.decoder(byName[folder+"_rels/"+base+".rels"])
	if err == nil {
		err = decoder.Decode(&list)
	}
	w.parts = map[string]*zip.File{}
	for _, r := range list.Relationship {
		if !strings.HasPrefix(r.Target, "/") {
			r.Target = folder + r.Target
		}
		w.parts[r.ID] = byName[partName(r.Target)]
		if strings.HasSuffix(r.Type, "/sharedStrings") && w.parts[r.ID] != nil && err == nil {
			err = w.readStrings(w.parts[r.ID])
		}
	}
	return err
}

func partName(name string) string {
	return path.Join("/", strings.ToLower(strings.ReplaceAll(name, `\`, "/")))
}

func (w *workbook) decoder(part *zip.File) (*xml.Decoder, error) {
	if part == nil {
		return nil, errors.New("a part of the workbook is absent")
	}
	content, err := part.Open() // which holds no file open
	if err != nil {
		return nil, err
	}
	decoder := xml.NewDecoder(content)
	decoder.CharsetReader = w.CharsetReader
	return decoder, nil
}

func (w *workbook) readStrings(part *zip.File) error {
	decoder, err := w.decoder(part)
	for err == nil {
		var token xml.Token
		token, err = decoder.RawToken()
		if start, ok := token.(xml.StartElement); ok && start.Name.Local == "si" {
			var item sheetCell
			err = item.readContent(decoder, "si")
			w.strings = append(w.strings, item.value)
		}
	}
	return scan.ReplaceEOF(err, nil)
}

// rows returns what yields the rows of a sheet, and then io.EOF.
func (w *workbook) rows(sheet string) (func() (sheetRow, error), error) {
	var part *zip.File
	for _, listed := range w.WorkBook.Sheets.Sheet {
		if listed.Name == sheet {
			part = w.parts[listed.ID]
		}
	}
	decoder, err := w.decoder(part)
	number, open := 0, false
	return func() (row sheetRow, err error) {
		for err == nil {
			var token xml.Token
			switch token, err = decoder.RawToken(); token := token.(type) {
			case xml.StartElement:
				open = open || token.Name.Local == "sheetData"
				if token.Name.Local == "row" {
					stated, _ := strconv.Atoi(attribute(token, "r")) // it may be left out
					number = max(number+1, min(stated, excelize.TotalRows))
				} else if token.Name.Local == "c" && open {
					row.cells, err = w.appendCell(row.cells, decoder, token)
				}
			case xml.EndElement:
				open = open && token.Name.Local != "sheetData"
				if token.Name.Local != "row" {
					continue
				}
				if slices.ContainsFunc(row.cells, func(c sheetCell) bool { return c.value != "" || c.hasFormula }) {
					row.number = number
					return row, nil
				}
				row.cells = row.cells[:0] // they were only formatted
			}
		}
		if open {
			err = scan.ReplaceEOF(err, io.ErrUnexpectedEOF)
		}
		return row, err
	}, err
}

func attribute(element xml.StartElement, name string) string {
	for _, a := range element.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}

// appendCell reads the cell that has just started, and puts it in its place.
func (w *workbook) appendCell(cells []sheetCell, decoder *xml.Decoder, start xml.StartElement) ([]sheetCell, error) {
	cell, column := sheetCell{kind: attribute(start, "t")}, len(cells)+1
	cell.style, _ = strconv.Atoi(attribute(start, "s")) // by default the first
	if err := cell.readContent(decoder, "c"); err != nil {
		return nil, err
	}
	if name := attribute(start, "r"); name != "" {
		column, _, _ = excelize.CellNameToCoordinates(name) // less than 1 for a bad name
	}
	if column <= len(cells) || column > excelize.MaxColumns {
		return nil, errors.New("the cells of a row are out of order")
	}
	switch {
	case cell.kind == "":
		cell.kind = "n"
	case cell.kind == "s" && cell.value != "":
		index, err := strconv.Atoi(strings.TrimSpace(cell.value))
		if err != nil || index < 0 || index >= len(w.strings) {
			return nil, errors.New("a cell's text is absent")
		}
		cell.value = w.strings[index]
	}
	cells = append(cells, make([]sheetCell, column-1-len(cells))...)
	return append(cells, cell), nil
}

// readContent reads up to the end of an element. Rich text comes in runs, beside a guide to pronouncing it.
func (c *sheetCell) readContent(decoder *xml.Decoder, element string) error {
	var value strings.Builder
	inValue, inGuide := false, false
	for {
		token, err := decoder.RawToken()
		switch token := token.(type) {
		case nil:
			return scan.ReplaceEOF(err, io.ErrUnexpectedEOF)
		case xml.StartElement:
			name := token.Name.Local
			inValue, inGuide = name == "v" || name == "t", inGuide || name == "rPh"
			c.hasValue, c.hasFormula = c.hasValue || inValue, c.hasFormula || name == "f"
		case xml.CharData:
			if inValue && !inGuide {
				value.Write(token)
			}
		case xml.EndElement:
			if token.Name.Local == element {
				c.value = unescapeSheetText(value.String())
				return nil
			}
			inValue, inGuide = false, inGuide && token.Name.Local != "rPh"
		}
	}
}

var sheetEscape = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`_x[0-9a-fA-F]{4}_`) })

// unescapeSheetText decodes the characters that XML cannot hold, such as _x000D_.
func unescapeSheetText(text string) string {
	if !strings.Contains(text, "_x") {
		return text
	}
	return sheetEscape().ReplaceAllStringFunc(text, func(escape string) string {
		code, _ := strconv.ParseUint(escape[2:6], 16, 16)
		return string(rune(code))
	})
}
