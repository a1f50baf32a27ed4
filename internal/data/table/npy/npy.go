// Package npy reads NumPy's arrays.
package npy

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/core/packed"
	"github.com/concord/concord/internal/data/dataset"
	"github.com/concord/concord/internal/data/table/scan"
)

// Format is NumPy's .npy.
var Format = scan.Format{Name: "npy", Extensions: []string{".npy"}, Magic: []string{Magic}, Read: readNPY}

const Magic = "\x93NUMPY"

// array is what the header of a .npy file says. Axes after the first are flattened.
type array struct {
	dtype      string // such as "f4"
	size       int    // of one value
	bigEndian  bool
	byColumn   bool
	rows, cols int
	start      int64 // of the values in the file
}

func readNPY(t *scan.Table, in *scan.Input, options scan.Options) error {
	a, err := readArrayHeader(in)
	if err != nil {
		return err
	}
	if a.rows == 1 && (options.Vector || options.Labels) {
		a.rows, a.cols = a.cols, 1
	}
	shape := fmt.Sprintf("%s × %s", fault.Counted(a.rows, "row"), fault.Counted(a.cols, "column"))
	cutShort := fault.Invalidf("the file is cut short: its header declares %s", shape)
	if in.File != nil && int64(a.rows)*int64(a.cols)*int64(a.size) > in.Size {
		return cutShort
	}
	source, seekable := io.Reader(in), in.File != nil
	if a.byColumn && a.cols > 1 {
		seekable = false
		if source, err = a.inRowOrder(in); err != nil {
			return scan.ReplaceEOF(err, cutShort)
		}
	}
	t.Description = "a NumPy array of " + shape
	t.Schema = &dataset.Schema{Columns: make([]dataset.Column, a.cols)}
	split := scan.InSpans(a.rows, scan.RowsPerChunk(max(4, a.size)*a.cols), func(first, end int) (*dataset.Chunk, error) {
		rows := end - first
		raw, from := make([]byte, rows*a.cols*a.size), source
		if seekable {
			from = io.NewSectionReader(in.File, a.start+int64(first*a.cols*a.size), int64(len(raw)))
		}
		if _, err := io.ReadFull(from, raw); errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) {
			return nil, cutShort
		} else if err != nil {
			return nil, err
		}
		c := a.decode(raw)
		c.Rows = rows
		if row, column := c.FirstInfinite(); row >= 0 {
			return nil, fmt.Errorf("%w (read as %s)", scan.InfiniteError(first+row+1, column, ""), shape)
		}
		return c, nil
	})
	t.Next = scan.Sequential(split)
	if seekable {
		t.Next = scan.ReadAhead(t, split)
	}
	return nil
}

func readArrayHeader(in io.Reader) (*array, error) {
	var start [12]byte
	prefix, err := io.ReadFull(in, start[:10])
	if err == nil && start[6] > 1 {
		prefix = len(start)
		_, err = io.ReadFull(in, start[10:])
	}
	length := binary.LittleEndian.Uint32(start[8:])
	if err != nil || string(start[:6]) != Magic || length > 1<<20 {
		return nil, fault.Invalidf("the file does not start as a .npy file does")
	}
	header := make([]byte, length)
	if _, err := io.ReadFull(in, header); err != nil {
		return nil, scan.DamagedError(err)
	}
	field := func(pattern string) []string { return regexp.MustCompile(pattern).FindStringSubmatch(string(header)) }
	dtype := field(`'descr':\s*'([<>|=])(f[248]|[iu][1248]|b1)'`)
	if dtype == nil {
		return nil, fault.Invalidf("the array does not hold real numbers; save it with astype(float), or as CSV (its header is %s)", scan.Quoted(string(header)))
	}
	a := &array{dtype: dtype[2], size: int(dtype[2][1] - '0'), bigEndian: dtype[1] == ">", byColumn: field(`'fortran_order':\s*True`) != nil}
	a.start = int64(prefix + len(header))
	shape := field(`'shape':\s*\((\d[\d,L ]*)\)`)
	if shape == nil {
		return nil, fault.Invalidf("the array has no rows and columns (its header is %s)", scan.Quoted(string(header)))
	}
	return a, a.setShape(strings.FieldsFunc(shape[1], func(r rune) bool { return r < '0' || r > '9' }))
}

func (a *array) setShape(axes []string) error {
	a.cols = 1
	for i, axis := range axes {
		n, err := strconv.Atoi(axis)
		switch {
		case err != nil || n > scan.MaxRows:
			return fault.TooLargef("the array declares an axis of %.30s, and the limit is %d", axis, scan.MaxRows)
		case n == 0:
			return fault.Invalidf("%w (its shape is %s)", scan.ErrNoRows, strings.Join(axes, " × "))
		case i == 0:
			a.rows = n
		default:
			a.cols *= n
		}
		if err := scan.CheckColumns(a.cols); err != nil {
			return err
		}
	}
	if a.byColumn && len(axes) > 2 {
		return fault.Invalidf("the array has %d axes in Fortran order; reshape it to two", len(axes))
	}
	return nil
}

// inRowOrder reads an array that lies column by column, and yields its bytes row by row.
func (a *array) inRowOrder(in io.Reader) (io.Reader, error) {
	total := int64(a.rows) * int64(a.cols) * int64(a.size)
	data, err := io.ReadAll(io.LimitReader(in, total))
	if err == nil && int64(len(data)) < total {
		err = io.EOF
	}
	done := 0
	return &scan.GeneratedReader{Generate: func(dst []byte) ([]byte, error) {
		rows := min(a.rows-done, scan.RowsPerChunk(a.size*a.cols))
		if rows == 0 {
			return nil, io.EOF
		}
		dst = slices.Grow(dst, rows*a.cols*a.size)[:rows*a.cols*a.size]
		for j := range a.cols {
			from := data[(j*a.rows+done)*a.size:]
			for i := range rows {
				copy(dst[(i*a.cols+j)*a.size:][:a.size], from[i*a.size:])
			}
		}
		done += rows
		return dst, nil
	}}, err
}

// decode gives float32 for the types that it holds exactly.
func (a *array) decode(raw []byte) *dataset.Chunk {
	for i := 0; a.bigEndian && i < len(raw); i += a.size {
		slices.Reverse(raw[i : i+a.size])
	}
	c := &dataset.Chunk{}
	switch a.dtype {
	case "f8":
		c.Float64 = packed.Values[float64](raw)
	case "f4":
		c.Float32 = packed.Values[float32](raw)
	case "f2":
		for _, half := range packed.Values[uint16](raw) {
			c.Float32 = append(c.Float32, scan.FromHalf(half))
		}
	case "b1", "u1":
		c.Float32 = widen[uint8, float32](raw)
	case "i1":
		c.Float32 = widen[int8, float32](raw)
	case "u2":
		c.Float32 = widen[uint16, float32](raw)
	case "i2":
		c.Float32 = widen[int16, float32](raw)
	case "u4":
		c.Float64 = widen[uint32, float64](raw)
	case "i4":
		c.Float64 = widen[int32, float64](raw)
	case "u8":
		c.Float64 = widen[uint64, float64](raw)
	case "i8":
		c.Float64 = widen[int64, float64](raw)
	}
	return c
}

func widen[From, To packed.Number](raw []byte) []To {
	return scan.Converted[To](packed.Values[From](raw))
}
