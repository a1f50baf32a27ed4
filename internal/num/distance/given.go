package distance

import (
	"context"
	"math"
	"slices"

	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/core/parallel"
	"github.com/concord/concord/internal/num/matrix"
)

// Given is a table of distances or similarities: square, or condensed in one row or column.
type Given struct {
	Rows, Cols   int
	Similarities bool
	// Starts holds the first row of each part of the table, and then Rows.
	Starts []int
	// Part returns the rows of one part, which nobody changes. NaN is an empty cell.
	Part func(i int) (matrix.Dense[float64], error)
}

// IsCondensed reports whether a table of this shape is a condensed matrix.
func IsCondensed(rows, cols int) bool { return rows == 1 || cols == 1 }

// ItemsOfShape returns the number of items whose proximities make a table of this shape.
func ItemsOfShape(rows, cols int) (int, error) {
	if !IsCondensed(rows, cols) {
		if rows != cols {
			return 0, fault.Invalidf("a matrix of distances or similarities must be square, or condensed into one row or column, but this has %d rows and %d columns of numbers", rows, cols)
		}
		return rows, nil
	}
	n, exact := Items(rows * cols)
	if !exact {
		return 0, fault.Invalidf("a condensed matrix has n(n-1)/2 values, but this has %d: %d items would have %d, and %d would have %d", rows*cols, n, Pairs(n), n+1, Pairs(n+1))
	}
	return n, nil
}

// Matrix checks the table and returns its distances. A similarity s becomes the
// diagonal's value minus s, or 1 − s where there is no diagonal. One triangle of a
// square may be empty, and faults as small as rounding leaves are mended.
func (g Given) Matrix(ctx context.Context) (Matrix[float64], error) {
	n, err := ItemsOfShape(g.Rows, g.Cols)
	if err != nil {
		return Matrix[float64]{}, err
	}
	r := reading{Given: g, m: NewMatrix[float64](n), diagonal: math.NaN()}
	if IsCondensed(g.Rows, g.Cols) {
		err = g.CopyTo(ctx, r.m.Cells)
		r.slack = roundingSlack(r.m.Cells)
	} else {
		err = r.readSquare(ctx)
	}
	if err != nil {
		return r.m, err
	}
	return r.m, parallel.Try(ctx, n, r.finish)
}

// CopyTo copies the table as it is.
func (g Given) CopyTo(ctx context.Context, cells []float64) error {
	return parallel.Try(ctx, len(g.Starts)-1, func(i int) error {
		part, err := g.Part(i)
		copy(cells[g.Starts[i]*g.Cols:], part.Data)
		return err
	})
}

type reading struct {
	Given
	m        Matrix[float64]
	diagonal float64 // NaN until one is seen
	slack    float64
	lower    bool // whether the upper triangle is empty
}

// rounding is the relative error of a number that was written with six digits, or computed in float32.
const rounding = 1e-5

// roundingSlack scales rounding to the typical size of the first cells.
func roundingSlack(cells []float64) float64 {
	var sizes []float64
	for _, v := range cells[:min(len(cells), 1<<14)] {
		if size := math.Abs(v); size > 0 && size <= Largest {
			sizes = append(sizes, size)
		}
	}
	if len(sizes) == 0 {
		return 0
	}
	slices.Sort(sizes)
	return rounding * sizes[(len(sizes)-1)/2]
}

func (r *reading) alike(a, b float64) bool {
	return a == b || math.Abs(a-b) <= r.slack+rounding*min(math.Abs(a), math.Abs(b))
}

// readSquare copies each part's upper triangle and, once the earlier parts have copied theirs, checks its lower one.
func (r *reading) readSquare(ctx context.Context) error {
	turns := parallel.NewTurns(len(r.Starts) - 1)
	return parallel.Try(ctx, len(r.Starts)-1, func(p int) error {
		defer turns.End(p)
		band, err := r.Part(p)
		if err != nil {
			return err
		}
		lo, ready := r.Starts[p], false
		for a := range band.Rows {
			copy(r.m.After(lo+a), band.Row(a)[lo+a+1:])
		}
		err = turns.Take(ctx, p, func() error {
			if p == 0 {
				r.slack, r.lower = roundingSlack(band.Data), math.IsNaN(band.Data[1])
			}
			for a := range band.Rows {
				if err := r.checkDiagonal(lo+a, band.Row(a)[lo+a]); err != nil {
					return err
				}
			}
			ready = true
			return nil
		})
		if !ready {
			return err
		}
		return r.mirror(band, lo)
	})
}

func (r *reading) checkDiagonal(i int, v float64) error {
	switch {
	case math.IsNaN(v):
	case !r.Similarities && !r.alike(v, 0):
		return refuse(i, i, "is %v, but an item's distance from itself is 0; for similarities, give --input similarities", v)
	case math.IsNaN(r.diagonal):
		r.diagonal = v
	case !r.alike(v, r.diagonal) && r.Similarities:
		return refuse(i, i, "is %v, but the diagonal starts with %v, and every item must be equally similar to itself", v, r.diagonal)
	}
	return nil
}

// mirror joins the lower triangle's cells in rows lo, lo+1, … with the upper triangle's.
func (r *reading) mirror(band matrix.Dense[float64], lo int) error {
	for j := range lo + band.Rows {
		base := r.m.Index(j, 0)
		if j < lo && same(r.m.Cells[base+lo:][:band.Rows], band.Data[j:], band.Cols) {
			continue
		}
		for i := max(lo, j+1); i < lo+band.Rows; i++ {
			switch above, below := &r.m.Cells[base+i], band.Data[(i-lo)*band.Cols+j]; {
			case *above == below || math.IsNaN(below):
			case math.IsNaN(*above):
				*above = below
			case r.alike(*above, below):
				*above = (*above + below) / 2
			default:
				return refuse(i, j, "is %v, but its mirror image in data row %d is %v: the matrix must be symmetric, or have one triangle empty", below, j+1, *above)
			}
		}
	}
	return nil
}

// same reports whether a row has the bits of a column, whose cells lie stride apart. Without
// a branch for each cell, the cache misses of several rows overlap.
func same(row, column []float64, stride int) bool {
	var differences uint64
	for a, v := range row {
		differences |= math.Float64bits(v) ^ math.Float64bits(column[a*stride])
	}
	return differences == 0
}

// allInRange reports whether every value is from +0 to Largest. As bits, no other lies between those.
func allInRange(values []float64) bool {
	var over uint64
	for _, v := range values {
		over |= math.Float64bits(v) | (math.Float64bits(Largest) - math.Float64bits(v))
	}
	return over>>63 == 0
}

// finish turns the cells after item i into distances.
func (r *reading) finish(i int) error {
	top, row := r.diagonal, r.m.After(i)
	if !r.Similarities && allInRange(row) {
		return nil
	}
	if math.IsNaN(top) {
		top = 1
	}
	for b, v := range row {
		d := v
		if r.Similarities {
			d = top - v
		}
		if d > 0 && d <= Largest {
			row[b] = d
		} else if row[b] = 0; !(d >= -r.slack && d <= 0) {
			return r.refuseCell(i, i+1+b, v, top)
		}
	}
	return nil
}

func (r *reading) refuseCell(i, j int, v, top float64) error {
	row, column := i, j
	switch {
	case r.Cols == 1:
		row, column = r.m.Index(i, j), Whole
	case r.Rows == 1:
		row, column = 0, r.m.Index(i, j)
	case r.lower:
		row, column = j, i
	}
	switch {
	case math.IsNaN(v):
		return refuse(row, column, "(items %d and %d) has no value, or is NaN", i+1, j+1)
	case math.Abs(v) > Largest:
		return refuse(row, column, "is %v, and values must lie within ±%v", v, Largest)
	case !r.Similarities:
		return refuse(row, column, "is %v, and a distance cannot be negative", v)
	default:
		return refuse(row, column, "is %v, above the similarity of an item to itself, %v (the diagonal of a square matrix, or else 1)", v, top)
	}
}
