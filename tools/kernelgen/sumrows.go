package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func init() { kernels["sumRows"] = sumRows }

// sumRows adds up the listed rows of 16 float32s in four chains, and scales the total.
func sumRows(w width, name string) {
	const rowShift, chains = 6, 4
	begin(name, "func(dst *float32, table *float32, rows *int32, count int, scale *float32)")
	dst, table, rows, count := argument("dst"), argument("table"), argument("rows"), argument("count")
	var sums [chains][]reg.VecVirtual
	for c := range sums {
		sums[c] = w.zeros(1 << rowShift / w.bytes)
	}
	for _, step := range []int{chains, 1} {
		whileAtLeast(count, step, func() {
			for c := range step {
				row := GP64()
				MOVL(Mem{Base: rows, Disp: 4 * c}, row.As32())
				SHLQ(U8(rowShift), row)
				for v, sum := range sums[c] {
					VADDPS(Mem{Base: table, Index: row, Scale: 1, Disp: v * w.bytes}, sum, sum)
				}
			}
			ADDQ(U8(4*step), rows)
		})
	}
	scale := w.broadcast32(Mem{Base: argument("scale")})
	for v, total := range sums[0] {
		for _, chain := range sums[1:] {
			VADDPS(chain[v], total, total)
		}
		VMULPS(scale, total, total)
		VMOVUPS(total, w.at(dst, v))
	}
	end()
}
