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
	kernels["raise"] = elementwise(func(_ width, dst, src, zero reg.VecVirtual) {
		VMAXPD(dst, src, dst)
		VADDPD(zero, dst, dst)
	})
	kernels["relax"] = elementwise(func(_ width, dst, src, offset reg.VecVirtual) {
		VADDPD(offset, src, src)
		VMINPD(dst, src, dst)
	})
	kernels["blend"] = elementwise(func(w width, dst, src, share reg.VecVirtual) {
		gap := w.difference64(src, dst)
		VMULPD(share, gap, gap)
		VADDPD(gap, dst, dst)
	})
	kernels["below"] = below
}

// elementwise describes a kernel that changes each dst by the src in the same place.
func elementwise(change func(w width, dst, src, scalar reg.VecVirtual)) func(width, string) {
	return func(w width, name string) {
		begin(name, "func(dst, src *float64, runs int, scalar float64)")
		dst, src, runs, scalar := argument("dst"), argument("src"), argument("runs"), w.argument64("scalar")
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

// below returns the first run in which a value is under scale·limit + offset, or runs.
func below(w width, name string) {
	begin(name, "func(values, limits *float64, runs int, scale, offset float64) int")
	values, limits, runs := argument("values"), argument("limits"), argument("runs")
	scale, offset, run, found := w.argument64("scale"), w.argument64("offset"), GP64(), newLabel("found")
	XORQ(run, run)
	whileAtLeast(runs, 1, func() {
		for v := range runBytes / w.bytes {
			limit := w.load(w.at(limits, v))
			VFMADD213PD(offset, scale, limit)
			w.testGreater64(limit, w.at(values, v))
			JNE(LabelRef(found))
		}
		ADDQ(U32(runBytes), values)
		ADDQ(U32(runBytes), limits)
		INCQ(run)
	})
	Label(found)
	Store(run, ReturnIndex(0))
	end()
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
