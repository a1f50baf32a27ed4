// Package output writes the results of jobs: as CSV, Parquet or .npy, into files and
// directories that are never left half written.
package output

import (
	"context"
	"errors"
	"io"
	"math"
	"strconv"
	"strings"
	"sync/atomic"
	"unicode"

	"github.com/concord/concord/internal/core/packed"
	"github.com/concord/concord/internal/core/parallel"
	"github.com/concord/concord/internal/node/wire"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

// Encoder writes one output, chunk by chunk.
type Encoder interface {
	Encode(ctx context.Context, chunk *concordv1.ResultChunk) error
	// Finish writes what had to wait for the last chunk.
	Finish() error
	// Guarded counts the cells that were given an apostrophe, lest a spreadsheet run them.
	Guarded() int
}

// CSV writes labels, merges and records under a header, numbers under one if their columns or rows have names, and a file as it is.
type CSV struct {
	To      io.Writer
	written int      // rows or cells so far
	ids     []string // of the rows of numbers
	buffers [][]byte // one for each span of a chunk
	guarded atomic.Int64
}

// Encode implements Encoder.
func (c *CSV) Encode(ctx context.Context, chunk *concordv1.ResultChunk) error {
	switch content := chunk.GetContent().(type) {
	case *concordv1.ResultChunk_Labels:
		return c.labels(ctx, content.Labels, content.Labels.GetIds(), int64(c.written), "")
	case *concordv1.ResultChunk_Levels:
		return c.levels(ctx, content.Levels)
	case *concordv1.ResultChunk_Merges:
		return c.merges(ctx, content.Merges)
	case *concordv1.ResultChunk_Numbers:
		return c.numbers(ctx, content.Numbers)
	case *concordv1.ResultChunk_Records:
		return c.records(ctx, content.Records.GetColumns())
	case *concordv1.ResultChunk_Data:
		_, err := c.To.Write(content.Data)
		return err
	default:
		return errors.New("the server sent a sort of result that this version does not know")
	}
}

// Finish implements Encoder.
func (*CSV) Finish() error { return nil }

// Guarded implements Encoder.
func (c *CSV) Guarded() int { return int(c.guarded.Load()) }

// StreamLabels writes what a version of a stream made of items with these ids or, if they have none, from this offset on.
func (c *CSV) StreamLabels(ctx context.Context, labels *concordv1.Labels, ids []string, offset, version int64) error {
	return c.labels(ctx, labels, ids, offset, ","+strconv.FormatInt(version, 10))
}

// labels ends each line with version, which is a comma and a cell, or nothing.
func (c *CSV) labels(ctx context.Context, labels *concordv1.Labels, ids []string, first int64, version string) error {
	clusters, end := labels.GetClusters(), version+"\n"
	header, scores := "id,cluster", [][]float32{}
	if column := labels.GetConfidences(); len(column) > 0 {
		header, scores = header+",confidence", append(scores, column)
	}
	if column := labels.GetNovelties(); len(column) > 0 {
		header, scores = header+",novelty", append(scores, column)
	}
	if version != "" {
		header += ",version"
	}
	return c.write(ctx, header+"\n", len(clusters), func(line []byte, i int) []byte {
		line = c.appendID(line, ids, first, i)
		if clusters[i] == 0 {
			line = append(line, ",,,"[:1+len(scores)]...)
			if novelties := labels.GetNovelties(); len(novelties) > 0 && novelties[i] > 0 { // background, and no unusable row
				line = AppendNumber(line, float64(novelties[i]), 32)
			}
			return append(line, end...)
		}
		line = strconv.AppendInt(append(line, ','), int64(clusters[i]), 10)
		for _, column := range scores {
			line = AppendNumber(append(line, ','), float64(column[i]), 32)
		}
		return append(line, end...)
	})
}

// appendID appends the i-th of some items' ids or, without any, its number among those after the first so many.
func (c *CSV) appendID(line []byte, ids []string, first int64, i int) []byte {
	if len(ids) > 0 {
		return c.appendText(line, ids[i])
	}
	return strconv.AppendInt(line, first+int64(i)+1, 10)
}

func (c *CSV) levels(ctx context.Context, levels *concordv1.Levels) error {
	header, width, first := "id", len(levels.GetKs()), int64(c.written)
	for _, k := range levels.GetKs() {
		header += ",k" + strconv.Itoa(int(k))
	}
	return c.write(ctx, header+"\n", len(levels.GetClusters())/width, func(line []byte, i int) []byte {
		line = c.appendID(line, levels.GetIds(), first, i)
		for _, cluster := range levels.GetClusters()[i*width:][:width] {
			if line = append(line, ','); cluster > 0 {
				line = strconv.AppendInt(line, int64(cluster), 10)
			}
		}
		return append(line, '\n')
	})
}

func (c *CSV) merges(ctx context.Context, merges *concordv1.Merges) error {
	return c.write(ctx, "left,right,height,size\n", len(merges.GetLeft()), func(line []byte, i int) []byte {
		line = strconv.AppendInt(line, int64(merges.GetLeft()[i]), 10)
		line = strconv.AppendInt(append(line, ','), int64(merges.GetRight()[i]), 10)
		line = AppendNumber(append(line, ','), merges.GetHeights()[i], 64)
		line = strconv.AppendInt(append(line, ','), int64(merges.GetSizes()[i]), 10)
		return append(line, '\n')
	})
}

func (c *CSV) numbers(ctx context.Context, numbers *concordv1.Numbers) error {
	singles, doubles := packed.Values[float32](numbers.GetFloat32S()), packed.Values[float64](numbers.GetFloat64S())
	if c.ids = append(c.ids, numbers.GetIds()...); len(numbers.GetIds()) > 0 {
		return nil
	}
	columns := 1
	if shape := numbers.GetShape(); len(shape) == 2 {
		columns = int(shape[1])
	}
	return c.write(ctx, c.header(numbers.GetColumns()), len(singles)+len(doubles), func(text []byte, i int) []byte {
		if c.ids != nil && (c.written+i)%columns == 0 {
			text = append(c.appendText(text, c.ids[(c.written+i)/columns]), ',')
		}
		if singles != nil {
			text = AppendNumber(text, float64(singles[i]), 32)
		} else {
			text = AppendNumber(text, doubles[i], 64)
		}
		if columns == 1 || (c.written+i+1)%columns == 0 {
			return append(text, '\n')
		}
		return append(text, ',')
	})
}

// records leaves a missing number's cell empty.
func (c *CSV) records(ctx context.Context, columns []*concordv1.RecordColumn) error {
	var names []string
	for _, column := range columns {
		names = append(names, column.GetName())
	}
	return c.write(ctx, c.header(names), wire.RecordRows(columns[0]), func(line []byte, i int) []byte {
		for _, column := range columns {
			switch {
			case len(column.GetTexts()) > 0:
				line = c.appendText(line, column.GetTexts()[i])
			case len(column.GetIntegers()) > 0:
				line = strconv.AppendInt(line, int64(column.GetIntegers()[i]), 10)
			case !math.IsNaN(column.GetNumbers()[i]):
				line = AppendNumber(line, column.GetNumbers()[i], 64)
			}
			line = append(line, ',')
		}
		line[len(line)-1] = '\n'
		return line
	})
}

// header returns the first line of numbers, if it is yet to be written and there is one.
func (c *CSV) header(names []string) string {
	if len(names) == 0 {
		names = c.ids
	}
	if len(names) == 0 || c.buffers != nil {
		return ""
	}
	var line []byte
	if c.ids != nil {
		line = []byte("id,")
	}
	for _, name := range names {
		line = append(c.appendText(line, name), ',')
	}
	return string(line[:len(line)-1]) + "\n"
}

// write formats n pieces on all cores and writes them in order, the first after the header.
func (c *CSV) write(ctx context.Context, header string, n int, format func(text []byte, i int) []byte) error {
	const span = 1 << 14
	if c.buffers == nil {
		c.buffers = [][]byte{}
		if _, err := io.WriteString(c.To, header); err != nil {
			return err
		}
	}
	spans := (n + span - 1) / span
	c.buffers = append(c.buffers, make([][]byte, max(0, spans-len(c.buffers)))...)
	err := parallel.Spans(ctx, n, span, func(lo, hi int) {
		text := c.buffers[lo/span][:0]
		for i := lo; i < hi; i++ {
			text = format(text, i)
		}
		c.buffers[lo/span] = text
	})
	c.written += n
	for i := 0; i < spans && err == nil; i++ {
		_, err = c.To.Write(c.buffers[i])
	}
	return err
}

// AppendNumber appends the shortest text that reads back as the same number of 32 or 64 bits.
func AppendNumber(text []byte, value float64, bits int) []byte {
	switch size := math.Abs(value); {
	case size < 1e6 && value == math.Trunc(value):
		return strconv.AppendInt(text, int64(value), 10)
	case size >= 1e-5 && size < 1e16:
		return strconv.AppendFloat(text, value, 'f', -1, bits)
	default:
		return strconv.AppendFloat(text, value, 'g', -1, bits)
	}
}

// appendText appends a user's text as one CSV cell. What a spreadsheet would run
// as a formula gets a leading apostrophe.
func (c *CSV) appendText(line []byte, text string) []byte {
	if isFormula(text) {
		c.guarded.Add(1)
		text = "'" + text
	}
	// Spreadsheets in many countries split at semicolons, and some at tabs.
	if !strings.ContainsAny(text, ",\"\n\r;\t") {
		return append(line, text...)
	}
	return append(append(append(line, '"'), strings.ReplaceAll(text, `"`, `""`)...), '"')
}

func isFormula(text string) bool {
	text = strings.TrimSpace(text)
	if len(text) < 2 || !strings.ContainsAny(text[:1], "=@+-") || !strings.ContainsFunc(text, mayCall) {
		return false
	}
	_, err := strconv.ParseFloat(text, 64)
	return err != nil || strings.Trim(text, "+-.0123456789eE") != "" // ParseFloat also takes +inf
}

// mayCall is false for the characters of which no function call or link can be made.
func mayCall(r rune) bool {
	return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("-_.", r)
}
