package delimited

import (
	"math"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/data/dataset"
	"github.com/concord/concord/internal/data/table/scan"
)

// Layout is all that is needed to parse any block of a delimited table's records.
type Layout struct {
	Dialect
	scan.Notation
	Roles []scan.Role
	Names []string // one for each role
	// HashedRows says that a full row starting with # is data: its id or text starts so.
	HashedRows bool
	// emptyRows says that a row of nothing but delimiters is an item.
	emptyRows bool
	EndMark   string // a line that is no row
	footer    *footer
	// doubtfulRow is the first row, if it was taken for data for want of evidence, and otherwise 0.
	doubtfulRow int

	commentedRows atomic.Int64 // that have been passed over
}

func (l *Layout) schema() *dataset.Schema {
	s := &dataset.Schema{}
	for j, role := range l.Roles {
		switch role {
		case scan.IdRole:
			s.IDName, s.IDPosition = l.Names[j], len(s.Columns)+1
		case scan.NumberRole, scan.TextRole:
			s.Columns = append(s.Columns, dataset.Column{Name: l.Names[j], Text: role == scan.TextRole})
		case scan.UnusedRole:
		}
	}
	return s
}

// block is a chunk being parsed.
type block struct {
	*Layout
	dataset.Chunk
	runs  []int           // by column, how many numeric columns follow, itself included
	arena strings.Builder // holds the text cells
}

// parse reads a block of whole records, whose first line has the given number.
// With an error, the chunk holds the rows before it.
func (l *Layout) parse(s string, number int) (*dataset.Chunk, error) {
	b := l.newBlock(min(strings.Count(s, "\n"), len(s)/len(l.Roles)) + 1) // each cell takes a byte
	for i := 0; i < len(s); {
		if s[i]-'0' >= 10 && (s[i] != '-' || strings.HasPrefix(s[i:], "--")) {
			if next := l.skipLine(s, i); next > i {
				if l.isCommentedRow(s[i:next]) {
					l.commentedRows.Add(1)
				}
				i = next
				continue
			}
		}
		values := len(b.Float64)
		next, problem := b.row(s, i)
		if next < 0 {
			b.Float64, b.IDs = b.Float64[:values], b.IDs[:min(b.Rows, len(b.IDs))]
			for j := range b.Texts {
				b.Texts[j] = b.Texts[j][:b.Rows]
			}
			return &b.Chunk, l.explain(s, i, number+strings.Count(s[:i], "\n"), problem)
		}
		b.Rows++
		i = next
	}
	return &b.Chunk, nil
}

func (l *Layout) newBlock(rows int) *block {
	b := &block{Layout: l, runs: make([]int, len(l.Roles)+1)}
	numbers := 0
	for j, role := range slices.Backward(l.Roles) {
		switch role {
		case scan.NumberRole:
			numbers++
			if l.Point != l.Delimiter {
				b.runs[j] = b.runs[j+1] + 1
			}
		case scan.TextRole:
			b.Texts = append(b.Texts, make([]string, 0, rows))
		case scan.IdRole:
			b.IDs = make([]string, 0, rows)
		case scan.UnusedRole:
		}
	}
	b.Float64 = make([]float64, 0, rows*numbers)
	return b
}

// row appends the record at s[i:] and returns where the next starts, or else -1 and the column at fault.
func (b *block) row(s string, i int) (next, problem int) {
	text, last := 0, false
	for j := 0; j < len(b.Roles); j++ {
		if last {
			return -1, j
		}
		if run, have := b.runs[j], len(b.Float64); run > 0 && have+run <= cap(b.Float64) {
			if n, end := scan.ScanNumbers(b.Float64[have:have+run], s, b.skipPadding(s, i), b.Delimiter, b.Point); n > 0 {
				b.Float64, j = b.Float64[:have+n], j+n-1
				i, last, _ = b.separator(s, end)
				continue
			}
		}
		cell, end := b.plainCell(s, i)
		if end > i {
			i, last = end+1, s[end] == '\n'
		} else {
			cell, i, last = b.Cell(s, i)
			cell = scan.CleanText(cell)
		}
		switch b.Roles[j] {
		case scan.NumberRole:
			value, kind := b.Read(cell)
			if kind == scan.TextCell || math.IsInf(value, 0) {
				return -1, j
			}
			b.Float64 = append(b.Float64, value)
		case scan.IdRole:
			b.IDs = append(b.IDs, b.keep(cell))
		case scan.TextRole:
			if b.IsMissingText(cell) {
				cell = ""
			}
			b.Texts[text] = append(b.Texts[text], b.keep(cell))
			text++
		case scan.UnusedRole:
			if cell != "" {
				return -1, j
			}
		}
	}
	for !last {
		var extra string
		extra, i, last = b.Cell(s, i)
		if extra != "" {
			return -1, len(b.Roles)
		}
	}
	return i, 0
}

// keep copies a cell out of the text, whose memory is used again.
func (b *block) keep(cell string) string {
	if b.arena.Cap()-b.arena.Len() < len(cell) {
		size := max(len(cell), min(2*b.arena.Cap()+256, 64<<10))
		b.arena.Reset()
		b.arena.Grow(size)
	}
	b.arena.WriteString(cell)
	return b.arena.String()[b.arena.Len()-len(cell):]
}

// skipLine returns the end of the line at s[i] if it holds no row, and otherwise i.
func (l *Layout) skipLine(s string, i int) int {
	j := l.skipPadding(s, i)
	for !l.emptyRows && j < len(s) && (s[j] == l.Delimiter || l.isPadding(s[j]) || strings.HasPrefix(s[j:], `""`)) {
		if s[j] == '"' {
			j++
		}
		j++
	}
	switch rest := s[j:]; {
	case rest == "" || rest[0] == '\n' || rest == "\x1a" || IsCodeFence(rest):
	case l.ARFF && rest[0] == '%':
	case isRuling(s[i:]):
	case l.EndMark != "" && strings.HasPrefix(rest, l.EndMark):
	case !l.ARFF && isHashed(s[l.skipPadding(s, i):]) && !(l.HashedRows && l.isHashedRow(s, i, len(l.Roles))):
	default:
		return i
	}
	return scan.LineEnd(s, j)
}

// IsCodeFence reports whether text starts with a line that surrounds a table copied from a README or a chat.
func IsCodeFence(text string) bool {
	language, fenced := strings.CutPrefix(text, "```")
	return fenced && strings.Trim(language[:scan.LineEnd(language, 0)], "abcdefghijklmnopqrstuvwxyz ,;\t\r\n") == ""
}

// isRuling reports whether text starts with a line that a table printed by a database,
// or written in Markdown, has among its rows: a rule of dashes, or a count of the rows.
// A lone "---" is none, for it may be a label.
func isRuling(text string) bool {
	if count, ok := strings.CutPrefix(text, "("); ok {
		unit := strings.TrimSpace(strings.TrimLeft(count[:scan.LineEnd(count, 0)], "0123456789"))
		return unit == "row)" || unit == "rows)" || unit == "rows affected)"
	}
	rest := strings.TrimLeft(text, "-=+:| \r")
	rule := text[:len(text)-len(rest)]
	return (rest == "" || rest[0] == '\n') &&
		(strings.Contains(rule, "---") && strings.ContainsAny(rule, "|+") || strings.Contains(rule, "-----") || strings.Contains(rule, "====="))
}

// isHashed reports whether text starts with a # that is not that of a spreadsheet's error value.
func isHashed(text string) bool {
	return strings.HasPrefix(text, "#") && !slices.ContainsFunc(
		[]string{"#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?"},
		func(value string) bool { return strings.HasPrefix(text, value) })
}

// isHashedRow tells a row such as "#12,0.5,3" from a comment.
func (d Dialect) isHashedRow(s string, i, width int) bool {
	cells, _ := d.record(s, i)
	if cells[0] == "#" && d.Delimiter != ' ' { // an id, unless it starts a header
		return len(cells) >= width && slices.ContainsFunc(cells, scan.IsNumber)
	}
	return len(cells) >= width && (width == 1 || scan.CountFilled(cells) > 1) && !strings.HasPrefix(cells[0], "# ") && cells[0] != "#"
}

// isCommentedRow reports whether a line that was passed over would be a row but for its #.
func (l *Layout) isCommentedRow(line string) bool {
	uncommented, hashed := strings.CutPrefix(strings.TrimLeft(line, " "), "#")
	if !hashed {
		return false
	}
	cells, _ := l.record(uncommented, 0)
	return len(cells) == len(l.Roles) && slices.ContainsFunc(cells, func(cell string) bool { return l.Kind(cell) == scan.NumberCell })
}

// explain says why the record at s[i:] was refused at column j.
func (l *Layout) explain(s string, i, row, j int) error {
	cells, _ := l.record(s, i)
	width := len(l.Roles)
	switch {
	case l.ARFF && strings.HasPrefix(cells[0], "{"):
		return fault.Invalidf("row %d: sparse ARFF rows are not supported; save the file with dense rows", row)
	case len(cells) == 1 && width > 1 && l.Kind(cells[0]) == scan.TextCell:
		return fault.Invalidf("row %d has 1 cell, but the table has %d columns; if %s is a remark, start it with #", row, width, scan.Quoted(cells[0]))
	case len(cells) < width || scan.CountFilled(cells[width:]) > 0:
		return fault.Invalidf("row %d has %s, but the table has %s", row, fault.Counted(len(cells), "cell"), fault.Counted(width, "column"))
	case slices.Equal(cells[:width], l.Names):
		return fault.Invalidf("row %d repeats the header, as if files had been joined end to end; delete it, or give the files one after another", row)
	case l.Roles[j] == scan.UnusedRole:
		return fault.Invalidf("row %d, column %d: %s is in a column that has no name and was empty above", row, j+1, scan.Quoted(cells[j]))
	case l.Kind(cells[j]) == scan.NumberCell:
		return scan.InfiniteError(row, j, l.Names[j])
	case row == l.doubtfulRow:
		return fault.Invalidf("row %d, %s: %s is not a number, but the column is numeric; if the row names the columns, say --header yes; "+
			"if not, mend the cell or call it missing with --na", row, scan.ColumnName(j, l.Names[j]), scan.Quoted(cells[j]))
	}
	return fault.Invalidf("row %d, %s: %s is not a number, but the column is numeric; mend the cell, call it missing with --na, or read the column as text with --text %d",
		row, scan.ColumnName(j, l.Names[j]), scan.Quoted(cells[j]), j+1)
}

// cut returns how much of text can be parsed now. Empty rows and remarks wait,
// since those that end a file are not items.
func (l *Layout) cut(text string) int {
	n, _ := l.footer.find(text[:l.wholeRecords(text)])
	if l.emptyRows {
		return l.withoutEmptyTail(text[:n])
	}
	return n
}

// withoutEmptyTail returns the length of text without the empty rows that end it.
func (l *Layout) withoutEmptyTail(text string) int {
	n := len(strings.TrimRight(text, " \t\r\n"+string(l.Delimiter)))
	if n == 0 {
		return 0
	}
	return scan.LineEnd(text, n-1)
}
