package reshape

import (
	"cmp"
	"errors"
	"hash/maphash"
	"io"
	"math/bits"

	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/core/memory"
	"github.com/concord/concord/internal/data/dataset"
	"github.com/concord/concord/internal/data/table/scan"
)

// maxRememberedIDs is how many ids the later ones are compared with.
const maxRememberedIDs = 2_000_000

// NoteRepeatedIDs says, at the table's end, how many items share their id with an earlier one.
func NoteRepeatedIDs(t *scan.Table) {
	next, seed, seen := t.Next, maphash.MakeSeed(), hashSet{slots: make([]uint64, 16)}
	repeats, example, hashes := 0, "", []uint64(nil)
	t.Next = func() (*dataset.Chunk, error) {
		c, err := next()
		if errors.Is(err, io.EOF) && repeats > 0 {
			t.Notef("ids repeat, such as %s: %s with the id of an earlier one, each kept as an item of its own", scan.Quoted(example), fault.Counted(repeats, "row"))
			repeats = 0
		}
		if err != nil {
			return nil, err
		}
		hashes = hashes[:0] // apart, so that the misses of the cache below overlap
		for _, id := range c.IDs {
			hashes = append(hashes, maphash.String(seed, id)|1)
		}
		for i, hash := range hashes {
			if !seen.add(hash) && c.IDs[i] != "" {
				repeats, example = repeats+1, cmp.Or(example, c.IDs[i])
			}
		}
		return c, nil
	}
}

// hashSet holds hashes other than 0. A map of them would take as long as the parsing.
type hashSet struct {
	slots []uint64 // a power of two, at most half full
	count int
}

// add reports whether a hash is new, and keeps it if there is room.
func (s *hashSet) add(hash uint64) bool {
	slot := s.find(hash)
	if *slot != 0 || s.count == maxRememberedIDs {
		return *slot == 0
	}
	*slot, s.count = hash, s.count+1
	if 2*s.count > len(s.slots) {
		old := s.slots
		s.slots = memory.Make[uint64](4 * len(old))
		for _, hash := range old {
			if hash != 0 {
				*s.find(hash) = hash
			}
		}
	}
	return true
}

// find returns the slot of a hash, or the empty one that it would take.
func (s *hashSet) find(hash uint64) *uint64 {
	i, _ := bits.Mul64(hash, uint64(len(s.slots)))
	for s.slots[i] != 0 && s.slots[i] != hash {
		i = (i + 1) & uint64(len(s.slots)-1)
	}
	return &s.slots[i]
}
