package distance

import (
	"math"

	"github.com/concord/concord/internal/core/memory"
	"github.com/concord/concord/internal/num/matrix"
)

// Float is the type of a cell.
type Float interface{ float32 | float64 }

// Matrix is a condensed matrix: the distances of pairs (0,1), (0,2), …, (N-2,N-1).
type Matrix[T Float] struct {
	N     int
	Cells []T
}

// NewMatrix returns a matrix of zeros for n items.
func NewMatrix[T Float](n int) Matrix[T] {
	return Matrix[T]{N: n, Cells: memory.Make[T](Pairs(n))}
}

// Pairs returns n(n-1)/2.
func Pairs(n int) int { return n * (n - 1) / 2 }

// Items returns the largest n with Pairs(n) ≤ pairs, and whether the two are equal.
func Items(pairs int) (n int, exact bool) {
	n = int((1 + math.Sqrt(1+8*float64(pairs))) / 2)
	return n, Pairs(n) == pairs
}

// Start returns the number of pairs, among n items, whose first item is before i.
func Start(n, i int) int { return i * (2*n - i - 1) / 2 }

// Len returns the number of items.
func (m Matrix[T]) Len() int { return m.N }

// Index returns the place in Cells of the pair i < j.
func (m Matrix[T]) Index(i, j int) int { return Start(m.N, i) + j - i - 1 }

// At returns the distance between any two items.
func (m Matrix[T]) At(i, j int) T {
	if i == j {
		return 0
	}
	return m.Cells[m.Index(min(i, j), max(i, j))]
}

// After returns the distances from item i to items i+1, i+2, …, in place.
func (m Matrix[T]) After(i int) []T { return m.Cells[Start(m.N, i):Start(m.N, i+1)] }

// Select returns a copy that holds only the given items, in the order given.
func (m Matrix[T]) Select(items []int32) Matrix[T] { return selectStored(m.rows(), items) }

func (m Matrix[T]) rows() [][]T {
	rows := make([][]T, m.N)
	for i := range rows {
		rows[i] = m.After(i)
	}
	return rows
}

func (m Matrix[T]) selected(items []int32) Source { return m.Select(items) }

func (m Matrix[T]) fill(tile matrix.Dense[float64], row, col int) { fillStored(m, tile, row, col) }

// stored is a source whose distances are looked up.
type stored[T Float] interface {
	Len() int
	// After returns the distances from item i to items i+1, i+2, …
	After(i int) []T
	rows() [][]T // After, for every item
}

// selectStored takes each item's distances to the later ones.
func selectStored[T Float](after [][]T, items []int32) Matrix[T] {
	selected := NewMatrix[T](len(items))
	for a, i := range items {
		row, own := selected.After(a), after[i]
		for b, j := range items[a+1:] {
			if j > i {
				row[b] = own[j-i-1]
			} else if j < i {
				row[b] = after[j][i-j-1]
			}
		}
	}
	return selected
}

func fillStored[T Float](m stored[T], tile matrix.Dense[float64], row, col int) {
	rowEnd, colEnd := row+tile.Rows, min(col+tile.Cols, m.Len())
	for j := col; j < min(colEnd, rowEnd); j++ { // on and below the diagonal
		first := max(row, j+1)
		if j >= row {
			tile.Row(j - row)[j-col] = 0
		}
		at := (first-row)*tile.Cols + j - col
		for _, d := range m.After(j)[first-j-1 : rowEnd-j-1] {
			tile.Data[at], at = float64(d), at+tile.Cols
		}
	}
	for i := row; i < rowEnd; i++ {
		if first := max(col, i+1); first < colEnd {
			dst, src := tile.Row(i - row)[first-col:colEnd-col], m.After(i)[first-i-1:]
			if wide, ok := any(&src).(*[]float64); ok {
				copy(dst, *wide)
				continue
			}
			for j := range dst {
				dst[j] = float64(src[j])
			}
		}
	}
}
