package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
)

func init() { kernels["within"] = within }

func within(w width, name string) {
	begin(name, "func(masks *uint32, values, allowances *float32, limit *float32, words int)")
	masks, values, allowances, words := argument("masks"), argument("values"), argument("allowances"), argument("words")
	limit := w.broadcast32(Mem{Base: argument("limit")})
	whileAtLeast(words, 1, func() {
		word := GP64()
		XORQ(word, word)
		for v := range tileBytes / w.bytes {
			allowed := w.vector()
			VADDPS(w.at(allowances, v), limit, allowed)
			bits := w.bitsAtMost32(w.load(w.at(values, v)), allowed)
			SHLQ(U8(v*w.bytes/4), bits)
			ORQ(bits, word)
		}
		MOVL(word.As32(), Mem{Base: masks})
		ADDQ(U8(4), masks)
		ADDQ(U32(tileBytes), values)
		ADDQ(U32(tileBytes), allowances)
	})
	end()
}
