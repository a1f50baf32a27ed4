package delimited

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/concord/concord/internal/data/table/scan"
)

// profile counts the kinds of a column's cells.
type profile struct {
	numbers, words int
	fractions      int // numbers with a decimal mark
}

func (s *sample) profile(cells []string) profile {
	var p profile
	for _, cell := range cells {
		switch s.Kind(cell) {
		case scan.NumberCell:
			p.numbers++
			if strings.IndexByte(cell, s.Point) >= 0 {
				p.fractions++
			}
		case scan.TextCell:
			p.words++
		case scan.MissingCell:
		}
	}
	return p
}

// assignRoles decides which columns are numbers, which are text, and which holds the ids.
func (s *sample) assignRoles() error {
	s.Roles = make([]scan.Role, s.width)
	used := map[int]bool{}
	for _, name := range s.options.Used {
		used[scan.FindColumn(s.Names, name)] = true
	}
	for j := range s.Roles {
		cells := column(s.rows, j)
		switch unused := len(used) > 0 && !used[j] && !used[-1]; {
		case s.isLocus(j) && !used[j], unused && s.profile(cells).words > 0:
			s.Roles[j] = scan.TextRole
		default:
			s.Roles[j] = s.roleOf(cells, s.Names[j], j, used[j])
		}
	}
	s.followStream()
	s.findMargins()
	s.findVectors()
	id, err := s.ApplyOptions(s.rows, s.header, s.options)
	if err != nil {
		return err
	}
	s.settleVectors()
	s.followFirstShard()
	// Where nothing but its place tells an item, an empty row must keep its place.
	s.emptyRows = id < 0 && (s.options.Labels || !slices.Contains(s.Roles, scan.TextRole)) && !slices.Contains(s.Roles, scan.UnusedRole)
	return nil
}

// ApplyOptions marks the id column, which it returns, and the columns that are wanted as text.
func (l *Layout) ApplyOptions(rows []Record, header bool, options scan.Options) (int, error) {
	id, err := scan.ChooseID(l.Names, l.Roles, header, func(j int) []string { return column(rows, j) }, options)
	for _, name := range options.Text {
		if j := scan.FindColumn(l.Names, name); j >= 0 {
			l.Roles[j] = scan.TextRole
		}
	}
	for j, role := range l.Roles {
		if j == id {
			l.Roles[j] = scan.IdRole
		} else if role == scan.NumberRole && options.Labels {
			l.Roles[j] = scan.TextRole
		}
	}
	return id, err
}

// roleOf tells numbers from text, in column j. A few words among numbers leave it
// numeric, so that they are reported and the column is not silently lost.
func (s *sample) roleOf(cells []string, name string, j int, used bool) scan.Role {
	p := s.profile(cells)
	switch {
	case p.numbers+p.words == 0:
		s.undecided = append(s.undecided, j)
		return scan.NumberRole
	case p.words == 0 && s.header && p.fractions == 0 && !used && !s.options.Labels && areCodes(cells, j):
		s.notef("%s has leading zeros, and is read as text", scan.ColumnName(j, name))
		return scan.TextRole
	case p.words == 0:
		return scan.NumberRole
	case p.numbers == 0 && !s.options.Labels && s.haveUnit(cells):
		s.notef("%s has a unit in every cell, and is read as text; take the unit out to make it a feature", scan.ColumnName(j, name))
		return scan.TextRole
	case p.numbers == 0 || s.options.Labels:
		return scan.TextRole
	}
	words := slices.DeleteFunc(slices.Clone(cells), func(cell string) bool { return s.Kind(cell) != scan.TextCell })
	varied := len(scan.Tally(words)) > 2 && 10*p.words > p.numbers && p.fractions == 0
	if p.words <= p.numbers && !varied && !scan.IsIDName(name) {
		return scan.NumberRole
	}
	if 4*p.numbers > p.words && !scan.IsIDName(name) {
		s.notef("%s mixes numbers with words such as %s, and is read as text", scan.ColumnName(j, name), scan.Quoted(words[0]))
	}
	return scan.TextRole
}

// isLocus recognises the columns that place a gene on the genome, which featureCounts
// and BED files have before the samples.
func (s *sample) isLocus(j int) bool {
	is := func(name string, words ...string) bool { return slices.Contains(words, strings.ToLower(name)) }
	if !is(s.Names[j], "chr", "chrom", "start", "end", "strand", "length") {
		return false
	}
	chromosome := slices.IndexFunc(s.Names[:j+1], func(name string) bool { return is(name, "chr", "chrom", "#chr", "#chrom", "chromosome") })
	return s.Names[0] == "Geneid" || s.options.Transpose && chromosome >= 0
}

// settleLateColumns looks further for the first value of each column that the sample left empty.
func (s *sample) settleLateColumns(text *scan.Lines) error {
	late, left := make([]bool, len(s.Roles)), 0
	for _, j := range s.undecided {
		if j < len(late) && s.Roles[j] == scan.NumberRole {
			late[j], left = true, left+1
		}
	}
	if left == 0 || text.Live || s.options.FirstShard != nil {
		return nil
	}
	err := text.Fill(LongSampleBytes)
	rest := text.Text()[:strings.LastIndexByte(text.Text(), '\n')+1]
	if text.Ended {
		rest = text.Text()
	}
	for i := 0; i < len(rest) && left > 0; {
		if next := s.skipLine(rest, i); next > i {
			i = next
			continue
		}
		for j, last := 0, false; !last; j++ {
			var cell string
			cell, i, last = s.Cell(rest, i)
			if j < len(late) && late[j] && s.Kind(cell) != scan.MissingCell {
				late[j], left = false, left-1
				if s.Kind(cell) == scan.TextCell {
					s.Roles[j], s.emptyRows = scan.TextRole, false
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
		if s.IsMissingText(cell) {
			return false
		}
		_, end := scan.ScanNumber(cell, 0, s.Point)
		unit = cmp.Or(unit, cell[end:])
		return end == 0 || cell[end:] != unit || strings.ContainsFunc(strings.TrimRight(unit, "23"), unicode.IsDigit)
	})
}

// areCodes recognises digits of one length, some with a leading zero, such as the postcode 01005.
// Three digits are more often a bearing or an amount, unless they come first.
func areCodes(cells []string, j int) bool {
	length, padded := 0, false
	for _, cell := range cells {
		if cell == "" || scan.IsMissingNumber(cell) {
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
	empty := func(j int) bool { return s.Names[j] == "" && s.isEmptyColumn(j) }
	for s.width > 1 && empty(s.width-1) && (s.header || !s.options.Live) {
		s.width--
	}
	s.Roles, s.Names = s.Roles[:s.width], s.Names[:s.width]
	for j := range s.width - 1 {
		if empty(j) && (s.header || !s.options.Live && (j == 0 || s.Roles[j-1] == scan.UnusedRole)) {
			s.Roles[j] = scan.UnusedRole
		}
	}
}

// followStream gives the columns the kinds that those of the same names have in the stream.
func (s *sample) followStream() {
	if s.options.Stream == nil {
		return
	}
	roles := map[string]scan.Role{}
	for _, column := range s.options.Stream.Columns {
		if roles[column.Name] = scan.NumberRole; column.Text {
			roles[column.Name] = scan.TextRole
		}
	}
	for j, name := range s.Names {
		if role, known := roles[name]; known && name != "" {
			s.Roles[j] = role
		}
	}
}

// followFirstShard gives the columns the kinds that they had in the first of several files.
func (s *sample) followFirstShard() {
	like := s.options.FirstShard
	if like == nil || len(like.Columns) != len(s.schema().Columns) {
		return
	}
	columns := like.Columns
	for j, role := range s.Roles {
		if role == scan.NumberRole || role == scan.TextRole {
			s.Roles[j] = scan.NumberRole
			if columns[0].Text {
				s.Roles[j] = scan.TextRole
			}
			columns = columns[1:]
		}
	}
}
