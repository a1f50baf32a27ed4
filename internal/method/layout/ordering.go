package layout

import (
	"math/rand/v2"
	"slices"

	"github.com/concord/concord/internal/core/random"
	"github.com/concord/concord/internal/method/consensus"
)

// A key has an item's labels, then a hash that breaks ties, then the item.
const labelBits, hashBits, itemBits = 38, 8, 18

// ordering sorts items by their label in one run, then in another, and so on. Items that
// are often together then lie close, as in an LSH forest (Bawa, Condie and Ganesan 2005).
type ordering struct {
	runs   []int
	digits []uint64 // by place in runs: its clusters, and one for a gap
	salt   uint64
	keys   []uint64 // ascending
	items  []int32  // in that order
}

// newOrdering takes the runs in random order, for as long as a key has room.
func newOrdering(e *consensus.Ensemble, r *rand.Rand) *ordering {
	o := &ordering{salt: r.Uint64(), keys: make([]uint64, e.Items()), items: make([]int32, e.Items())}
	room := uint64(1) << labelBits
	for _, run := range r.Perm(e.Runs()) {
		digits := uint64(e.Clusters[run] + 1)
		if room /= digits; room == 0 {
			break
		}
		o.runs, o.digits = append(o.runs, run), append(o.digits, digits)
	}
	for i := range o.keys {
		o.keys[i] = o.key(e.Labels.Row(i), i) | uint64(i)
	}
	slices.Sort(o.keys)
	for place, key := range o.keys {
		o.items[place] = int32(key & (1<<itemBits - 1))
	}
	return o
}

// key leaves the item's own bits empty.
func (o *ordering) key(labels []uint16, item int) uint64 {
	var key uint64
	for place, run := range o.runs {
		key = key*o.digits[place] + min(uint64(labels[run]), o.digits[place]-1)
	}
	hash := random.Mix(o.salt+uint64(item)) >> (64 - hashBits)
	return (key<<hashBits | hash) << itemBits
}

// around returns the items within reach of where another, with these labels, would stand.
func (o *ordering) around(labels []uint16, item, reach int) []int32 {
	place, _ := slices.BinarySearch(o.keys, o.key(labels, item))
	return o.items[max(0, place-reach):min(len(o.items), place+reach)]
}
