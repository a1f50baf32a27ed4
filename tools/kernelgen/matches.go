package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
)

const labelTileBytes = 128 * 2 // one run of a tile of uint16 labels

func init() { kernels["matches"] = matches }

func matches(w width, name string) {
	begin(name, "func(counts, tile, labels *uint16, runs int)")
	dst, tile, labels, runs := argument("counts"), argument("tile"), argument("labels"), argument("runs")
	counts := w.zeros(labelTileBytes / w.bytes)
	whileAtLeast(runs, 1, func() {
		label := w.vector()
		VPBROADCASTW(Mem{Base: labels}, label)
		for v, count := range counts {
			w.countEqual16(label, w.at(tile, v), count)
		}
		ADDQ(U8(2), labels)
		ADDQ(U32(labelTileBytes), tile)
	})
	for v, count := range counts {
		VMOVUPS(count, w.at(dst, v))
	}
	end()
}
