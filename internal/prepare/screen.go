package prepare

import (
	"math"
	"math/bits"
	"slices"

	"github.com/concord/concord/internal/dataset"
	"github.com/concord/concord/internal/fault"
	"github.com/concord/concord/internal/packed"
	"github.com/concord/concord/internal/random"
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
	cells = cells[:len(salts)]
	for j, salt := range salts {
		word := math.Float64bits(float64(cells[j]) + 0) // -0 + 0 is 0
		if word&exponentBits == exponentBits {
			word = missingBits
			special += int(salt & 1)
		}
		sum += fold(word, salt)
	}
	return sum, special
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

// screener checks rows as they stand in the table. It is for one goroutine.
type screener struct {
	*Binding
	salts   []uint64 // for each numeric cell
	numbers []float64
	entries []entry
	scratch []uint64
}

func (b *Binding) screener() *screener {
	s := &screener{Binding: b, salts: make([]uint64, b.width), numbers: make([]float64, len(b.numbers))}
	for j, slot := range b.numbers {
		s.salts[slot] = salt(j)
	}
	return s
}

// screen returns a hash of a row's features, how many of them are missing, and
// whether the row is usable. It refuses what the recipe cannot take.
func (s *screener) screen(r rowRef) (key uint64, missing int, usable bool, err error) {
	key, missing = s.hashNumbers(r)
	for c := range s.categories {
		if level := s.level(r, c); level == "" {
			missing++
		} else {
			key += fold(hashText(level), salt(-1-c))
		}
	}
	usable = true
	if missing > 0 {
		if err := s.checkGaps(r); err != nil {
			return 0, 0, false, err
		}
		usable = s.recipe.Missing != Drop && missing < len(s.numbers)+len(s.categories)
	}
	if usable && s.recipe.Depth > 0 {
		usable, err = s.checkCounts(r)
	}
	return random.Mix(key), missing, usable, err
}

func (s *screener) hashNumbers(r rowRef) (sum uint64, special int) {
	switch chunk := r.chunk; {
	case chunk.Sparse != nil:
		lo, hi := chunk.Sparse.Starts[r.row], chunk.Sparse.Starts[r.row+1]
		s.scratch = s.scratch[:0]
		for _, column := range chunk.Sparse.Columns[lo:hi] {
			s.scratch = append(s.scratch, s.salts[column])
		}
		return hashCells(chunk.Sparse.Values[lo:hi], s.scratch)
	case chunk.Float32 != nil:
		return hashCells(chunk.Float32[r.row*s.width:], s.salts)
	default:
		return hashCells(chunk.Float64[r.row*s.width:], s.salts)
	}
}

// checkGaps refuses an infinite value, and a missing one if the recipe says so.
func (s *screener) checkGaps(r rowRef) error {
	s.readNumbers(s.numbers, r)
	if j := slices.IndexFunc(s.numbers, func(v float64) bool { return math.IsInf(v, 0) }); j >= 0 {
		return fault.Invalidf("%v, %s is infinite", r, describe(s.recipe.Numbers[j]))
	}
	if s.recipe.Missing != Refuse {
		return nil
	}
	gap := func(c Column) error {
		return fault.Invalidf("%v, %s has no value: --missing fill puts the column's median there, and --missing drop leaves the row out", r, describe(c))
	}
	if j := slices.IndexFunc(s.numbers, math.IsNaN); j >= 0 {
		return gap(s.recipe.Numbers[j])
	}
	for c, column := range s.recipe.Categories {
		if s.level(r, c) == "" {
			return gap(column)
		}
	}
	return nil
}

// checkCounts refuses a negative count, and reports whether the row counted anything.
func (s *screener) checkCounts(r rowRef) (bool, error) {
	s.entries = s.readEntries(s.entries[:0], r)
	for _, e := range s.entries {
		if e.value < 0 {
			return false, fault.Invalidf("%v, %s is %v, which is no count: --normalize none takes the values as they are", r, describe(s.recipe.Numbers[e.column]), e.value)
		}
	}
	return depth(s.entries) > 0, nil
}
