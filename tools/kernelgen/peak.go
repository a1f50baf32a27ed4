package main

import . "github.com/mmcloughlin/avo/build"

func init() { kernels["peak"] = peak }

// peak does nothing but independent fused multiply-adds: the benchmarks' yardstick.
func peak(w width, name string) {
	const chains = 12
	begin(name, "func(rounds int)")
	rounds, factor, sums := argument("rounds"), w.zeros(1)[0], w.zeros(chains)
	whileAtLeast(rounds, 1, func() {
		for _, sum := range sums {
			VFMADD231PS(factor, factor, sum)
		}
	})
	end()
}
