package pam

import (
	"math"
	"slices"

	"github.com/concord/concord/internal/num/distance"
	"github.com/concord/concord/internal/num/matrix"
)

const (
	blockItems = 2 * distance.TileRows // candidates that are judged together
	keptCells  = 16 << 20              // whole rows of distances that are kept between passes
)

// Memory returns the most bytes that a Solver holds for n items and k medoids.
func Memory(n, k int) int64 {
	return 8 * (int64(min(n, keptCells/max(n, 1)))*int64(n) + int64(k+blockItems+8)*int64(n))
}

// rows reads whole rows of a source's square matrix, and keeps the first ones.
type rows struct {
	n        int
	scanners [blockItems / distance.TileRows]*distance.Scanner
	kept     matrix.Dense[float64] // the rows read so far, while there is room
	spare    matrix.Dense[float64]
}

func (r *rows) reset(source distance.Source) {
	r.n = source.Len()
	for i := range r.scanners {
		r.scanners[i] = distance.NewScanner(source)
	}
	room := min(r.n, keptCells/r.n/blockItems*blockItems) * r.n
	r.kept = matrix.Dense[float64]{Cols: r.n, Data: slices.Grow(r.kept.Data[:0], room)[:room]}
	r.spare = matrix.Dense[float64]{}
}

// block returns the rows of the block that begins at lo. They last until the next call.
func (r *rows) block(lo int, spread bool) matrix.Dense[float64] {
	hi := min(r.n, lo+blockItems)
	var block matrix.Dense[float64]
	switch {
	case hi <= r.kept.Rows:
		return r.kept.Span(lo, hi)
	case lo == r.kept.Rows && hi*r.n <= len(r.kept.Data):
		block, r.kept.Rows = r.kept.Span(lo, hi), hi
	default:
		if r.spare.Rows == 0 {
			r.spare = matrix.New[float64](blockItems, r.n)
		}
		block = r.spare.Span(0, hi-lo)
	}
	each(spread, len(r.scanners), func(part int) {
		first := min(hi, lo+part*distance.TileRows)
		last := min(hi, first+distance.TileRows)
		r.scan(r.scanners[part], block.Span(first-lo, last-lo).Data, first, last)
	})
	return block
}

// read copies one row into dst.
func (r *rows) read(dst []float64, item int) {
	if item < r.kept.Rows {
		copy(dst, r.kept.Row(item))
		return
	}
	r.scan(r.scanners[0], dst, item, item+1)
}

func (r *rows) scan(scanner *distance.Scanner, dst []float64, lo, hi int) {
	scanner.Scan(distance.Span{Lo: lo, Hi: hi}, distance.Span{Hi: r.n}, func(i, j int, d []float64) {
		row := dst[(i-lo)*r.n+j:][:len(d)]
		for c, v := range d {
			row[c] = math.Abs(v) // −0 would not order by its bits
		}
	})
}
