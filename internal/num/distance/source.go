// Package distance measures how far apart items are, and holds the results.
package distance

import (
	"context"

	"github.com/concord/concord/internal/core/parallel"
	"github.com/concord/concord/internal/num/kernel"
	"github.com/concord/concord/internal/num/matrix"
)

// Source gives the distance between any two items: a Matrix looks it up, and
// Points computes it. Read it through a Scanner.
type Source interface {
	Len() int
	// fill sets cell (a, b) of tile to the distance between items row+a and col+b.
	// col and the tile's width are multiples of kernel.FoldItems; cells past the last item mean nothing.
	fill(tile matrix.Dense[float64], row, col int)
	selected(items []int32) Source
}

// A tile of this shape stays in the second-level cache.
const (
	TileRows = 32
	TileCols = 1024
)

// Tile lays a tile over cells, with its columns rounded up to whole groups.
func Tile(cells []float64, rows, cols int) matrix.Dense[float64] {
	cols = roundUp(cols, kernel.FoldItems)
	return matrix.Dense[float64]{Rows: rows, Cols: cols, Data: cells[:rows*cols]}
}

// Select returns a copy of source with only the given items, in the order given.
func Select(source Source, items []int32) Source { return source.selected(items) }

// Span is items Lo to Hi-1.
type Span struct{ Lo, Hi int }

// Scanner reads blocks of distances. Each goroutine needs its own.
type Scanner struct {
	source Source
	stored stored[float64] // source, if it is one
	cells  []float64
	rows   [][]float64 // of stored, once Expect has needed them
}

// NewScanner returns a scanner of source.
func NewScanner(source Source) *Scanner {
	m, _ := source.(stored[float64])
	return &Scanner{source: source, stored: m, cells: make([]float64, TileRows*min(TileCols, roundUp(source.Len(), kernel.FoldItems)))}
}

// Scan calls visit with the distances from each item i of rows to items j, j+1, …
// of cols, in ascending pieces that end at multiples of TileCols. The visitor may
// change d but not keep it. An item's distance from itself is 0.
func (s *Scanner) Scan(rows, cols Span, visit func(i, j int, d []float64)) {
	for row := rows.Lo; row < rows.Hi; row += TileRows {
		height := min(TileRows, rows.Hi-row)
		for lo := cols.Lo; lo < cols.Hi; lo = roundUp(lo+1, TileCols) {
			hi := min(cols.Hi, roundUp(lo+1, TileCols))
			col := lo - lo%kernel.FoldItems
			tile := Tile(s.cells, height, hi-col)
			s.source.fill(tile, row, col)
			for i := row; i < row+height; i++ {
				d := tile.Row(i - row)[lo-col : hi-col]
				if lo <= i && i < hi {
					d[i-lo] = 0
				}
				visit(i, lo, d)
			}
		}
	}
}

// Condense writes into dst the rows of the condensed matrix that rows names:
// Start(n, rows.Hi) - Start(n, rows.Lo) cells.
func (s *Scanner) Condense(dst []float64, rows Span) {
	n, reader, squared := s.source.Len(), *s, false
	reader.source, squared = Squares(s.source) // roots take so long that writing them to dst is free
	reader.ScanUpper(rows, func(i, j int, d []float64) {
		if cells := dst[Start(n, i)-Start(n, rows.Lo)+j-i-1:][:len(d)]; squared {
			kernel.Sqrt(cells, d)
		} else {
			copy(cells, d)
		}
	})
}

// ScanUpper is Scan for the distances from each item to the later ones. The visitor must not change d.
func (s *Scanner) ScanUpper(rows Span, visit func(i, j int, d []float64)) {
	if m := s.stored; m != nil {
		for i := rows.Lo; i < rows.Hi; i++ {
			for j, row := i+1, m.After(i); len(row) > 0; j, row = j+TileCols, row[min(TileCols, len(row)):] {
				visit(i, j, row[:min(TileCols, len(row))])
			}
		}
		return
	}
	for lo := rows.Lo; lo < rows.Hi; lo += TileRows {
		s.Scan(Span{lo, min(rows.Hi, lo+TileRows)}, Span{lo + 1, s.source.Len()}, func(i, j int, d []float64) {
			if skip := max(0, i+1-j); skip < len(d) {
				visit(i, j+skip, d[skip:])
			}
		})
	}
}

// At returns the distance between two different items.
func (s *Scanner) At(i, j int) float64 {
	if m := s.stored; m != nil {
		return m.After(min(i, j))[max(i, j)-min(i, j)-1]
	}
	s.source.fill(Tile(s.cells, 1, 1), i, j-j%kernel.FoldItems)
	return s.cells[j%kernel.FoldItems]
}

// Expect tells that At will be asked for the pairs of two lists, which share no item. Stored distances
// are then read at once, so that their cache misses overlap.
func (s *Scanner) Expect(some, others []int32) {
	if s.stored == nil {
		return
	}
	if s.rows == nil {
		s.rows = s.stored.rows()
	}
	sum := 0.0
	for _, i := range some {
		for _, j := range others {
			lo, hi := min(i, j), max(i, j)
			sum += s.rows[lo][hi-lo-1]
		}
	}
	s.cells[0] = sum // or the compiler would drop the reading
}

// Square writes into dst the given rows of the square matrix.
func (s *Scanner) Square(dst []float64, rows Span) {
	n := s.source.Len()
	s.Scan(rows, Span{0, n}, func(i, j int, d []float64) { copy(dst[(i-rows.Lo)*n+j:], d) })
}

// Sweep covers the items with spans of at most size, and calls do for each, on all cores.
func Sweep(ctx context.Context, source Source, size int, do func(s *Scanner, rows Span)) error {
	n := source.Len()
	return parallel.With(ctx, (n+size-1)/size, func() func(int) error {
		s := NewScanner(source)
		return func(piece int) error {
			do(s, Span{piece * size, min(n, (piece+1)*size)})
			return nil
		}
	})
}

// Condense returns all the distances of source, in a new matrix.
func Condense(ctx context.Context, source Source) (Matrix[float64], error) {
	m := NewMatrix[float64](source.Len())
	return m, Sweep(ctx, source, TileRows, func(s *Scanner, rows Span) { s.Condense(m.Cells[Start(m.N, rows.Lo):], rows) })
}

// AsMatrix returns source itself if it is a matrix, and otherwise condenses it.
func AsMatrix(ctx context.Context, source Source) (Matrix[float64], error) {
	if m, ok := source.(Matrix[float64]); ok {
		return m, nil
	}
	return Condense(ctx, source)
}

// Rows returns each item's distances to the later ones, which must not change. It condenses only a source that is not stored.
func Rows(ctx context.Context, source Source) ([][]float64, error) {
	if m, ok := source.(stored[float64]); ok {
		return m.rows(), nil
	}
	m, err := Condense(ctx, source)
	return m.rows(), err
}

// Condensed returns the distances between the rows of x.
func Condensed(ctx context.Context, x matrix.Dense[float64], metric Metric) (Matrix[float64], error) {
	points, err := Measure(ctx, x, metric)
	if err != nil {
		return Matrix[float64]{}, err
	}
	return Condense(ctx, points)
}

func roundUp(n, step int) int { return (n + step - 1) / step * step }
