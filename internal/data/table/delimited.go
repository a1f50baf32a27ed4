package table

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
)

const (
	// The layout is detected from sampleBytes of text, or from up to
	// longSampleBytes if rows are long or a column has shown no value yet.
	sampleBytes     = 256 << 10
	longSampleBytes = 8 << 20
	maxSampleRows   = 8192
	minSampleRows   = 16
	blockBytes      = 1 << 20
)

// errNoRows is returned for a table that ends before its first row.
var errNoRows = fault.Invalidf("the file is empty: it has no rows of data")

// readDelimited detects the layout of delimited text and starts reading it.
func (t *Table) readDelimited(text *lines, options Options) error {
	for range options.Skip {
		if _, err := text.line(); err != nil {
			return orAtEnd(err, errNoRows)
		}
	}
	if err := fillSample(text); err != nil {
		return err
	}
	// Excel's hint at the delimiter.
	if first := strings.TrimRight(text.text()[:lineEnd(text.text(), 0)], "\r\n"); len(first) == len("sep=,") && strings.HasPrefix(first, "sep=") {
		options.Delimiter = cmp.Or(options.Delimiter, first[len("sep="):])
		text.drop(lineEnd(text.text(), 0))
	}
	if options.Vector || options.Labels {
		if err := loneLineAsColumn(text, options); err != nil {
			return err
		}
	}
	for {
		s, err := detect(text, options)
		switch {
		case errors.Is(err, errNoRows) && !text.ended && (len(text.buffer) < longSampleBytes || !strings.Contains(text.text(), "\n")):
			err = text.grow()
		case err == nil:
			t.format, t.remarks = s.describe(), append(t.remarks, s.notes...)
			text.drop(s.rows[0].start)
			err = s.settleLateColumns(text)
			t.itemNotes = s.itemNotes()
			t.readRows(text, &s.layout)
			err = cmp.Or(err, t.spreadVectors(s))
			if !text.live && !options.bare {
				t.dropTotals()
			}
			return err
		}
		if err != nil {
			return err
		}
	}
}

// orAtEnd replaces io.EOF by what it means to the caller.
func orAtEnd(err, meaning error) error {
	if errors.Is(err, io.EOF) {
		return meaning
	}
	return err
}

func fillSample(text *lines) error {
	err := text.fill(sampleBytes)
	for err == nil && !text.ended && !text.live {
		feeds := strings.Count(text.text(), "\n")
		if feeds >= 3 && len(text.buffer) >= longSampleBytes || feeds-strings.Count(text.text(), "\n#") >= minSampleRows {
			break
		}
		err = text.grow()
	}
	return err
}

// loneLineAsColumn puts each cell of a text of one line on a line of its own.
func loneLineAsColumn(text *lines, options Options) error {
	line := strings.TrimSpace(text.text())
	if !text.ended || strings.Contains(line, "\n") {
		return nil
	}
	d, _, err := chooseDialect(line[:min(len(line), sampleBytes)], options)
	var column bytes.Buffer
	for i, last := 0, false; !last; {
		var cell string
		if cell, i, last = d.cell(line, i); cell == "" && last {
			break
		} else if cell == "" || strings.ContainsAny(cell, ",;| \t\"") {
			cell = quoteCell(cell)
		}
		column.WriteString(cell)
		column.WriteByte('\n')
	}
	text.buffer = column.Bytes()
	return err
}

func quoteCell(cell string) string { return `"` + strings.ReplaceAll(cell, `"`, `""`) + `"` }

// readRows starts parsing the rest of the text, which holds nothing but records.
func (t *Table) readRows(text *lines, l *layout) {
	t.schema, t.point = l.schema(), l.point
	footerRow := 0
	split := inBlocks(text, l.cut, func(block string, number int, last bool) (*dataset.Chunk, error) {
		if _, end := l.footer.find(block); last && end < len(block) {
			block, footerRow = block[:end], number+strings.Count(block[:end], "\n")
		}
		if l.emptyRows {
			block = block[:l.withoutEmptyTail(block)]
		}
		return l.parse(block, number)
	})
	next := inTurn(split)
	if !text.live && !text.ended {
		next = ahead(t, split)
	}
	noteEnd := sync.OnceFunc(func() {
		if commented := int(l.commentedRows.Load()); commented > 0 {
			t.notef("passed over %s commented out with #; put a first cell in quotes if the # belongs to it", fault.Counted(commented, "row"))
		}
		if footerRow > 0 {
			t.notef("passed over the remarks under the table, from row %d on", footerRow)
		}
	})
	rows := 0
	var failure error
	t.next = func() (*dataset.Chunk, error) {
		for failure == nil {
			c, err := next()
			if errors.Is(err, io.EOF) {
				noteEnd()
			}
			if c == nil {
				return nil, err
			}
			if rows += c.Rows; err != nil {
				failure = fmt.Errorf("%w (read so far: %s × %s)", err, fault.Counted(rows, "row"), fault.Counted(len(l.roles), "column"))
			}
			// A stream has the rows before a bad one; anything else stops at once.
			if c.Rows > 0 && (err == nil || text.live) {
				return c, nil
			}
		}
		return nil, failure
	}
}
