package partition

// sparseSums adds up positive numbers by key, and clears in the time that it took to fill.
type sparseSums struct {
	of   []float64
	keys []int32 // those with a sum
}

func newSums(keys int) *sparseSums { return &sparseSums{of: make([]float64, keys)} }

// addLinks adds scale times each link's weight to the group of the vertex that it leads to.
func (s *sparseSums) addLinks(links []Link, group []int32, scale float64) {
	of := s.of
	for _, link := range links {
		key := group[link.To]
		if of[key] == 0 {
			s.keys = append(s.keys, key)
		}
		of[key] += scale * float64(link.Weight)
	}
}

// findKeys lists the keys of sums that were set directly.
func (s *sparseSums) findKeys() {
	for key, sum := range s.of {
		if sum != 0 {
			s.keys = append(s.keys, int32(key))
		}
	}
}

func (s *sparseSums) clear() {
	for _, key := range s.keys {
		s.of[key] = 0
	}
	s.keys = s.keys[:0]
}
