package kernel

import "github.com/concord/concord/internal/num/matrix"

// Multiply sets dst[i][j] to the dot product of row i of a and row j of b.
func Multiply(dst, a matrix.Dense[float32], b *Tiles) { block(dst, a, b, products) }

// SquaredDistances sets dst[i][j] to the squared distance from row i of a to row j of b.
func SquaredDistances(dst, a matrix.Dense[float32], b *Tiles) { block(dst, a, b, distances) }

// blockKernel writes each row's Lanes sums against a tile, stride apart.
type blockKernel func(dst []float32, stride int, tile, rows []float32)

func block(dst, a matrix.Dense[float32], b *Tiles, run blockKernel) {
	if a.Cols != b.Features || dst.Rows != a.Rows || dst.Cols != b.Rows {
		panic("kernel: shapes differ")
	}
	const maxRows = 64 // rows that stay in cache while the tiles pass by
	var spare []float32
	step := min(maxRows, b.rowsPerCall())
	for lo := 0; lo < a.Rows; lo += step {
		hi := min(a.Rows, lo+step)
		rows, out := a.Span(lo, hi), dst.Span(lo, hi)
		whole := b.Rows / Lanes
		for i := range whole {
			run(out.Data[i*Lanes:], out.Cols, b.tile(i), rows.Data)
		}
		if whole == b.Len() {
			continue
		}
		if spare == nil {
			spare = make([]float32, rows.Rows*Lanes)
		}
		run(spare, Lanes, b.tile(whole), rows.Data)
		for r := range rows.Rows {
			copy(out.Row(r)[whole*Lanes:], spare[r*Lanes:])
		}
	}
}

// TileDistances sets dst to the squared distances from row to the lanes of tile i.
func (t *Tiles) TileDistances(dst *[Lanes]float32, i int, row []float32) {
	distances(dst[:], Lanes, t.tile(i), row[:t.Features])
}

func productsGo(dst []float32, stride int, tile, rows []float32) {
	features := len(tile) / Lanes
	for r := range len(rows) / features {
		var sums [Lanes]float32
		for j, value := range rows[r*features:][:features] {
			for lane, x := range tile[j*Lanes:][:Lanes] {
				sums[lane] = fma32(x, value, sums[lane])
			}
		}
		copy(dst[r*stride:], sums[:])
	}
}

func distancesGo(dst []float32, stride int, tile, rows []float32) {
	features := len(tile) / Lanes
	for r := range len(rows) / features {
		var sums [Lanes]float32
		for j, value := range rows[r*features:][:features] {
			for lane, x := range tile[j*Lanes:][:Lanes] {
				sums[lane] = fma32(x-value, x-value, sums[lane])
			}
		}
		copy(dst[r*stride:], sums[:])
	}
}
