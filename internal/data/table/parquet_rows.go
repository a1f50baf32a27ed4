package table

import (
	"context"
	"io"
	"math"

	"github.com/parquet-go/parquet-go"

	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/core/memory"
	"github.com/concord/concord/internal/core/parallel"
	"github.com/concord/concord/internal/data/dataset"
)

// strip is one leaf's part of a chunk: texts, numbers or vectors.
type strip[T any] struct {
	texts   []string
	numbers []T
	vectors [][]T
	pages   []parquet.Page // in which the numbers lie
}

// splitParquet cuts a strip from every leaf, and leaves a piece to lay them side by side and set the chunk's numbers.
func splitParquet[T float32 | float64](p *parquetTable, set func(*dataset.Chunk, []T)) func() (piece, error) {
	cutters := make([]func(rows int) (strip[T], error), len(p.leaves))
	for j, l := range p.leaves {
		cutters[j] = stripCutter[T](l)
	}
	done := 0
	return func() (piece, error) {
		// Sixteen rows at least, so that each cache line of a page is used whole.
		first, rows := done, min(p.rows-done, max(16, rowsPerChunk(p.rowBytes)))
		if done += rows; rows == 0 {
			return nil, io.EOF
		}
		strips := make([]strip[T], len(cutters))
		err := parallel.Try(context.Background(), len(cutters), func(j int) (err error) {
			defer recoverDamage(&err)
			strips[j], err = cutters[j](rows)
			return err
		})
		return func() (*dataset.Chunk, error) {
			c, cells := &dataset.Chunk{Rows: rows}, memory.Piece[T](rows*p.width)
			for j, l := range p.leaves {
				if l.role == idRole {
					c.IDs = strips[j].texts
				} else if l.role == textRole {
					c.Texts = append(c.Texts, strips[j].texts)
				}
			}
			if err := layStrips(p, strips, cells, first); err != nil {
				return nil, err
			}
			for _, s := range strips {
				for _, page := range s.pages {
					parquet.Release(page)
				}
			}
			set(c, cells)
			if row, column := c.FirstInfinite(); row >= 0 {
				l := p.leafOf(column)
				return nil, infiniteError(first+row+1, l.position, l.name)
			}
			return c, nil
		}, err
	}
}

func stripCutter[T float32 | float64](l *leaf) func(rows int) (strip[T], error) {
	if l.role != numberRole {
		c := textCursor(l)
		return func(rows int) (s strip[T], err error) {
			s.texts, err = readTexts(c, rows)
			return s, err
		}
	}
	nextVector, c := vectorReader[T](l)
	return func(rows int) (s strip[T], err error) {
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

// layStrips fills the numeric cells of a chunk that follows so many rows.
func layStrips[T float32 | float64](p *parquetTable, strips []strip[T], cells []T, first int) error {
	var run [][]T // of columns that lie side by side
	for j, l := range p.leaves {
		if strips[j].numbers != nil {
			run = append(run, strips[j].numbers)
		}
		if last := j+1 == len(strips); len(run) > 0 && (last || strips[j+1].numbers == nil) {
			interleave(cells[l.offset+1-len(run):], p.width, run)
			run = run[:0]
		}
	}
	for j, l := range p.leaves {
		for i, vector := range strips[j].vectors {
			switch row := cells[i*p.width+l.offset:][:l.length]; {
			case len(vector) == l.length:
				copy(row, vector)
			case isNullVector(vector):
				for k := range row {
					row[k] = T(math.NaN())
				}
			default:
				return fault.Invalidf("row %d has %s in %s, but earlier rows have %d; if these are no vectors, read the column as text with --text",
					first+i+1, fault.Counted(len(vector), "value"), quoted(l.name), l.length)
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
		if l.role == numberRole && l.offset <= column {
			found = l
		}
	}
	return found
}
