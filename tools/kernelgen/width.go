package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// width is all that differs between AVX2 and AVX-512.
type width struct {
	suffix string
	bytes  int // in a vector
}

var widths = []width{{"AVX2", 32}, {"AVX512", 64}}

func (w width) masked() bool { return w.bytes == 64 }

// begin opens a function whose pointer arguments do not escape.
func begin(name, signature string) {
	TEXT(name, NOSPLIT, signature)
	Pragma("noescape")
}

func end() {
	VZEROUPPER()
	RET()
}

// argument loads a pointer or an int.
func argument(name string) reg.GPVirtual {
	r := GP64()
	Load(Param(name), r)
	return r
}

var labels int

// newLabel returns a label that no other place uses.
func newLabel(stem string) string {
	labels++
	return fmt.Sprintf("%s%d", stem, labels)
}

// whileAtLeast runs body and takes step from count for as long as count ≥ step.
func whileAtLeast(count reg.Register, step int, body func()) {
	loop, done := newLabel("loop"), newLabel("done")
	CMPQ(count, U32(step))
	JL(LabelRef(done))
	Label(loop)
	body()
	SUBQ(U32(step), count)
	CMPQ(count, U32(step))
	JGE(LabelRef(loop))
	Label(done)
}

func (w width) vector() reg.VecVirtual {
	if w.masked() {
		return ZMM()
	}
	return YMM()
}

// zeros returns n vectors of zeros.
func (w width) zeros(n int) []reg.VecVirtual {
	vectors := make([]reg.VecVirtual, n)
	for i := range vectors {
		vectors[i] = w.vector()
		if w.masked() {
			VPXORD(vectors[i], vectors[i], vectors[i])
		} else {
			VPXOR(vectors[i], vectors[i], vectors[i])
		}
	}
	return vectors
}

// at addresses the i-th vector from base.
func (w width) at(base reg.Register, i int) Mem { return Mem{Base: base, Disp: i * w.bytes} }

// load returns a vector read from memory.
func (w width) load(from Mem) reg.VecVirtual {
	v := w.vector()
	VMOVUPS(from, v)
	return v
}

// broadcast32 returns a vector with the 32 bits at from in every lane.
func (w width) broadcast32(from Mem) reg.VecVirtual {
	v := w.vector()
	VBROADCASTSS(from, v)
	return v
}

// The predicates of VCMPPS and VCMPPD.
const (
	less   = U8(0x11)
	atMost = U8(0x12)
)

// setWhereLess32 sets dst to value in the float32 lanes where a < b.
func (w width) setWhereLess32(a, b, value, dst reg.VecVirtual) {
	if w.masked() {
		mask := K()
		VCMPPS(less, b, a, mask)
		VMOVAPS(value, mask, dst)
		return
	}
	mask := w.vector()
	VCMPPS(less, b, a, mask)
	VBLENDVPS(mask, value, dst, dst)
}

// bitsAtMost32 returns a bit for each float32 lane, set where a ≤ b.
func (w width) bitsAtMost32(a, b reg.VecVirtual) reg.GPVirtual {
	bits := GP64()
	if w.masked() {
		mask := K()
		VCMPPS(atMost, b, a, mask)
		KMOVW(mask, bits.As32())
		return bits
	}
	VCMPPS(atMost, b, a, a)
	VMOVMSKPS(a, bits.As32())
	return bits
}

// fold32 combines the float32 lanes of v with op, which must not care about
// order (min, max), and leaves the result in the lowest lane.
func (w width) fold32(v reg.VecVirtual, op func(...Op)) {
	other := w.vector()
	if w.masked() {
		VEXTRACTF64X4(U8(1), v, other.AsY())
		op(other.AsY(), v.AsY(), v.AsY())
		VEXTRACTF32X4(U8(1), v.AsY(), other.AsX())
	} else {
		VEXTRACTF128(U8(1), v, other.AsX())
	}
	op(other.AsX(), v.AsX(), v.AsX())
	for _, swap := range []U8{0b01_00_11_10, 0b10_11_00_01} {
		VPERMILPS(swap, v.AsX(), other.AsX())
		op(other.AsX(), v.AsX(), v.AsX())
	}
}

// countEqual16 adds 1 to the uint16 lanes of count where a equals the memory at b.
func (w width) countEqual16(a reg.VecVirtual, b Mem, count reg.VecVirtual) {
	minusOne := w.vector()
	if w.masked() {
		mask := K()
		VPCMPEQW(b, a, mask)
		VPMOVM2W(mask, minusOne)
	} else {
		VPCMPEQW(b, a, minusOne)
	}
	VPSUBW(minusOne, count, count)
}
