package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// constant64 returns a vector with the given bits in every float64 lane.
func (w width) constant64(bits uint64) reg.VecVirtual {
	r, v := GP64(), w.vector()
	MOVQ(U64(bits), r)
	VMOVQ(r, v.AsX())
	VBROADCASTSD(v.AsX(), v)
	return v
}

// argument64 returns a vector with a float64 argument in every lane.
func (w width) argument64(name string) reg.VecVirtual {
	given, _ := Param(name).Resolve()
	v := w.vector()
	VBROADCASTSD(given.Addr, v)
	return v
}

// testGreater64 clears the zero flag if a > b in any float64 lane. It may change a.
func (w width) testGreater64(a reg.VecVirtual, b Mem) {
	const greater = U8(0x1e)
	if w.masked() {
		mask := K()
		VCMPPD(greater, b, a, mask)
		KORTESTW(mask, mask)
		return
	}
	VCMPPD(greater, b, a, a)
	VTESTPD(a, a)
}

// difference64 returns a − b.
func (w width) difference64(a, b reg.VecVirtual) reg.VecVirtual {
	v := w.vector()
	VSUBPD(b, a, v)
	return v
}

// absolute64 loads a mask, and returns the function that clears signs with it.
func (w width) absolute64() func(reg.VecVirtual) reg.VecVirtual {
	mask := w.constant64(1<<63 - 1)
	return func(a reg.VecVirtual) reg.VecVirtual {
		v := w.vector()
		if w.masked() {
			VPANDQ(mask, a, v)
		} else {
			VPAND(mask, a, v)
		}
		return v
	}
}

// least64 leaves the least float64 of v, which holds no NaN, in its lowest lane.
func (w width) least64(v reg.VecVirtual) {
	other := w.vector()
	if w.masked() {
		VEXTRACTF64X4(U8(1), v, other.AsY())
		VMINPD(other.AsY(), v.AsY(), v.AsY())
		VEXTRACTF32X4(U8(1), v.AsY(), other.AsX())
	} else {
		VEXTRACTF128(U8(1), v, other.AsX())
	}
	VMINPD(other.AsX(), v.AsX(), v.AsX())
	VPERMILPD(U8(1), v.AsX(), other.AsX())
	VMINPD(other.AsX(), v.AsX(), v.AsX())
}
