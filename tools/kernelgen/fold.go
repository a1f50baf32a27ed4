package main

import (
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

// fold writes the sums of four queries against consecutive groups of items.
func fold(w width, name string, term foldTerm) {
	begin(name, "func(dst *float64, stride int, queries *float64, features int, items *float64, groups int)")
	dst, stride, queries := argument("dst"), argument("stride"), argument("queries")
	rowBytes, items, groups := argument("features"), argument("items"), argument("groups")
	SHLQ(U8(3), rowBytes)
	SHLQ(U8(3), stride)
	add := term(w)
	whileAtLeast(groups, 1, func() {
		var sums [foldQueries][]reg.VecVirtual
		for q := range sums {
			sums[q] = w.zeros(foldBytes / w.bytes)
		}
		left, rows := GP64(), fourRows(queries, rowBytes)
		MOVQ(rowBytes, left)
		whileAtLeast(left, 8, func() {
			var lanes []reg.VecVirtual
			for v := range sums[0] {
				lanes = append(lanes, w.load(w.at(items, v)))
			}
			for q, row := range rows {
				query := w.vector()
				VBROADCASTSD(row, query)
				for v, item := range lanes {
					add(item, query, sums[q][v])
				}
			}
			ADDQ(U8(8), rows[0].Base)
			ADDQ(U8(8), rows[2].Base)
			ADDQ(U8(foldBytes), items)
		})
		for q, row := range fourRows(dst, stride) {
			for v, sum := range sums[q] {
				VMOVUPS(sum, row.Offset(v*w.bytes))
			}
		}
		ADDQ(U8(foldBytes), dst)
	})
	end()
}

// fourRows addresses rows that lie stride bytes apart, through two new registers.
func fourRows(first, stride reg.Register) [foldQueries]Mem {
	low, high := GP64(), GP64()
	MOVQ(first, low)
	LEAQ(Mem{Base: first, Index: stride, Scale: 2}, high)
	return [...]Mem{{Base: low}, {Base: low, Index: stride, Scale: 1}, {Base: high}, {Base: high, Index: stride, Scale: 1}}
}
