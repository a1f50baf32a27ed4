package table

import (
	"slices"
	"strings"

	"github.com/concord/concord/internal/core/fault"
)

// readARFF reads Weka's format, whose header gives each column's type.
func (t *Table) readARFF(text *lines, options Options) error {
	l := &layout{dialect: dialect{delimiter: ',', arff: true}, spelling: spelling{point: '.', missing: options.Missing}}
	for {
		line, err := text.filledLine("%")
		if err != nil {
			return orAtEnd(err, fault.Invalidf("the ARFF file has no @data line"))
		}
		words := dialect{delimiter: ' ', arff: true}
		keyword, i, _ := words.cell(line, 0)
		if keyword = strings.ToLower(keyword); keyword == "@data" {
			break
		} else if keyword != "@attribute" {
			continue
		}
		name, i, _ := words.cell(strings.Replace(line, "{", " {", 1), i)
		kind, _, _ := words.cell(strings.ToLower(line), min(i, len(line)))
		l.names, l.roles = append(l.names, ownText(name)), append(l.roles, textRole)
		if kind == "relational" {
			return fault.Invalidf("row %d: relational ARFF attributes are not supported", text.number-1)
		} else if slices.Contains([]string{"numeric", "real", "integer"}, kind) {
			l.roles[len(l.roles)-1] = numberRole
		}
		if err := checkColumns(len(l.roles)); err != nil {
			return err
		}
	}
	if err := fillSample(text); err != nil {
		return err
	}
	rows := slices.DeleteFunc(l.records(text.text(), typedRows, nil), func(r record) bool { return strings.HasPrefix(r.cells[0], "%") })
	if len(rows) == 0 || len(l.roles) == 0 {
		return errNoRows
	}
	if _, err := l.applyOptions(rows, true, options); err != nil {
		return err
	}
	t.format = "ARFF"
	t.readRows(text, l)
	return nil
}
