package parquet

import (
	"context"
	"io"
	"math"

	"github.com/parquet-go/parquet-go"

	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/core/parallel"
	"github.com/concord/concord/internal/data/dataset"
	"github.com/concord/concord/internal/data/table/scan"
)

// segment is one leaf's part of a chunk: texts, numbers or vectors.
type segment[T any] struct {
	texts   []string
	numbers []T
	vectors [][]T
	pages   []parquet.Page // in which the numbers lie
}

// splitParquet reads the next segment of every leaf, and returns a task that interleaves them into a chunk's rows.
func splitParquet[T float32 | float64](p *parquetTable, set func(*dataset.Chunk, []T)) func() (scan.Task, error) {
	readers := make([]func(rows int) (segment[T], error), len(p.leaves))
	for j, l := range p.leaves {
		readers[j] = segmentReader[T](l)
	}
	done := 0
	return func() (scan.Task, error) {
		// Sixteen rows at least, so that each cache line of a page is used whole.
		first, rows := done, min(p.rows-done, max(16, scan.RowsPerChunk(p.rowBytes)))
		done += rows
		if rows == 0 {
			return nil, io.EOF
		}
		segments := make([]segment[T], len(readers))
		err := parallel.Try(context.Background(), len(readers), func(j int) (err error) {
			defer scan.RecoverDamage(&err)
			segments[j], err = readers[j](rows)
			return err
		})
		return func() (*dataset.Chunk, error) {
			c, cells := &dataset.Chunk{Rows: rows}, make([]T, rows*p.width)
			for j, l := range p.leaves {
				if l.role == scan.IdRole {
					c.IDs = segments[j].texts
				} else if l.role == scan.TextRole {
					c.Texts = append(c.Texts, segments[j].texts)
				}
			}
			if err := interleaveSegments(p, segments, cells, first); err != nil {
				return nil, err
			}
			for _, s := range segments {
				for _, page := range s.pages {
					parquet.Release(page)
				}
			}
			set(c, cells)
			if row, column := c.FirstInfinite(); row >= 0 {
				l := p.leafOf(column)
				return nil, scan.InfiniteError(first+row+1, l.position, l.name)
			}
			return c, nil
		}, err
	}
}

func segmentReader[T float32 | float64](l *leaf) func(rows int) (segment[T], error) {
	if l.role != scan.NumberRole {
		c := textCursor(l)
		return func(rows int) (s segment[T], err error) {
			s.texts, err = readTexts(c, rows)
			return s, err
		}
	}
	nextVector, c := vectorReader[T](l)
	return func(rows int) (s segment[T], err error) {
		if l.repeated {
			s.vectors = make([][]T, rows)
			for i := 0; i < rows && err == nil; i++ {
				s.vectors[i], err = nextVector()
			}
		} else {
			s.numbers, err = c.take(rows)
		}
		s.pages = c.lend()
		return s, err
	}
}

// interleaveSegments fills the numeric cells of a chunk that follows so many rows.
func interleaveSegments[T float32 | float64](p *parquetTable, segments []segment[T], cells []T, first int) error {
	var run [][]T // of columns that lie side by side
	for j, l := range p.leaves {
		if segments[j].numbers != nil {
			run = append(run, segments[j].numbers)
		}
		if last := j+1 == len(segments); len(run) > 0 && (last || segments[j+1].numbers == nil) {
			interleave(cells[l.offset+1-len(run):], p.width, run)
			run = run[:0]
		}
	}
	for j, l := range p.leaves {
		for i, vector := range segments[j].vectors {
			switch row := cells[i*p.width+l.offset:][:l.length]; {
			case len(vector) == l.length:
				copy(row, vector)
			case isNullVector(vector):
				for k := range row {
					row[k] = T(math.NaN())
				}
			default:
				return fault.Invalidf("row %d has %s in %s, but earlier rows have %d; if these are no vectors, read the column as text with --text",
					first+i+1, fault.Counted(len(vector), "value"), scan.Quoted(l.name), l.length)
			}
		}
	}
	return nil
}

// interleave writes columns side by side into rows of the given stride, eight at a time, which fill a cache line or half.
func interleave[T float32 | float64](dst []T, stride int, columns [][]T) {
	j := 0
	for ; j+8 <= len(columns); j += 8 {
		n, c := len(columns[j]), columns[j:]
		c0, c1, c2, c3, c4, c5, c6, c7 := c[0], c[1][:n], c[2][:n], c[3][:n], c[4][:n], c[5][:n], c[6][:n], c[7][:n]
		for i := range c0 {
			row := (*[8]T)(dst[i*stride+j:])
			row[0], row[1], row[2], row[3] = c0[i], c1[i], c2[i], c3[i]
			row[4], row[5], row[6], row[7] = c4[i], c5[i], c6[i], c7[i]
		}
	}
	for ; j < len(columns); j++ {
		for i, value := range columns[j] {
			dst[i*stride+j] = value
		}
	}
}

// leafOf returns the leaf of a numeric column.
func (p *parquetTable) leafOf(column int) (found *leaf) {
	for _, l := range p.leaves {
		if l.role == scan.NumberRole && l.offset <= column {
			found = l
		}
	}
	return found
}
