package delimited

import (
	"slices"
	"strings"

	"github.com/concord/concord/internal/data/table/scan"
)

// maxFooterLines is how many lines under a table may be remarks.
const maxFooterLines = 30

// footer tells the remarks under a table, such as "Source: the census", from
// a last row that is cut short or has no values. Nil knows of none.
type footer struct {
	Dialect
	scan.Notation
	width int
	// What the first cells of rows with numbers are like.
	words  int
	colons bool
}

// newFooter returns nil for a table without numbers, of which any line could be a row.
func (s *sample) newFooter() *footer {
	f := &footer{Dialect: s.Dialect, Notation: s.Notation, width: s.width}
	for _, row := range s.rows {
		if len(row.Cells) == s.width && slices.ContainsFunc(row.Cells, func(cell string) bool { return s.Kind(cell) == scan.NumberCell }) {
			f.words, f.colons = max(f.words, 1, countWords(row.Cells[0])), f.colons || strings.Contains(row.Cells[0], ":")
		}
	}
	if f.words == 0 || s.options.Live || s.options.Bare || s.options.Labels && s.width == 1 {
		return nil
	}
	return f
}

func countWords(cell string) int { return len(strings.Fields(cell)) }

// find returns two offsets into text: where the last lines that could be remarks begin, and where the first that must be
// one begins, because it is prose or follows a blank line or a rule. Each is len(text) if there is none.
func (f *footer) find(text string) (possible, certain int) {
	possible, certain = len(text), len(text)
	below := -1 // where the next line starts, if it may be a remark
	for lines := 0; f != nil && possible > 0 && lines < maxFooterLines; lines++ {
		start := strings.LastIndexByte(text[:possible-1], '\n') + 1
		line := text[start:possible]
		cells, _ := f.record(line, 0)
		prose, isRow := f.classify(cells)
		switch {
		case scan.CountFilled(cells) == 0 || isRuling(line):
			if below >= 0 {
				certain = below
			}
			below = -1
		case isRow || strings.Count(line, `"`)%2 == 1: // which may end a cell of several lines
			return possible, certain
		case isHashed(cells[0]) || IsCodeFence(line) || line == "\x1a":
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

// classify reports whether a line's first cell reads as prose, with more words or a colon that the table's rows lack,
// and whether the line is a row of data nonetheless.
func (f *footer) classify(cells []string) (prose, isRow bool) {
	kinds := map[scan.CellKind]int{}
	for _, cell := range cells {
		if cell != "" {
			kinds[f.Kind(cell)]++
		}
	}
	prose = countWords(cells[0]) > f.words+1 || !f.colons && strings.Contains(cells[0], ":")
	dated := prose && len(cells) != f.width && kinds[scan.NumberCell] == 1 // as in "Saved on March 3, 2024"
	return prose, kinds[scan.MissingCell] > 0 || kinds[scan.NumberCell] > 0 && !dated || !prose && len(cells) == f.width && (kinds[scan.TextCell] > 1 || f.width == 1)
}
