package prepare

import (
	"math"
	"math/bits"

	"github.com/concord/concord/internal/core/packed"
	"github.com/concord/concord/internal/core/random"
	"github.com/concord/concord/internal/data/dataset"
)

// Rows are hashed as Σ fold(cell × salt of its column). A zero adds nothing, so
// dense and sparse rows agree, and a salt of zero leaves a column out.

func salt(column int) uint64 { return random.Mix(uint64(column)) | 1 }

func salts(n int) []uint64 {
	all := make([]uint64, n)
	for j := range all {
		all[j] = salt(j)
	}
	return all
}

const (
	exponentBits = 0x7ff << 52
	missingBits  = exponentBits | 1
)

func fold(word, salt uint64) uint64 {
	high, low := bits.Mul64(word, salt)
	return high ^ low
}

// hashCells also counts the cells that are not finite.
func hashCells[T float32 | float64](cells []T, salts []uint64) (sum uint64, special int) {
	if sum, finite := hashFinite(cells, salts); finite {
		return sum, 0
	}
	for j, salt := range salts {
		word := math.Float64bits(float64(cells[j]) + 0)
		if word&exponentBits == exponentBits {
			word = missingBits
			special += int(salt & 1)
		}
		sum += fold(word, salt)
	}
	return sum, special
}

// hashFinite is hashCells for finite cells. Inlined, it would run out of registers.
//
//go:noinline
func hashFinite[T float32 | float64](cells []T, salts []uint64) (sum uint64, finite bool) {
	var largest uint64
	for j, cell := range cells[:len(salts)] {
		word := math.Float64bits(float64(cell) + 0) // -0 + 0 is 0
		sum, largest = sum+fold(word, salts[j]), max(largest, word<<1)
	}
	return sum, largest>>1 < exponentBits
}

// hashRows gives a key to each row of cells, and reports whether they were all finite.
func hashRows[T float32 | float64](keys []uint64, cells []T, salts []uint64) bool {
	for i := 0; i*len(salts) < len(cells); i++ {
		sum, finite := hashFinite(cells[i*len(salts):], salts)
		keys[i] = random.Mix(sum)
		if !finite {
			return false
		}
	}
	return true
}

// allFinite reports whether a chunk has no missing or infinite number. An
// exponent of all ones carries into the sign when one is added to it.
func allFinite(chunk *dataset.Chunk) bool {
	singles := chunk.Float32
	if chunk.Sparse != nil {
		singles = chunk.Sparse.Values
	}
	var narrow uint32
	for _, word := range packed.Values[uint32](packed.Bytes(singles)) {
		narrow |= word&(0xff<<23) + 1<<23
	}
	var wide uint64
	for _, word := range packed.Values[uint64](packed.Bytes(chunk.Float64)) {
		wide |= word&exponentBits + 1<<52
	}
	return narrow>>31 == 0 && wide>>63 == 0
}

func hashText(text string) uint64 {
	sum := uint64(len(text))
	for i := range len(text) {
		sum = (sum ^ uint64(text[i])) * 0x100000001b3
	}
	return random.Mix(sum)
}
