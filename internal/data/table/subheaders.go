package table

import (
	"slices"
	"strings"
)

// mostHeaderRows is how far down the end of a header is sought.
const mostHeaderRows = 5

// joinLevels makes one row, with names such as weight_mean, of pandas' header of several.
// That header ends in a row which names the index and is otherwise empty.
func (s *sample) joinLevels() bool {
	top := s.rows[0].cells
	end := slices.IndexFunc(s.rows[:min(len(s.rows)-1, mostHeaderRows)], func(r record) bool {
		n := filled(r.cells)
		return len(r.cells) == len(top) && n < len(top) && s.profile(r.cells[:n]).words == n && filled(top[1:n]) == 0
	})
	if end < 2 {
		return false
	}
	names := s.rows[end].cells
	index := filled(names)
	// An item without values looks the same, so the rows above it must be unlike items.
	repeats := !allDistinct(top[index:]) && s.profile(top[index:]).words == len(top)-index
	if !repeats && (top[0] != "" || s.rows[1].cells[0] != "" && !s.numeric[0]) {
		return false
	}
	for j := index; j < len(names); j++ {
		names[j] = strings.Join(slices.DeleteFunc(column(s.rows[:end], j), func(part string) bool { return part == "" }), "_")
	}
	if index == 1 {
		names[0] = "" // which marks the ids
	}
	s.notef("joined the %d rows of the header into one", end+1)
	s.rows = s.rows[end:]
	return true
}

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
