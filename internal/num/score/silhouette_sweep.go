package score

import (
	"context"

	"github.com/concord/concord/internal/core/parallel"
	"github.com/concord/concord/internal/num/distance"
	"github.com/concord/concord/internal/num/matrix"
)

// sweep adds up the distances between items that lie in the order of their clusters.
// Each pair i < j counts along row i, and down column j. It takes a band of rows at
// a time, and its tiles of columns in parallel. A row's sum over the part of cluster c
// in tile t goes to along[row][c+t].
func (s *pairSums) sweep(ctx context.Context, source distance.Source) error {
	const band = 256
	n, tile := source.Len(), band
	if n > 32*band { // then wider tiles still keep the cores busy
		tile *= 2
	}
	tiles := (n + tile - 1) / tile
	along := matrix.New[float64](min(n, band), len(s.sizes)+tiles)
	spare := make(chan *distance.Scanner, tiles)
	for top := 0; top < n; top += band {
		rows := distance.Span{Lo: top, Hi: min(n, top+band)}
		err := parallel.For(ctx, tiles-top/tile, func(piece int) {
			var scanner *distance.Scanner
			select {
			case scanner = <-spare:
			default:
				scanner = distance.NewScanner(source)
			}
			t := top/tile + piece
			for lo := top; lo < rows.Hi; lo += distance.TileRows {
				few, cols := distance.Span{Lo: lo, Hi: min(rows.Hi, lo+distance.TileRows)}, distance.Span{Lo: max(lo, t*tile), Hi: min(n, (t+1)*tile)}
				scanner.Scan(few, cols, func(i, j int, d []float64) { s.add(along.Row(i - top)[t:], i, j, d) })
			}
			spare <- scanner
		})
		if err != nil {
			return err
		}
		for i := rows.Lo; i < rows.Hi; i++ {
			s.finishRow(i, along.Row(i-top), tile)
		}
	}
	return nil
}

// add takes the distances from item i to items j, j+1, …
func (s *pairSums) add(along []float64, i, j int, d []float64) {
	first, end := max(i, j), j+len(d)
	for lo := first; lo < end; {
		c := s.cluster[lo]
		hi := min(end, s.ends[c])
		along[c] = addBothWays(s.down[lo:hi], d[lo-j:hi-j], s.weights[lo:hi], s.weights[i])
		lo = hi
	}
	if first == i && i < end {
		s.own[i] = s.down[i]
	}
	if c := s.cluster[i]; i+1 == s.ends[c] {
		for col := max(i+1, j); col < end; col++ {
			s.nearest[col], s.down[col] = min(s.nearest[col], s.down[col]/s.sizes[c]), 0
		}
	}
}

// addBothWays adds weight·d to down, and returns the dot product of d and weights.
func addBothWays(down, d, weights []float64, weight float64) float64 {
	var even, odd float64
	down, weights = down[:len(d)], weights[:len(d)]
	j := 1
	for ; j < len(d); j += 2 {
		even, odd = even+float64(d[j-1]*weights[j-1]), odd+float64(d[j]*weights[j])
		down[j-1], down[j] = down[j-1]+float64(weight*d[j-1]), down[j]+float64(weight*d[j])
	}
	if j == len(d) {
		even, down[j-1] = even+float64(d[j-1]*weights[j-1]), down[j-1]+float64(weight*d[j-1])
	}
	return even + odd
}

// finishRow joins the pieces of row i, cluster by cluster.
func (s *pairSums) finishRow(i int, along []float64, tile int) {
	for lo, c := i, int(s.cluster[i]); c < len(s.sizes); lo, c = s.ends[c], c+1 {
		sum := 0.0
		for _, piece := range along[c+lo/tile : c+(s.ends[c]-1)/tile+1] {
			sum += piece
		}
		if lo == i {
			s.own[i] += sum
		} else {
			s.nearest[i] = min(s.nearest[i], sum/s.sizes[c])
		}
	}
}
