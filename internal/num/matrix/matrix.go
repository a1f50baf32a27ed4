// Package matrix is the dense table of numbers that the mathematics shares.
package matrix

import (
	"context"

	"github.com/concord/concord/internal/core/memory"
	"github.com/concord/concord/internal/core/parallel"
)

// Dense lies row by row in Data.
type Dense[T any] struct {
	Rows, Cols int
	Data       []T
}

// New returns a matrix of zeros.
func New[T any](rows, cols int) Dense[T] {
	return Dense[T]{Rows: rows, Cols: cols, Data: memory.Table[T](rows, cols)}
}

// Row returns row i, in place.
func (m Dense[T]) Row(i int) []T {
	return m.Data[i*m.Cols : (i+1)*m.Cols : (i+1)*m.Cols]
}

// Span returns rows lo to hi-1, in place.
func (m Dense[T]) Span(lo, hi int) Dense[T] {
	return Dense[T]{Rows: hi - lo, Cols: m.Cols, Data: m.Data[lo*m.Cols : hi*m.Cols]}
}

// Select returns a copy of the given rows, in the order given.
func (m Dense[T]) Select(rows []int32) Dense[T] {
	selected := New[T](len(rows), m.Cols)
	for i, row := range rows {
		copy(selected.Row(i), m.Row(int(row)))
	}
	return selected
}

// SelectColumns returns a copy of the given columns, in the order given.
func (m Dense[T]) SelectColumns(columns []int32) Dense[T] {
	selected := New[T](m.Rows, len(columns))
	for i := range m.Rows {
		from, to := m.Row(i), selected.Row(i)
		for j, column := range columns {
			to[j] = from[column]
		}
	}
	return selected
}

// Transposed returns a copy whose rows are the columns of m. It works on all cores.
func (m Dense[T]) Transposed() Dense[T] {
	const band = 16 // rows whose values fill whole cache lines of the result
	t := New[T](m.Cols, m.Rows)
	_ = parallel.Spans(context.Background(), m.Rows, 8*band, func(first, end int) { // only a context could fail it
		for lo := first; lo < end; lo += band {
			hi := min(lo+band, end)
			for j := range m.Cols {
				to, from := t.Data[j*m.Rows+lo:j*m.Rows+hi], m.Data[lo*m.Cols+j:]
				for i := range to {
					to[i] = from[i*m.Cols]
				}
			}
		}
	})
	return t
}

// Pick returns the values at the given places, in the order given.
func Pick[T any](values []T, places []int32) []T {
	picked := memory.Make[T](len(places))
	for i, place := range places {
		picked[i] = values[place]
	}
	return picked
}

// Count returns 0, 1, …, n-1.
func Count(n int) []int32 {
	numbers := memory.Make[int32](n)
	for i := range numbers {
		numbers[i] = int32(i)
	}
	return numbers
}

// Sum adds the values in order. gonum's sum rounds differently with their alignment.
func Sum(values []float64) (total float64) {
	for _, value := range values {
		total += value
	}
	return total
}

// SumsBy adds up the values that have each of the labels 0 to k−1, in order.
func SumsBy(labels []int32, values []float64, k int) []float64 {
	sums := make([]float64, k)
	for i, label := range labels {
		sums[label] += values[i]
	}
	return sums
}

// MeansBy returns the weighted mean of the rows that have each of k labels. Without weights, each row counts once.
func MeansBy[T float32 | float64](rows Dense[T], weights []float64, labels []int32, k int) Dense[float64] {
	sums, totals := New[float64](k, rows.Cols), make([]float64, k)
	for i, label := range labels {
		sum, weight := sums.Row(int(label)), WeightAt(weights, i)
		for j, x := range rows.Row(i) {
			sum[j] += float64(weight * float64(x))
		}
		totals[label] += weight
	}
	for i := range sums.Data {
		sums.Data[i] /= totals[i/sums.Cols]
	}
	return sums
}

// Dot adds the products in order.
func Dot(u, v []float64) (sum float64) {
	for i, value := range u {
		sum += value * v[i]
	}
	return sum
}
