package partition

// sparseSums adds up positive numbers by key, and clears in the time that it took to fill.
type sparseSums struct {
	of   []float64
	keys []int32 // those with a sum, in order of arrival
}

func newSums(keys int) *sparseSums { return &sparseSums{of: make([]float64, keys)} }

func (s *sparseSums) add(key int32, value float64) {
	if s.of[key] == 0 {
		s.keys = append(s.keys, key)
	}
	s.of[key] += value
}

func (s *sparseSums) clear() {
	for _, key := range s.keys {
		s.of[key] = 0
	}
	s.keys = s.keys[:0]
}
