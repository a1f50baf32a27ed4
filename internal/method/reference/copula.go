// Package reference makes data without clusters that is otherwise like some given data.
package reference

import (
	"cmp"
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/concord/concord/internal/num/matrix"
)

// Copula draws references: an elliptical copula with unimodal margins (after Helgeson, Vock and Bair 2021).
// A reference keeps each column's skew, tails and bounds, a discrete column's own values, the columns'
// correlations, and the spread of the rows' distances from the centre. Matrices here hold a column in each row.
type Copula struct {
	margins []margin
	normal  []float64             // the quantiles of as many standard normal values
	radii   []float64             // the Mahalanobis lengths of the rows' normal scores
	root    matrix.Dense[float64] // the square root of the latent correlations
}

// NewCopula fits at least two rows.
func NewCopula(x matrix.Dense[float32], r *rand.Rand) (*Copula, error) {
	n, d := x.Rows, x.Cols
	c := &Copula{margins: make([]margin, d), normal: make([]float64, n)}
	for i := range c.normal {
		c.normal[i] = math.Sqrt2 * math.Erfinv(float64(2*i+1)/float64(n)-1)
	}
	// A value's score is the normal quantile of its rank. Equal values share the mean of theirs.
	scores, scoresByRank := matrix.New[float64](d, n), matrix.New[float64](d, n)
	for j := range d {
		values, byRank := sortedColumn(x, j, 1), scoresByRank.Row(j)
		for lo, hi := 0, 0; lo < n; lo = hi {
			for hi < n && values[hi] == values[lo] {
				hi++
			}
			mean := matrix.Sum(c.normal[lo:hi]) / float64(hi-lo)
			for rank := lo; rank < hi; rank++ {
				byRank[rank] = mean
			}
		}
		standardise(byRank)
		for i := range n {
			rank, _ := slices.BinarySearch(values, float64(x.Row(i)[j]))
			scores.Row(j)[i] = byRank[rank]
		}
		c.margins[j].ascending = values
		if !discrete(values) {
			c.margins[j] = unimodal(values)
		}
	}
	white, err := whiten(scores)
	if err != nil {
		return nil, err
	}
	c.radii = lengths(white)
	return c, c.fitCorrelations(correlations(scores), scoresByRank, r)
}

// fitCorrelations finds latent correlations that give the scores the wanted ones. Ties weaken
// a correlation, so each step adds what is still lacking (Ruscio and Kaczetow 2008).
func (c *Copula) fitCorrelations(wanted, scoresByRank matrix.Dense[float64], r *rand.Rand) (err error) {
	const steps = 4
	latent := matrix.Convert[float64](wanted)
	for step := 0; ; step++ {
		if c.root, err = mapEigenvalues(latent, math.Sqrt); err != nil || step == steps {
			return err
		}
		drawn, err := c.draw(scoresByRank, r)
		if err != nil {
			return err
		}
		for cell, reached := range correlations(drawn).Data {
			latent.Data[cell] += wanted.Data[cell] - reached
		}
	}
}

// Draw returns a reference of as many rows as were fitted.
func (c *Copula) Draw(r *rand.Rand) (matrix.Dense[float32], error) {
	byRank := matrix.New[float64](len(c.margins), len(c.normal))
	for j, m := range c.margins {
		copy(byRank.Row(j), m.draw(r))
	}
	columns, err := c.draw(byRank, r)
	x := matrix.New[float32](columns.Cols, columns.Rows)
	for j := range columns.Rows {
		for i, v := range columns.Row(j) {
			x.Row(i)[j] = float32(v)
		}
	}
	return x, err
}

// draw gives each column's ascending values the ranks of a correlated latent sample (Iman and Conover 1982).
func (c *Copula) draw(byRank matrix.Dense[float64], r *rand.Rand) (matrix.Dense[float64], error) {
	noise := matrix.New[float64](byRank.Rows, byRank.Cols)
	for j := range noise.Rows {
		for i, rank := range r.Perm(noise.Cols) {
			noise.Row(j)[i] = c.normal[rank]
		}
	}
	if noise.Rows > 2 {
		for i, length := range lengths(noise) {
			for j := range noise.Rows {
				noise.Row(j)[i] *= c.radii[i] / max(length, 1e-9)
			}
		}
	}
	white, err := whiten(noise)
	if err != nil {
		return white, err
	}
	columns, order := product(c.root, white), matrix.Count(noise.Cols)
	for j := range columns.Rows {
		column := columns.Row(j)
		slices.SortFunc(order, func(a, b int32) int { return cmp.Or(cmp.Compare(column[a], column[b]), int(a-b)) })
		for rank, i := range order {
			column[i] = byRank.Row(j)[rank]
		}
	}
	return columns, nil
}

// whiten makes columns around 0 uncorrelated. Directions in which they hardly vary stay small.
func whiten(columns matrix.Dense[float64]) (matrix.Dense[float64], error) {
	const ridge = 0.01
	inverse, err := mapEigenvalues(correlations(columns), func(v float64) float64 { return 1 / math.Sqrt(v+ridge) })
	if err != nil {
		return columns, err
	}
	return product(inverse, columns), nil
}

// correlations returns the mean products of standardised columns.
func correlations(columns matrix.Dense[float64]) matrix.Dense[float64] {
	c := matrix.New[float64](columns.Rows, columns.Rows)
	for a := range c.Rows {
		for b := range a + 1 {
			c.Row(a)[b] = matrix.Dot(columns.Row(a), columns.Row(b)) / float64(columns.Cols)
			c.Row(b)[a] = c.Row(a)[b]
		}
	}
	return c
}

// lengths returns the length of each of the data's rows.
func lengths(columns matrix.Dense[float64]) []float64 {
	squares := make([]float64, columns.Cols)
	for j := range columns.Rows {
		for i, v := range columns.Row(j) {
			squares[i] += float64(v * v)
		}
	}
	for i, square := range squares {
		squares[i] = math.Sqrt(square)
	}
	return squares
}

// mapEigenvalues applies a function to the eigenvalues of a symmetric matrix. Negative ones count as 0.
func mapEigenvalues(m matrix.Dense[float64], f func(float64) float64) (matrix.Dense[float64], error) {
	var eigen mat.EigenSym
	if !eigen.Factorize(mat.NewSymDense(m.Rows, m.Data), true) {
		return m, errors.New("the eigenvalues of the correlations did not converge")
	}
	vectors := eigen.RawQ()
	scaled, transposed := matrix.New[float64](m.Rows, m.Rows), matrix.New[float64](m.Rows, m.Rows)
	for j, value := range eigen.RawValues() {
		factor := f(max(value, 0))
		for i := range m.Rows {
			scaled.Row(i)[j], transposed.Row(j)[i] = factor*vectors.At(i, j), vectors.At(i, j)
		}
	}
	return product(scaled, transposed), nil
}

func product(a, b matrix.Dense[float64]) matrix.Dense[float64] {
	p := matrix.New[float64](a.Rows, b.Cols)
	for i := range a.Rows {
		sums := p.Row(i)
		for j, factor := range a.Row(i) {
			for column, v := range b.Row(j)[:len(sums)] {
				sums[column] += float64(factor * v)
			}
		}
	}
	return p
}
