package prepare

import (
	"math"
	"slices"

	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/core/random"
	"github.com/concord/concord/internal/data/dataset"
)

// rowChecker checks rows as they stand in the table. It is for one goroutine.
type rowChecker struct {
	*Binding
	numbers []float64
	entries []entry
	scratch []uint64
}

func (b *Binding) rowChecker() *rowChecker {
	return &rowChecker{Binding: b, numbers: make([]float64, len(b.numbers))}
}

// checkRows is screen for each row of a chunk, whose first is item first.
func (s *rowChecker) checkRows(keys []uint64, chunk *dataset.Chunk, first int) (unusable []int32, missing int, err error) {
	if chunk.Sparse == nil && len(s.categories) == 0 && s.recipe.Batches == nil && !s.recipe.countsOnly() {
		if hashRows(keys, chunk.Float32, s.salts) && hashRows(keys, chunk.Float64, s.salts) {
			return nil, 0, nil
		}
	}
	for row := range keys {
		key, gaps, usable, err := s.checkRow(rowRef{chunk, row, first + row})
		if err != nil {
			return nil, 0, err
		}
		keys[row], missing = key, missing+gaps
		if !usable {
			unusable = append(unusable, int32(row))
		}
	}
	return unusable, missing, nil
}

// checkRow returns a hash of a row's features, how many of them are missing, and
// whether the row is usable. It refuses what the recipe cannot take.
func (s *rowChecker) checkRow(r rowRef) (key uint64, missing int, usable bool, err error) {
	key, missing = s.hashNumbers(r)
	for c := range s.categories {
		if level := s.level(r, c); level == "" {
			missing++
		} else {
			key += fold(hashText(level), salt(-1-c))
		}
	}
	if s.recipe.Batches != nil {
		key += hashText(s.batchName(r))
	}
	usable = true
	if missing > 0 {
		if err := s.checkGaps(r); err != nil {
			return 0, 0, false, err
		}
		usable = s.recipe.Missing != Drop && missing < len(s.numbers)+len(s.categories)
	}
	if usable && s.recipe.countsOnly() {
		usable, err = s.checkCounts(r)
	}
	return random.Mix(key), missing, usable, err
}

func (s *rowChecker) hashNumbers(r rowRef) (sum uint64, special int) {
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
func (s *rowChecker) checkGaps(r rowRef) error {
	s.readNumbers(s.numbers, r)
	if j := slices.IndexFunc(s.numbers, func(v float64) bool { return math.IsInf(v, 0) }); j >= 0 {
		return fault.Invalidf("%v, %s is infinite", r, describe(s.recipe.Numbers[j]))
	}
	if s.recipe.Missing != Refuse {
		return nil
	}
	gap := func(c Column) error {
		return fault.Invalidf("%v, %s has no value: --missing fill puts one there, and --missing drop leaves the row out", r, describe(c))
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
func (s *rowChecker) checkCounts(r rowRef) (bool, error) {
	s.entries = s.readEntries(s.entries[:0], r)
	for _, e := range s.entries {
		if e.value < 0 {
			return false, fault.Invalidf("%v, %s is %v, which is no count: --normalize none takes the values as they are", r, describe(s.recipe.Numbers[e.column]), e.value)
		}
	}
	return depth(s.entries) > 0, nil
}
