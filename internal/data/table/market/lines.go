package market

import (
	"math"
	"math/bits"
	"strings"

	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/data/table/scan"
)

// entries is a block of a Matrix Market file, as runs of cells that belong to one item.
type entries struct {
	cells []sparseCell
	runs  []run
}

type run struct{ item, start uint32 }

// place returns the item and the feature at a row and a column, all from 0.
func (m *matrixHeader) place(row, column int) (item, feature uint32) {
	if m.byColumn {
		return uint32(column), uint32(row)
	}
	return uint32(row), uint32(column)
}

// parse reads whole lines, of which the first has the given number. A last run marks the end of the cells.
func (m *matrixHeader) parse(s string, number int, _ bool) (entries, error) {
	cells, runs := make([]sparseCell, strings.Count(s, "\n")+1), []run(nil)
	n, last, quick := 0, uint32(math.MaxUint32), !m.dense && !m.pattern
	for i, end := 0, 0; i < len(s); i = end {
		var row, column uint64
		var value float32
		// The usual line has two indexes of up to eight digits and a number, with one blank between
		// them. The ends of all three are found at once, so that the next line need not wait for these.
		if quick && i+40 <= len(s) {
			stops := scan.OtherThanDigits(s, i) | scan.OtherThanDigits(s, i+8)<<8 | scan.OtherThanDigits(s, i+16)<<16 | 7<<24
			first := i + bits.TrailingZeros64(stops)
			stops &= stops - 1
			second := i + bits.TrailingZeros64(stops)
			end = i + bits.TrailingZeros64(stops&(stops-1))
			if scan.ByteAt(s, first) == ' ' && scan.ByteAt(s, second) == ' ' && uint((first-i-1)|(second-first-2)) < 8 {
				row, column = scan.DigitsAt(s, i, first), scan.DigitsAt(s, first+1, second)
				if whole := scan.ByteAt(s, end) == '\n'; whole && end == second+2 { // as nearly all counts are
					value = float32(scan.ByteAt(s, second+1) - '0')
				} else if whole && uint(end-second-2) < 8 {
					value = float32(int64(scan.DigitsAt(s, second+1, end)))
				} else if value, end = realAt(s, second+1); end < 0 {
					row = 0
				}
				end++
			}
		}
		if row == 0 {
			end = scan.LineEnd(s, i)
			line := strings.TrimSpace(s[i:end])
			if line == "" || line[0] == '%' || line[0] == '#' {
				continue
			}
			row, column, value = m.entry(line)
		}
		if row-1 >= uint64(m.rows) || column-1 >= uint64(m.cols) {
			return entries{}, fault.Invalidf("row %d, %s, is no entry, is too large or lies outside the %d × %d matrix",
				number+strings.Count(s[:i], "\n"), scan.Quoted(strings.TrimSpace(s[i:end])), m.rows, m.cols)
		}
		item, feature := m.place(int(row-1), int(column-1))
		if item != last {
			runs, last = append(runs, run{item, uint32(n)}), item
		}
		cells[n] = sparseCell{feature, value}
		n++
	}
	return entries{cells[:n], append(runs, run{start: uint32(n)})}, nil
}

// realAt reads a number that ends its line, and returns where the line feed is, or else -1.
func realAt(s string, start int) (_ float32, end int) {
	value, end := scan.ScanNumber(s, start, '.')
	if end == start || math.Abs(value) > math.MaxFloat32 {
		return 0, -1
	}
	if strings.HasPrefix(s[end:], "\r") {
		end++
	}
	if !strings.HasPrefix(s[end:], "\n") {
		return 0, -1
	}
	return float32(value), end
}

// entry reads a line in any spelling. If it is no entry, the row is 0.
func (m *matrixHeader) entry(line string) (row, column uint64, value float32) {
	numbers := [3]float64{1, 1, 1}
	wanted := numbers[:]
	if m.dense {
		wanted = numbers[2:]
	} else if m.pattern {
		wanted = numbers[:2]
	}
	for field := range strings.FieldsSeq(line) {
		number, kind := scan.Notation{Point: '.'}.Read(field)
		if len(wanted) == 0 || kind == scan.TextCell {
			return 0, 0, 0
		}
		wanted[0], wanted = number, wanted[1:]
	}
	row, column = uint64(int64(numbers[0])), uint64(int64(numbers[1]))
	if len(wanted) > 0 || math.Abs(numbers[2]) > math.MaxFloat32 || float64(row) != numbers[0] || float64(column) != numbers[1] {
		return 0, 0, 0
	}
	return row, column, float32(numbers[2])
}
