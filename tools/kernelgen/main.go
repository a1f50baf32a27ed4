// Command kernelgen writes the amd64 assembly of internal/num/kernel. Each kernel is
// described once, in a file of its own, and generated for both vector widths.
package main

import (
	"maps"
	"slices"

	. "github.com/mmcloughlin/avo/build"
)

// kernels holds each description under the stem of its functions' names.
var kernels = map[string]func(w width, name string){}

func main() {
	for _, stem := range slices.Sorted(maps.Keys(kernels)) {
		for _, w := range widths {
			kernels[stem](w, stem+w.suffix)
		}
	}
	Generate()
}
