package table

import (
	"errors"
	"hash/maphash"
	"io"

	"github.com/concord/concord/internal/dataset"
)

// rememberedIDs is how many ids the later ones are compared with.
const rememberedIDs = 2_000_000

// noteRepeatedIDs says, at the table's end, how many items share their id with an earlier one.
func (t *Table) noteRepeatedIDs() {
	next, seed, seen := t.next, maphash.MakeSeed(), map[uint64]struct{}{}
	repeats, example := 0, ""
	t.next = func() (*dataset.Chunk, error) {
		c, err := next()
		if errors.Is(err, io.EOF) && repeats > 0 {
			t.notef("ids repeat, such as %s: %s with the id of an earlier one, each kept as an item of its own", quoted(example), counted(repeats, "row"))
			repeats = 0
		}
		if err != nil {
			return nil, err
		}
		for _, id := range c.IDs {
			hash := maphash.String(seed, id)
			if _, repeat := seen[hash]; repeat && id != "" {
				if repeats++; repeats == 1 {
					example = id
				}
			} else if len(seen) < rememberedIDs {
				seen[hash] = struct{}{}
			}
		}
		return c, nil
	}
}
