package pca

import (
	"context"
	"math"

	"github.com/concord/concord/internal/num/matrix"
)

// Span returns orthonormal rows that span the given ones, which it overwrites.
// It repeats Cholesky QR, shifted while the rows are nearly dependent (Fukaya et
// al. 2020), and in the end leaves out those that still are.
func Span(ctx context.Context, rows matrix.Dense[float32]) (matrix.Dense[float32], error) {
	const (
		shiftedPasses   = 3
		shift           = 1e-4
		dependent       = 1e-3 // the pivot of a row that adds nothing
		wellConditioned = 0.25 // the least pivot of a pass that needs no other
	)
	for pass := 0; ; pass++ {
		var err error
		if rows, err = unitRows(ctx, rows); err != nil || rows.Rows == 0 {
			return rows, err
		}
		gram, err := gramOf(ctx, rows)
		if err != nil {
			return rows, err
		}
		mix, least := inverseCholesky(gram, 0, dependent)
		if least < dependent && pass < shiftedPasses {
			mix, _ = inverseCholesky(gram, shift, shift/16)
		}
		err = combine(ctx, rows, mix, rows)
		rows = rows.Span(0, mix.Rows)
		if err != nil || least >= wellConditioned || pass > shiftedPasses {
			return rows, err
		}
	}
}

// unitRows scales rows to length 1, in place, and leaves out those of length 0.
func unitRows(ctx context.Context, rows matrix.Dense[float32]) (matrix.Dense[float32], error) {
	lengths, err := rowLengths(ctx, rows)
	kept := 0
	for i, length := range lengths {
		if length > 0 {
			to, factor := rows.Row(kept), 1/length
			for j, v := range rows.Row(i) {
				to[j] = float32(float64(v) * factor)
			}
			kept++
		}
	}
	return rows.Span(0, kept), err
}

// inverseCholesky returns L⁻¹, where L·Lᵀ = gram + shift·I, and the least pivot.
// A row whose pivot is under floor is left out.
func inverseCholesky(gram matrix.Dense[float32], shift, floor float64) (inverse matrix.Dense[float32], least float64) {
	n := gram.Rows
	lower, wide := matrix.New[float64](n, n), matrix.New[float64](n, n)
	var kept []int
	least = math.Inf(1)
	for i := range n {
		m := len(kept)
		row := lower.Row(m)
		for j, other := range kept {
			row[j] = (float64(gram.Row(i)[other]) - matrix.Dot(row[:j], lower.Row(j))) / lower.Row(j)[j]
		}
		pivot := float64(gram.Row(i)[i]) + shift - matrix.Dot(row[:m], row)
		least = min(least, pivot)
		if pivot < floor {
			continue
		}
		row[m] = math.Sqrt(pivot)
		solved := wide.Row(m)
		solved[i] = 1 / row[m]
		for j, other := range kept {
			factor := row[j] / row[m]
			for c, v := range wide.Row(j)[:other+1] {
				solved[c] -= factor * v
			}
		}
		kept = append(kept, i)
	}
	return matrix.Convert[float32](wide.Span(0, len(kept))), least
}
