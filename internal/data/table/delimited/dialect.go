package delimited

import (
	"strings"

	"github.com/concord/concord/internal/data/table/scan"
)

// Dialect is how lines of text divide into cells. Unlike encoding/csv, it works
// in place on any block of whole records, so that blocks are parsed at once.
type Dialect struct {
	Delimiter byte // a space stands for any run of blanks
	ARFF      bool // single quotes, backslash escapes and % comments
}

// maxQuotedBytes is how far away a closing quote may be.
const maxQuotedBytes = 1 << 20

// isPadding reports whether b may surround a cell.
func (d Dialect) isPadding(b byte) bool {
	return b == ' ' || b == '\r' || b == '\t' && d.Delimiter != '\t'
}

func (d Dialect) skipPadding(s string, i int) int {
	for i < len(s) && d.isPadding(s[i]) {
		i++
	}
	return i
}

// separator reads what must follow a cell that ends at s[i]. It returns where
// the next cell starts, and whether that is in another record.
func (d Dialect) separator(s string, i int) (next int, last, ok bool) {
	j := d.skipPadding(s, i)
	switch {
	case j == len(s):
		return j, true, true
	case s[j] == '\n':
		return j + 1, true, true
	case s[j] == d.Delimiter:
		return j + 1, false, true
	}
	return j, false, d.Delimiter == ' ' && j > i
}

// Cell reads the cell at s[i:]. A quote that does not enclose a whole cell is part of its text.
func (d Dialect) Cell(s string, i int) (text string, next int, last bool) {
	i = d.skipPadding(s, i)
	if i < len(s) && (s[i] == '"' || d.ARFF && s[i] == '\'') {
		if end := d.closingQuote(s, i); end >= 0 {
			if next, last, ok := d.separator(s, end+1); ok {
				return strings.TrimSpace(d.unescape(s[i+1 : end])), next, last
			}
		}
	}
	end := i
	for end < len(s) && s[end] != d.Delimiter && s[end] != '\n' && (d.Delimiter != ' ' || s[end] != '\t') {
		end++
	}
	next, last, _ = d.separator(s, end)
	return strings.TrimSpace(s[i:end]), next, last
}

// plainCell is cell for what needs no cleaning: ASCII, quoted or not, with neither
// padding nor an inner quote. It returns where a delimiter or a line feed ends it, or else i.
func (d Dialect) plainCell(s string, i int) (text string, end int) {
	start, stop := i, d.Delimiter
	if i < len(s) && s[i] == '"' {
		start, stop = i+1, '"'
	}
	for end = start; end < len(s) && s[end] != stop && s[end]-' ' < 0x7f-' '; {
		end++
	}
	text = s[start:end]
	if start > i && end < len(s) && s[end] == '"' {
		end++
	} else if start > i {
		return "", i
	}
	if text == "" || text[0] == ' ' || text[0] == '\'' || text[len(text)-1] == ' ' || d.ARFF || d.Delimiter == ' ' ||
		end == len(s) || s[end] != d.Delimiter && s[end] != '\n' {
		return "", i
	}
	return text, end
}

// closingQuote returns the place of the quote that closes s[open], or -1.
func (d Dialect) closingQuote(s string, open int) int {
	s = s[:min(len(s), open+maxQuotedBytes)]
	for i := open + 1; ; i++ {
		gap := strings.IndexByte(s[i:], s[open])
		if gap < 0 {
			return -1
		}
		switch i += gap; {
		case d.ARFF && (i-len(strings.TrimRight(s[:i], `\`)))%2 == 1:
		case !d.ARFF && i+1 < len(s) && s[i+1] == '"':
			i++
		default:
			return i
		}
	}
}

var arffEscapes = strings.NewReplacer(`\\`, `\`, `\'`, `'`, `\"`, `"`, `\%`, `%`, `\n`, "\n", `\t`, "\t")

func (d Dialect) unescape(text string) string {
	if d.ARFF {
		return arffEscapes.Replace(text)
	}
	if strings.IndexByte(text, '"') < 0 {
		return text
	}
	return strings.ReplaceAll(text, `""`, `"`)
}

// record reads the cells of the record at s[i:], and stops once there are more than a table may have.
func (d Dialect) record(s string, i int) (cells []string, next int) {
	cells = make([]string, 0, min(strings.Count(s[i:scan.LineEnd(s, i)], string(rune(d.Delimiter))), scan.MaxColumns)+1)
	for last := false; !last; {
		var cell string
		cell, i, last = d.Cell(s, i)
		cells = append(cells, cell)
		if len(cells) > scan.MaxColumns+1 && !last {
			return cells, scan.LineEnd(s, i)
		}
	}
	return cells, i
}

// wholeRecords returns the length of the records of s that are known to have ended.
func (d Dialect) wholeRecords(s string) int {
	s = s[:strings.LastIndexByte(s, '\n')+1]
	if strings.IndexByte(s, '"') < 0 {
		return len(s)
	}
	if n := d.wholeRecordsAfter(s, d.lastUnquoted(s)); n > 0 {
		return n
	}
	return d.wholeRecordsAfter(s, 0)
}

// lastUnquoted returns a place near the end of s that lies in no quoted cell, whatever came
// before; or 0. An odd run of quotes that does not start a cell opens none, and ends any that is open.
func (d Dialect) lastUnquoted(s string) int {
	for range 64 {
		end := strings.LastIndexByte(s, '"') + 1
		start := len(strings.TrimRight(s[:end], `"`))
		if end == 0 || (end-start)%2 == 1 && !d.startsCell(s, start) {
			return end
		}
		s = s[:start]
	}
	return 0
}

// wholeRecordsAfter is wholeRecords for whole lines, in which s[i] lies in no quoted cell. It may miss those before that.
func (d Dialect) wholeRecordsAfter(s string, i int) int {
	lineEnded := 0 // the last line feed before this place ends a record
	for nextLine := 0; !d.ARFF; {
		open := strings.IndexByte(s[i:], '"')
		if open < 0 {
			break
		}
		open += i
		if nextLine <= i {
			nextLine = scan.LineEnd(s, i)
		}
		if nextLine <= open {
			lineEnded = open
		}
		i = open + 1
		if !d.startsCell(s, open) {
			continue
		}
		end := d.closingQuote(s, open)
		if end < 0 && len(s) < open+maxQuotedBytes {
			return strings.LastIndexByte(s[:lineEnded], '\n') + 1
		}
		if _, _, ok := d.separator(s, end+1); end >= 0 && ok {
			i = end + 1
		}
	}
	return len(s)
}

func (d Dialect) startsCell(s string, i int) bool {
	j := i
	for j > 0 && d.isPadding(s[j-1]) {
		j--
	}
	return j == 0 || s[j-1] == '\n' || s[j-1] == d.Delimiter || d.Delimiter == ' ' && j < i
}
