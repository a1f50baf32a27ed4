// Package delimited reads CSV and other delimited text. It detects the delimiter, the header and the kinds of columns.
package delimited

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"

	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/data/dataset"
	"github.com/concord/concord/internal/data/table/scan"
)

// Format is text with any delimiter.
var Format = scan.Format{Name: "csv", Extensions: []string{".csv", ".tsv"}, Read: func(t *scan.Table, in *scan.Input, options scan.Options) error {
	return ReadLines(t, scan.NewLines(in, options.Live), options)
}}

const (
	// The layout is detected from sampleBytes of text, or from up to
	// LongSampleBytes if rows are long or a column has shown no value yet.
	sampleBytes     = 256 << 10
	LongSampleBytes = 8 << 20
	maxSampleRows   = 8192
	minSampleRows   = 16
)

// ErrNotText is the cause of the error for a file that holds a zero byte.
var ErrNotText = errors.New("the file is not text in UTF-8")

// ReadLines detects the layout of delimited text and starts reading it.
func ReadLines(t *scan.Table, text *scan.Lines, options scan.Options) error {
	for range options.Skip {
		if _, err := text.Line(); err != nil {
			return scan.ReplaceEOF(err, scan.ErrNoRows)
		}
	}
	if err := FillSample(text); err != nil {
		return err
	}
	// Excel's hint at the delimiter.
	if first := strings.TrimRight(text.Text()[:scan.LineEnd(text.Text(), 0)], "\r\n"); len(first) == len("sep=,") && strings.HasPrefix(first, "sep=") {
		options.Delimiter = cmp.Or(options.Delimiter, first[len("sep="):])
		text.Drop(scan.LineEnd(text.Text(), 0))
	}
	if options.Vector || options.Labels {
		if err := singleLineAsColumn(text, options); err != nil {
			return err
		}
	}
	for {
		s, err := detect(text, options)
		switch {
		case errors.Is(err, scan.ErrNoRows) && !text.Ended && (len(text.Buffer) < LongSampleBytes || !strings.Contains(text.Text(), "\n")):
			err = text.Grow()
		case err == nil:
			t.Description, t.Remarks = s.describe(), append(t.Remarks, s.notes...)
			text.Drop(s.rows[0].start)
			err = s.settleLateColumns(text)
			t.ItemNotes = s.itemNotes()
			if options.SkipBadRows {
				readAroundBadRows(t, text, &s.Layout)
			} else {
				ReadRows(t, text, &s.Layout)
			}
			err = cmp.Or(err, spreadVectors(t, s))
			if !text.Live && !options.Bare && !options.SkipBadRows {
				dropTotals(t)
			}
			return err
		}
		if err != nil {
			return err
		}
	}
}

func FillSample(text *scan.Lines) error {
	err := text.Fill(sampleBytes)
	for err == nil && !text.Ended && !text.Live {
		feeds := strings.Count(text.Text(), "\n")
		if feeds >= 3 && len(text.Buffer) >= LongSampleBytes || feeds-strings.Count(text.Text(), "\n#") >= minSampleRows {
			break
		}
		err = text.Grow()
	}
	return err
}

// singleLineAsColumn puts each cell of a text of one line on a line of its own.
func singleLineAsColumn(text *scan.Lines, options scan.Options) error {
	line := strings.TrimSpace(text.Text())
	if !text.Ended || strings.Contains(line, "\n") {
		return nil
	}
	d, _, err := chooseDialect(line[:min(len(line), sampleBytes)], options)
	var column bytes.Buffer
	for i, last := 0, false; !last; {
		var cell string
		cell, i, last = d.Cell(line, i)
		if cell == "" && last {
			break
		} else if cell == "" || strings.ContainsAny(cell, ",;| \t\"") {
			cell = QuoteCell(cell)
		}
		column.WriteString(cell)
		column.WriteByte('\n')
	}
	text.Buffer = column.Bytes()
	return err
}

func QuoteCell(cell string) string { return `"` + strings.ReplaceAll(cell, `"`, `""`) + `"` }

// ReadRows starts parsing the rest of the text, which holds nothing but records.
func ReadRows(t *scan.Table, text *scan.Lines, l *Layout) {
	t.Schema, t.Point = l.schema(), l.Point
	footerRow := 0
	split := scan.InBlocks(text, l.cut, func(block string, number int, last bool) (*dataset.Chunk, error) {
		if _, end := l.footer.find(block); last && end < len(block) {
			block, footerRow = block[:end], number+strings.Count(block[:end], "\n")
		}
		if l.emptyRows {
			block = block[:l.withoutEmptyTail(block)]
		}
		return l.parse(block, number)
	})
	next := scan.Sequential(split)
	if !text.Live && !text.Ended {
		next = scan.ReadAhead(t, split)
	}
	noteEnd := sync.OnceFunc(func() {
		if commented := int(l.commentedRows.Load()); commented > 0 {
			t.Notef("passed over %s commented out with #; put a first cell in quotes if the # belongs to it", fault.Counted(commented, "row"))
		}
		if footerRow > 0 {
			t.Notef("passed over the remarks under the table, from row %d on", footerRow)
		}
	})
	rows := 0
	var failure error
	t.Next = func() (*dataset.Chunk, error) {
		for failure == nil {
			c, err := next()
			if errors.Is(err, io.EOF) {
				noteEnd()
			}
			if c == nil {
				return nil, err
			}
			if rows += c.Rows; err != nil {
				failure = fmt.Errorf("%w (read so far: %s × %s)", err, fault.Counted(rows, "row"), fault.Counted(len(l.Roles), "column"))
			}
			// A stream has the rows before a bad one; anything else stops at once.
			if c.Rows > 0 && (err == nil || text.Live) {
				return c, nil
			}
		}
		return nil, failure
	}
}

// TabbedLine returns the cells of the next line that is not blank.
func TabbedLine(text *scan.Lines) ([]string, error) {
	line, err := text.NonBlankLine("")
	cells, _ := Dialect{Delimiter: '\t'}.record(line, 0)
	for j, cell := range cells {
		cells[j] = scan.CloneText(cell)
	}
	return cells, err
}
