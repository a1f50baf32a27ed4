package table

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
)

// profile counts the kinds of a column's cells.
type profile struct {
	numbers, words int
	fractions      int // numbers with a decimal mark
}

func (s *sample) profile(cells []string) profile {
	var p profile
	for _, cell := range cells {
		switch s.kind(cell) {
		case numberCell:
			p.numbers++
			if strings.IndexByte(cell, s.point) >= 0 {
				p.fractions++
			}
		case wordCell:
			p.words++
		case gapCell:
		}
	}
	return p
}

// assignRoles decides which columns are numbers, which are text, and which holds the ids.
func (s *sample) assignRoles() error {
	s.roles = make([]role, s.width)
	used := map[int]bool{}
	for _, name := range s.options.Used {
		used[findColumn(s.names, name)] = true
	}
	for j := range s.roles {
		cells := column(s.rows, j)
		switch unused := len(used) > 0 && !used[j] && !used[-1]; {
		case s.isLocus(j) && !used[j], unused && s.profile(cells).words > 0:
			s.roles[j] = textRole
		default:
			s.roles[j] = s.roleOf(cells, s.names[j], j, used[j])
		}
	}
	s.findMargins()
	s.findVectors()
	id, err := s.applyOptions(s.rows, s.header, s.options)
	if err != nil {
		return err
	}
	s.settleVectors()
	s.followFirstShard()
	// Where nothing but its place tells an item, an empty row must keep its place.
	s.emptyRows = id < 0 && (s.options.Labels || !slices.Contains(s.roles, textRole)) && !slices.Contains(s.roles, unusedRole)
	return nil
}

// applyOptions marks the id column, which it returns, and the columns that are wanted as text.
func (l *layout) applyOptions(rows []record, header bool, options Options) (int, error) {
	id, err := chooseID(l.names, l.roles, header, func(j int) []string { return column(rows, j) }, options)
	for _, name := range options.Text {
		if j := findColumn(l.names, name); j >= 0 {
			l.roles[j] = textRole
		}
	}
	for j, role := range l.roles {
		if j == id {
			l.roles[j] = idRole
		} else if role == numberRole && options.Labels {
			l.roles[j] = textRole
		}
	}
	return id, err
}

// roleOf tells numbers from text, in column j. A few words among numbers leave it
// numeric, so that they are reported and the column is not silently lost.
func (s *sample) roleOf(cells []string, name string, j int, used bool) role {
	p := s.profile(cells)
	switch {
	case p.numbers+p.words == 0:
		s.undecided = append(s.undecided, j)
		return numberRole
	case p.words == 0 && s.header && p.fractions == 0 && !used && !s.options.Labels && areCodes(cells, j):
		s.notef("%s has leading zeros, and is read as text", columnName(j, name))
		return textRole
	case p.words == 0:
		return numberRole
	case p.numbers == 0 && !s.options.Labels && s.haveUnit(cells):
		s.notef("%s has a unit in every cell, and is read as text; take the unit out to make it a feature", columnName(j, name))
		return textRole
	case p.numbers == 0 || s.options.Labels:
		return textRole
	}
	words := slices.DeleteFunc(slices.Clone(cells), func(cell string) bool { return s.kind(cell) != wordCell })
	varied := len(tally(words)) > 2 && 10*p.words > p.numbers && p.fractions == 0
	if p.words <= p.numbers && !varied && !isIDName(name) {
		return numberRole
	}
	if 4*p.numbers > p.words && !isIDName(name) {
		s.notef("%s mixes numbers with words such as %s, and is read as text", columnName(j, name), quoted(words[0]))
	}
	return textRole
}

// isLocus recognises the columns that place a gene on the genome, which featureCounts
// and BED files have before the samples.
func (s *sample) isLocus(j int) bool {
	is := func(name string, words ...string) bool { return slices.Contains(words, strings.ToLower(name)) }
	if !is(s.names[j], "chr", "chrom", "start", "end", "strand", "length") {
		return false
	}
	chromosome := slices.IndexFunc(s.names[:j+1], func(name string) bool { return is(name, "chr", "chrom", "#chr", "#chrom", "chromosome") })
	return s.names[0] == "Geneid" || s.options.Transpose && chromosome >= 0
}

// settleLateColumns looks further for the first value of each column that the sample left empty.
func (s *sample) settleLateColumns(text *lines) error {
	late, left := make([]bool, len(s.roles)), 0
	for _, j := range s.undecided {
		if j < len(late) && s.roles[j] == numberRole {
			late[j], left = true, left+1
		}
	}
	if left == 0 || text.live || s.options.like != nil {
		return nil
	}
	err := text.fill(longSampleBytes)
	rest := text.text()[:strings.LastIndexByte(text.text(), '\n')+1]
	if text.ended {
		rest = text.text()
	}
	for i := 0; i < len(rest) && left > 0; {
		if next := s.skipLine(rest, i); next > i {
			i = next
			continue
		}
		for j, last := 0, false; !last; j++ {
			var cell string
			if cell, i, last = s.cell(rest, i); j < len(late) && late[j] && s.kind(cell) != gapCell {
				if late[j], left = false, left-1; s.kind(cell) == wordCell {
					s.roles[j], s.emptyRows = textRole, false
				}
			}
		}
	}
	return err
}

// haveUnit recognises a column of numbers that all end in one word, such as "12.5 cm".
func (s *sample) haveUnit(cells []string) bool {
	unit := ""
	return !slices.ContainsFunc(cells, func(cell string) bool {
		if s.isMissingText(cell) {
			return false
		}
		_, end := scanNumber(cell, 0, s.point)
		unit = cmp.Or(unit, cell[end:])
		return end == 0 || cell[end:] != unit || strings.ContainsFunc(strings.TrimRight(unit, "23"), unicode.IsDigit)
	})
}

// areCodes recognises digits of one length, some with a leading zero, such as the postcode 01005.
// Three digits are more often a bearing or an amount, unless they come first.
func areCodes(cells []string, j int) bool {
	length, padded := 0, false
	for _, cell := range cells {
		if cell == "" || isMissingNumber(cell) {
			continue
		}
		if len(cell) < 3+min(j, 1) || length > 0 && len(cell) != length || strings.Trim(cell, "0123456789") != "" {
			return false
		}
		length, padded = len(cell), padded || cell[0] == '0'
	}
	return padded
}

// findMargins sets aside the columns with neither a name nor a cell: all of
// them under a header, and otherwise those at either side.
func (s *sample) findMargins() {
	empty := func(j int) bool { return s.names[j] == "" && s.isEmptyColumn(j) }
	for s.width > 1 && empty(s.width-1) && (s.header || !s.options.Live) {
		s.width--
	}
	s.roles, s.names = s.roles[:s.width], s.names[:s.width]
	for j := range s.width - 1 {
		if empty(j) && (s.header || !s.options.Live && (j == 0 || s.roles[j-1] == unusedRole)) {
			s.roles[j] = unusedRole
		}
	}
}

// followFirstShard gives the columns the kinds that they had in the first of several files.
func (s *sample) followFirstShard() {
	like := s.options.like
	if like == nil || len(like.Columns) != len(s.schema().Columns) {
		return
	}
	columns := like.Columns
	for j, role := range s.roles {
		if role == numberRole || role == textRole {
			if s.roles[j] = numberRole; columns[0].Text {
				s.roles[j] = textRole
			}
			columns = columns[1:]
		}
	}
}
