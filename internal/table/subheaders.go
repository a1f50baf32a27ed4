package table

import (
	"slices"
	"strings"
)

// findSubheaders takes out the rows of words under the header: units, or, in a
// table whose columns are the items, rows such as "class,ALL,AML" that describe them.
func (s *sample) findSubheaders(line int) {
	for len(s.rows) > 1 && !s.options.Labels {
		name, words, ok := s.subheader(s.rows[0].cells)
		switch {
		case ok && s.options.Transpose && name != "" && words > 1:
			s.described = append(s.described, textColumn{ownText(name), s.rows[0].cells})
		case ok && (name == "" || strings.Contains(strings.ToLower(name), "unit") || strings.ContainsAny(name[:1], "([")):
			s.notef("passed over the units in row %d", line+strings.Count(s.text[:s.rows[0].start], "\n"))
		default:
			return
		}
		s.rows = s.rows[1:]
	}
}

// subheader recognises a row with no number, and a word or a dash in most of several
// numeric columns. It returns its first word in another column, and counts those words.
func (s *sample) subheader(cells []string) (name string, words int, ok bool) {
	numeric, dashes := 0, 0
	for j, cell := range cells[:min(len(cells), s.width)] {
		switch kind := s.kind(cell); {
		case kind == numberCell:
			return "", 0, false
		case !s.numeric[j]:
			if name == "" && kind == wordCell {
				name = cell
			}
			continue
		case kind == wordCell:
			words++
		case strings.Contains(cell, "-"):
			dashes++
		}
		numeric++
	}
	// Dashes alone are missing values, unless an empty id stands beside them.
	return name, words, len(cells) >= s.width && numeric > 1 && 2*(words+dashes) > numeric && (words > 0 || numeric < s.width)
}

// itemNotes returns the cells of the describing rows that lie in numeric columns.
func (s *sample) itemNotes() []textColumn {
	notes := slices.Clone(s.described)
	for i, row := range s.described {
		notes[i].cells = nil
		for j, role := range s.roles {
			if cell := row.cells[j]; role == numberRole && s.isMissingText(cell) {
				notes[i].cells = append(notes[i].cells, "")
			} else if role == numberRole {
				notes[i].cells = append(notes[i].cells, ownText(cell))
			}
		}
	}
	return notes
}
