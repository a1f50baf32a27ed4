// Package arff reads Weka's files.
package arff

import (
	"slices"
	"strings"

	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/data/table/delimited"
	"github.com/concord/concord/internal/data/table/scan"
)

// Format is Weka's attribute-relation file format.
var Format = scan.Format{Name: "arff", Read: readARFF, Detect: func(head, extension string, _ scan.Options) bool {
	return extension == ".arff" || strings.Contains("\n"+strings.ToLower(head), "\n@relation")
}}

// readARFF reads Weka's format, whose header gives each column's type.
func readARFF(t *scan.Table, in *scan.Input, options scan.Options) error {
	text := scan.NewLines(in, options.Live)
	l := &delimited.Layout{Dialect: delimited.Dialect{Delimiter: ',', ARFF: true}, Notation: scan.Notation{Point: '.', Missing: options.Missing}}
	for {
		line, err := text.NonBlankLine("%")
		if err != nil {
			return scan.ReplaceEOF(err, fault.Invalidf("the ARFF file has no @data line"))
		}
		words := delimited.Dialect{Delimiter: ' ', ARFF: true}
		keyword, i, _ := words.Cell(line, 0)
		keyword = strings.ToLower(keyword)
		if keyword == "@data" {
			break
		} else if keyword != "@attribute" {
			continue
		}
		name, i, _ := words.Cell(strings.Replace(line, "{", " {", 1), i)
		kind, _, _ := words.Cell(strings.ToLower(line), min(i, len(line)))
		l.Names, l.Roles = append(l.Names, scan.CloneText(name)), append(l.Roles, scan.TextRole)
		if kind == "relational" {
			return fault.Invalidf("row %d: relational ARFF attributes are not supported", text.Number-1)
		} else if slices.Contains([]string{"numeric", "real", "integer"}, kind) {
			l.Roles[len(l.Roles)-1] = scan.NumberRole
		}
		if err := scan.CheckColumns(len(l.Roles)); err != nil {
			return err
		}
	}
	if err := delimited.FillSample(text); err != nil {
		return err
	}
	rows := slices.DeleteFunc(l.Records(text.Text(), delimited.TypedRows, nil), func(r delimited.Record) bool { return strings.HasPrefix(r.Cells[0], "%") })
	if len(rows) == 0 || len(l.Roles) == 0 {
		return scan.ErrNoRows
	}
	if _, err := l.ApplyOptions(rows, true, options); err != nil {
		return err
	}
	t.Description = "ARFF"
	delimited.ReadRows(t, text, l)
	return nil
}
