package main

import (
	"slices"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const (
	foldQueries = 4
	foldBytes   = 8 * 8 // one feature of a group of float64 items
)

// A foldTerm loads its constants, and returns what adds one feature's share to sum.
type foldTerm func(w width) func(item, query, sum reg.VecVirtual)

func init() {
	for stem, term := range map[string]foldTerm{
		"foldSquared":  squaredTerm,
		"foldAbsolute": absoluteTerm(VADDPD),
		"foldLargest":  absoluteTerm(VMAXPD),
		"foldRelative": relativeTerm,
		"foldCapped":   cappedTerm,
		"foldProduct":  productTerm,
	} {
		kernels[stem] = func(w width, name string) { fold(w, name, term) }
	}
}

func squaredTerm(w width) func(item, query, sum reg.VecVirtual) {
	return func(item, query, sum reg.VecVirtual) {
		gap := w.difference64(item, query)
		VFMADD231PD(gap, gap, sum)
	}
}

func productTerm(width) func(item, query, sum reg.VecVirtual) {
	return func(item, query, sum reg.VecVirtual) { VFMADD231PD(item, query, sum) }
}

func absoluteTerm(add func(...Op)) foldTerm {
	return func(w width) func(item, query, sum reg.VecVirtual) {
		abs := w.absolute64()
		return func(item, query, sum reg.VecVirtual) { add(abs(w.difference64(item, query)), sum, sum) }
	}
}

// In the next two, VMAXPD turns NaN into its first operand, 0.

func relativeTerm(w width) func(item, query, sum reg.VecVirtual) {
	abs, zero := w.absolute64(), w.zeros(1)[0]
	return func(item, query, sum reg.VecVirtual) {
		size := abs(item)
		VADDPD(abs(query), size, size)
		gap := abs(w.difference64(item, query))
		VDIVPD(size, gap, gap)
		VMAXPD(zero, gap, gap)
		VADDPD(gap, sum, sum)
	}
}

func cappedTerm(w width) func(item, query, sum reg.VecVirtual) {
	abs, zero, one := w.absolute64(), w.zeros(1)[0], w.constant64(0x3ff<<52)
	return func(item, query, sum reg.VecVirtual) {
		gap := abs(w.difference64(item, query))
		VMAXPD(zero, gap, gap)
		VMINPD(one, gap, gap)
		VADDPD(gap, sum, sum)
	}
}

// fold writes the sums of consecutive queries against consecutive groups of items.
func fold(w width, name string, term foldTerm) {
	begin(name, "func(dst *float64, stride int, queries *float64, count, features int, items *float64, groups int)")
	f := folding{width: w, stride: argument("stride"), rowBytes: argument("features"), ahead: argument("features"), add: term(w)}
	IMULQ(argument("groups"), f.ahead)
	IMUL3Q(U8(foldBytes), f.ahead, f.ahead)
	ADDQ(argument("items"), f.ahead)
	dst, queries, count := argument("dst"), argument("queries"), argument("count")
	SHLQ(U8(3), f.rowBytes)
	SHLQ(U8(3), f.stride)
	for _, rows := range []int{foldQueries, 1} {
		whileAtLeast(count, rows, func() {
			to, items, groups := GP64(), argument("items"), argument("groups")
			MOVQ(dst, to)
			// A lone query takes several groups at a time, to keep as many sums going.
			for _, step := range slices.Compact([]int{foldQueries / rows, 1}) {
				whileAtLeast(groups, step, func() { f.block(to, queries, items, rows, step) })
			}
			LEAQ(Mem{Base: dst, Index: f.stride, Scale: uint8(rows)}, dst)
			LEAQ(Mem{Base: queries, Index: f.rowBytes, Scale: uint8(rows)}, queries)
		})
	}
	end()
}

type folding struct {
	width
	stride, rowBytes reg.Register
	ahead            reg.Register // 32 queries prefetch as many bytes after the items as those have
	add              func(item, query, sum reg.VecVirtual)
}

// block sums a number of queries against a number of groups, and moves dst and items past those groups.
func (f folding) block(dst, queries, items reg.Register, rows, groups int) {
	vectors := foldBytes / f.bytes // in a group
	sums := f.zeros(rows * groups * vectors)
	// One offset, which rises to 0, walks all the rows from their ends.
	from, lanes, offset, loop := make([]Mem, rows), make([]Mem, groups), GP64(), newLabel("feature")
	for q := range from {
		from[q] = Mem{Base: GP64(), Index: offset, Scale: 1}
		LEAQ(Mem{Base: queries, Index: f.rowBytes, Scale: 1}, from[q].Base)
		queries = from[q].Base
	}
	for g := range lanes {
		lanes[g] = Mem{Base: items, Index: offset, Scale: foldBytes / 8}
		if LEAQ(Mem{Base: items, Index: f.rowBytes, Scale: foldBytes / 8}, items); g < groups-1 {
			lanes[g].Base = GP64()
			MOVQ(items, lanes[g].Base)
		}
	}
	ADDQ(f.rowBytes, f.ahead)
	MOVQ(f.rowBytes, offset)
	NEGQ(offset)
	Label(loop)
	var loaded []reg.VecVirtual // once, if several queries share them
	for q, row := range from {
		query := f.vector()
		VBROADCASTSD(row, query)
		for v := range groups * vectors {
			if q == 0 {
				loaded = append(loaded, f.load(lanes[v/vectors].Offset(v%vectors*f.bytes)))
			}
			f.add(loaded[v], query, sums[q*groups*vectors+v])
		}
	}
	if rows > 1 {
		PREFETCHT1(Mem{Base: f.ahead, Index: offset, Scale: 1})
	}
	ADDQ(U8(8), offset)
	JL(LabelRef(loop))
	for q, row := range strided(dst, f.stride, rows) {
		for v := range groups * vectors {
			VMOVUPS(sums[q*groups*vectors+v], row.Offset(v*f.bytes))
		}
	}
	ADDQ(U32(groups*foldBytes), dst)
}

// strided addresses up to four places that lie stride bytes apart, through a new register for every two.
func strided(first, stride reg.Register, n int) (places []Mem) {
	for i := 0; i < n; i += 2 {
		base := GP64()
		if i == 0 {
			MOVQ(first, base)
		} else {
			LEAQ(Mem{Base: first, Index: stride, Scale: 2}, base)
		}
		places = append(places, Mem{Base: base}, Mem{Base: base, Index: stride, Scale: 1})
	}
	return places[:n]
}
