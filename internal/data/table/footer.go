package table

import (
	"slices"
	"strings"
)

// mostFooterLines is how many lines under a table may be remarks.
const mostFooterLines = 30

// footer tells the remarks under a table, such as "Source: the census", from
// a last row that is cut short or has no values. Nil knows of none.
type footer struct {
	dialect
	spelling
	width int
	// What the first cells of rows with numbers are like.
	words  int
	colons bool
}

// newFooter returns nil for a table without numbers, of which any line could be a row.
func (s *sample) newFooter() *footer {
	f := &footer{dialect: s.dialect, spelling: s.spelling, width: s.width}
	for _, row := range s.rows {
		if len(row.cells) == s.width && slices.ContainsFunc(row.cells, func(cell string) bool { return s.kind(cell) == numberCell }) {
			f.words, f.colons = max(f.words, 1, countWords(row.cells[0])), f.colons || strings.Contains(row.cells[0], ":")
		}
	}
	if f.words == 0 || s.options.Live || s.options.bare || s.options.Labels && s.width == 1 {
		return nil
	}
	return f
}

func countWords(cell string) int { return len(strings.Fields(cell)) }

// find returns where the lines at the end of a text that could be remarks
// begin, and where the first that must be one does. It is unlike the table's rows,
// or set off from them. Both are the text's length if there are none.
func (f *footer) find(text string) (possible, certain int) {
	possible, certain = len(text), len(text)
	below := -1 // where the next line starts, if it may be a remark
	for lines := 0; f != nil && possible > 0 && lines < mostFooterLines; lines++ {
		start := strings.LastIndexByte(text[:possible-1], '\n') + 1
		line := text[start:possible]
		cells, _ := f.record(line, 0)
		prose, isRow := f.judge(cells)
		switch {
		case filled(cells) == 0 || isRuling(line):
			if below >= 0 {
				certain = below
			}
			below = -1
		case isRow || strings.Count(line, `"`)%2 == 1: // which may end a cell of several lines
			return possible, certain
		case isHashed(cells[0]) || isCodeFence(line) || line == "\x1a":
			below = -1
		case prose:
			below, certain = start, start
		default:
			below = start
		}
		possible = start
	}
	return possible, certain
}

// judge reports whether a line starts as no row of the table does, and whether it is a row even so.
func (f *footer) judge(cells []string) (prose, isRow bool) {
	kinds := map[cellKind]int{}
	for _, cell := range cells {
		if cell != "" {
			kinds[f.kind(cell)]++
		}
	}
	prose = countWords(cells[0]) > f.words+1 || !f.colons && strings.Contains(cells[0], ":")
	dated := prose && len(cells) != f.width && kinds[numberCell] == 1 // as in "Saved on March 3, 2024"
	return prose, kinds[gapCell] > 0 || kinds[numberCell] > 0 && !dated || !prose && len(cells) == f.width && (kinds[wordCell] > 1 || f.width == 1)
}
