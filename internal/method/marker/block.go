package marker

import (
	"slices"

	"github.com/concord/concord/internal/core/memory"
	"github.com/concord/concord/internal/data/prepare"
)

// Block is some features of up to 65,536 consecutive items, as compressed sparse columns:
// feature j owns the entries Starts[j] to Starts[j+1]−1. NaN is a missing value.
type Block struct {
	First  int // item
	Starts []int64
	Items  []uint16 // counting from First
	Values []float64
}

// NewBlock turns the consecutive rows of some parts, which begin with item first, into columns.
func NewBlock(parts []prepare.FeatureRows, first, features int) Block {
	b := Block{First: first, Starts: make([]int64, features+1)}
	for _, part := range parts {
		for _, j := range part.Features {
			b.Starts[j+1]++
		}
	}
	for j := range features {
		b.Starts[j+1] += b.Starts[j]
	}
	entries := int(b.Starts[features])
	b.Items, b.Values = memory.Make[uint16](entries), memory.Make[float64](entries)
	next, item := slices.Clone(b.Starts), 0
	for _, part := range parts {
		for row := range len(part.Starts) - 1 {
			for e := part.Starts[row]; e < part.Starts[row+1]; e++ {
				at := &next[part.Features[e]]
				b.Items[*at], b.Values[*at] = uint16(item), part.Values[e]
				*at++
			}
			item++
		}
	}
	return b
}

// Span returns the features lo to hi−1, whose entries share the block's memory.
func (b Block) Span(lo, hi int) Block {
	first, end := b.Starts[lo], b.Starts[hi]
	span := Block{First: b.First, Starts: slices.Clone(b.Starts[lo : hi+1]), Items: b.Items[first:end], Values: b.Values[first:end]}
	for j := range span.Starts {
		span.Starts[j] -= first
	}
	return span
}
