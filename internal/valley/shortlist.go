package valley

import "math"

// shortlist is the nearest points so far, nearest first.
type shortlist struct {
	points    [mostNeighbours]int32
	distances [mostNeighbours]float32
	last      int
}

func (s *shortlist) reset(own int32, length int) {
	s.last = length - 1
	for i := range s.points {
		s.points[i], s.distances[i] = own, float32(math.Inf(1))
	}
}

// offer lets the later of equals win: on a lattice, a piece must not seem to keep to itself.
func (s *shortlist) offer(points []int32, distances []float32, own int32) {
	for i, d := range distances {
		place := s.last
		if d > s.distances[place] || points[i] == own {
			continue
		}
		for ; place > 0 && d <= s.distances[place-1]; place-- {
			s.points[place], s.distances[place] = s.points[place-1], s.distances[place-1]
		}
		s.points[place], s.distances[place] = points[i], d
	}
}
