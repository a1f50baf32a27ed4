package delimited

import (
	"strings"

	"github.com/concord/concord/internal/data/dataset"
	"github.com/concord/concord/internal/data/table/scan"
)

// part is some good rows, or a bad one.
type part struct {
	chunk *dataset.Chunk
	err   error
}

// readAroundBadRows is ReadRows for Options.SkipBadRows. A remark under the table is a bad row too.
func readAroundBadRows(t *scan.Table, text *scan.Lines, l *Layout) {
	t.Schema, t.Point = l.schema(), l.Point
	next := scan.Sequential(scan.InBlocks(text, l.wholeRecords, func(block string, number int, _ bool) ([]part, error) {
		return l.parseParts(block, number), nil
	}))
	var parts []part
	t.Next = func() (*dataset.Chunk, error) {
		for len(parts) == 0 {
			var err error
			if parts, err = next(); err != nil {
				return nil, err
			}
		}
		first := parts[0]
		parts = parts[1:]
		return first.chunk, first.err
	}
}

// parseParts divides a block at its bad rows. Its first line has the given number.
func (l *Layout) parseParts(s string, number int) (parts []part) {
	addGood := func(text string) error {
		chunk, err := l.parse(text, number)
		if err == nil && chunk.Rows > 0 {
			parts = append(parts, part{chunk: chunk})
		}
		return err
	}
	if addGood(s) == nil {
		return parts
	}
	good := 0 // where the good rows that have not been added begin
	for i := 0; i < len(s); {
		next := l.skipLine(s, i)
		if next == i {
			_, next = l.record(s, i)
		}
		if _, cause := l.parse(s[i:next], number); cause != nil {
			_ = addGood(s[good:i]) // each has just been parsed
			parts = append(parts, part{err: &dataset.BadRow{Text: scan.CloneText(strings.TrimRight(s[i:next], "\r\n")), Cause: cause}})
			good = next
		}
		number += strings.Count(s[i:next], "\n")
		i = next
	}
	_ = addGood(s[good:])
	return parts
}
