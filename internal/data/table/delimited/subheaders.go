package delimited

import (
	"slices"
	"strings"

	"github.com/concord/concord/internal/data/table/scan"
)

// maxHeaderRows is how far down the end of a header is sought.
const maxHeaderRows = 5

// joinLevels makes one row, with names such as weight_mean, of pandas' header of several.
// That header ends in a row which names the index and is otherwise empty.
func (s *sample) joinLevels() bool {
	top := s.rows[0].Cells
	end := slices.IndexFunc(s.rows[:min(len(s.rows)-1, maxHeaderRows)], func(r Record) bool {
		n := scan.CountFilled(r.Cells)
		return len(r.Cells) == len(top) && n < len(top) && s.profile(r.Cells[:n]).words == n && scan.CountFilled(top[1:n]) == 0
	})
	if end < 2 {
		return false
	}
	names := s.rows[end].Cells
	index := scan.CountFilled(names)
	// An item without values looks the same, so the rows above it must be unlike items.
	repeats := !scan.AllDistinct(top[index:]) && s.profile(top[index:]).words == len(top)-index
	if !repeats && (top[0] != "" || s.rows[1].Cells[0] != "" && !s.numeric[0]) {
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
		name, words, ok := s.subheader(s.rows[0].Cells)
		switch {
		case ok && s.options.Transpose && name != "" && words > 1:
			s.described = append(s.described, scan.TextColumn{Name: scan.CloneText(name), Cells: s.rows[0].Cells})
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
		switch kind := s.Kind(cell); {
		case kind == scan.NumberCell:
			return "", 0, false
		case !s.numeric[j]:
			if name == "" && kind == scan.TextCell {
				name = cell
			}
			continue
		case kind == scan.TextCell:
			words++
		case strings.Contains(cell, "-"):
			dashes++
		}
		numeric++
	}
	// Dashes alone are missing values, unless an empty id stands beside them.
	return name, words, len(cells) >= s.width && numeric > 1 && 2*(words+dashes) > numeric && (words > 0 || numeric < s.width)
}

// ItemNotes returns the cells of the describing rows that lie in numeric columns.
func (s *sample) itemNotes() []scan.TextColumn {
	notes := slices.Clone(s.described)
	for i, row := range s.described {
		notes[i].Cells = nil
		for j, role := range s.Roles {
			if cell := row.Cells[j]; role == scan.NumberRole && s.IsMissingText(cell) {
				notes[i].Cells = append(notes[i].Cells, "")
			} else if role == scan.NumberRole {
				notes[i].Cells = append(notes[i].Cells, scan.CloneText(cell))
			}
		}
	}
	return notes
}
