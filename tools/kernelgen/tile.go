package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const (
	tileBytes    = 32 * 4 // one feature of a tile of float32s
	accumulators = 8      // hides the latency of two FMA units
)

func init() {
	kernels["nearest"] = nearest
	kernels["distances"] = func(w width, name string) { block(w, name, addSquaredDifference) }
	kernels["products"] = func(w width, name string) { block(w, name, addProduct) }
}

// term adds one feature's share to sum.
type term func(w width, lane, row, sum reg.VecVirtual)

func addSquaredDifference(w width, lane, row, sum reg.VecVirtual) {
	difference := w.vector()
	VSUBPS(row, lane, difference)
	VFMADD231PS(difference, difference, sum)
}

func addProduct(_ width, lane, row, sum reg.VecVirtual) { VFMADD231PS(lane, row, sum) }

// inGroups takes count rows as many at a time as fill the accumulators, then singly.
func inGroups(w width, count reg.Register, body func(rows int)) {
	for _, rows := range []int{accumulators * w.bytes / tileBytes, 1} {
		whileAtLeast(count, rows, func() { body(rows) })
	}
}

// sumFeatures returns, for each row, the vectors that hold its sums against the
// tile's lanes. Features are added in order, so that every width rounds alike.
// Unless ahead is nil, it prefetches rowBytes there for each row.
func sumFeatures(w width, tile, rowBytes reg.Register, rows []reg.GPVirtual, add term, ahead reg.Register) [][]reg.VecVirtual {
	sums := make([][]reg.VecVirtual, len(rows))
	for r := range rows {
		sums[r] = w.zeros(tileBytes / w.bytes)
	}
	lanes, offset, loop := GP64(), GP64(), newLabel("feature")
	MOVQ(tile, lanes)
	XORQ(offset, offset)
	Label(loop)
	values := make([]reg.VecVirtual, len(rows))
	for r, row := range rows {
		values[r] = w.broadcast32(Mem{Base: row, Index: offset, Scale: 1})
	}
	for v := range sums[0] {
		lane := w.load(w.at(lanes, v))
		for r := range rows {
			add(w, lane, values[r], sums[r][v])
		}
	}
	if ahead != nil {
		PREFETCHT1(Mem{Base: ahead, Index: offset, Scale: uint8(len(rows))})
	}
	ADDQ(U32(tileBytes), lanes)
	ADDQ(U8(4), offset)
	CMPQ(offset, rowBytes)
	JL(LabelRef(loop))
	return sums
}

// block writes the sums of consecutive rows against a tile, stride floats apart.
func block(w width, name string, add term) {
	begin(name, "func(dst *float32, stride int, tile *float32, features int, rows *float32, count int)")
	dst, stride, tile := argument("dst"), argument("stride"), argument("tile")
	rowBytes, next, count := argument("features"), argument("rows"), argument("count")
	SHLQ(U8(2), rowBytes)
	SHLQ(U8(2), stride)
	ahead := GP64() // 32 rows prefetch the next tile
	IMUL3Q(U8(tileBytes/4), rowBytes, ahead)
	ADDQ(tile, ahead)
	inGroups(w, count, func(n int) {
		rows := make([]reg.GPVirtual, n)
		for r := range rows {
			rows[r] = GP64()
			MOVQ(next, rows[r])
			ADDQ(rowBytes, next)
		}
		for _, sums := range sumFeatures(w, tile, rowBytes, rows, add, ahead) {
			for v, sum := range sums {
				VMOVUPS(sum, w.at(dst, v))
			}
			ADDQ(stride, dst)
			ADDQ(rowBytes, ahead)
		}
	})
	end()
}

func nearest(w width, name string) {
	begin(name, "func(best *float32, labels *int32, closest *float32, tile *float32, features int, centroids *float32, candidates *int32, count int)")
	best, labels, closest, tile := argument("best"), argument("labels"), argument("closest"), argument("tile")
	rowBytes, centroids := argument("features"), argument("centroids")
	candidates, count := argument("candidates"), argument("count")
	SHLQ(U8(2), rowBytes)
	inGroups(w, count, func(n int) {
		rows := make([]reg.GPVirtual, n)
		for r := range rows {
			rows[r] = GP64()
			MOVLQSX(Mem{Base: candidates, Disp: 4 * r}, rows[r])
			IMULQ(rowBytes, rows[r])
			ADDQ(centroids, rows[r])
		}
		sums := sumFeatures(w, tile, rowBytes, rows, addSquaredDifference, nil)
		names := make([]reg.VecVirtual, n)
		for r := range names {
			names[r] = w.broadcast32(Mem{Base: candidates, Disp: 4 * r})
		}
		for v := range sums[0] {
			least, label := w.load(w.at(best, v)), w.load(w.at(labels, v))
			for r := range rows {
				w.setWhereLess32(sums[r][v], least, names[r], label)
				VMINPS(least, sums[r][v], least)
			}
			VMOVUPS(least, w.at(best, v))
			VMOVUPS(label, w.at(labels, v))
		}
		for r, row := range sums {
			for _, sum := range row[1:] {
				VMINPS(sum, row[0], row[0])
			}
			w.fold32(row[0], VMINPS)
			VMOVSS(row[0].AsX(), Mem{Base: closest, Disp: 4 * r})
		}
		ADDQ(U8(4*n), candidates)
		ADDQ(U8(4*n), closest)
	})
	end()
}
