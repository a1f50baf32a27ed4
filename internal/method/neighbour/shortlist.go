package neighbour

import (
	"math"

	"github.com/concord/concord/internal/num/matrix"
)

// Shortlist holds the nearest candidates so far, nearest first. Each entry is the bits of a squared distance and then
// an id, so that the lowest id wins a tie.
type Shortlist []uint64

// Shortlists returns empty lists of one length, as rows.
func Shortlists(n, length int) matrix.Dense[uint64] {
	lists := matrix.New[uint64](n, length)
	for i := range lists.Data {
		lists.Data[i] = math.MaxUint64
	}
	return lists
}

// Offer inserts candidates at their squared distances, and skips the one whose id is own.
func (s Shortlist) Offer(ids []int32, distances []float32, own int32) {
	last := s[len(s)-1]
	for i, id := range ids[:len(distances)] {
		entry := uint64(math.Float32bits(distances[i]))<<32 | uint64(uint32(id))
		if entry >= last || id == own {
			continue
		}
		for place, held := range s { // without a branch to mispredict
			s[place], entry = min(held, entry), max(held, entry)
		}
		last = s[len(s)-1]
	}
}

// IDs appends the ids in the list, and -1 for each empty place.
func (s Shortlist) IDs(dst []int32) []int32 {
	for _, entry := range s {
		dst = append(dst, int32(uint32(entry)))
	}
	return dst
}
