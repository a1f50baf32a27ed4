package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const runBytes = 16 * 8 // the float64s of one step

func init() {
	kernels["least"] = least
	kernels["roots"] = elementwise(func(_ width, dst, src, _ reg.VecVirtual) { VSQRTPD(src, dst) })
	kernels["lower"] = elementwise(func(_ width, dst, src, _ reg.VecVirtual) { VMINPD(dst, src, dst) })
}

// elementwise describes a kernel that changes each dst by the src in the same place.
func elementwise(change func(w width, dst, src, scalar reg.VecVirtual)) func(width, string) {
	return func(w width, name string) {
		begin(name, "func(dst, src *float64, runs int, scalar float64)")
		dst, src, runs, scalar := argument("dst"), argument("src"), argument("runs"), w.vector()
		given, _ := Param("scalar").Resolve()
		VBROADCASTSD(given.Addr, scalar)
		whileAtLeast(runs, 1, func() {
			for v := range runBytes / w.bytes {
				value := w.load(w.at(dst, v))
				change(w, value, w.load(w.at(src, v)), scalar)
				VMOVUPS(value, w.at(dst, v))
			}
			ADDQ(U32(runBytes), dst)
			ADDQ(U32(runBytes), src)
		})
		end()
	}
}

// least returns the least value, passing over NaN, or +Inf.
func least(w width, name string) {
	begin(name, "func(values *float64, runs int) float64")
	values, runs := argument("values"), argument("runs")
	lows := make([]reg.VecVirtual, runBytes/w.bytes)
	for v := range lows {
		lows[v] = w.constant64(0x7ff << 52)
	}
	whileAtLeast(runs, 1, func() {
		for v, low := range lows {
			VMINPD(low, w.load(w.at(values, v)), low)
		}
		ADDQ(U32(runBytes), values)
	})
	for _, low := range lows[1:] {
		VMINPD(low, lows[0], lows[0])
	}
	w.least64(lows[0])
	result, _ := ReturnIndex(0).Resolve()
	VMOVSD(lows[0].AsX(), result.Addr)
	end()
}
