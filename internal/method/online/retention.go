// Package online is the mathematics of a stream: which items it keeps, when and how
// much it refits, and how its clusters keep their ids from one model to the next.
//
// An item's offset is the number of items that came before it.
package online

import "github.com/concord/concord/internal/core/random"

// Retention says which items a stream keeps. It depends on offsets alone, so not on
// how the items were batched or when the refits came.
type Retention struct {
	Window int // 0 for all items
	Sample int
}

// Span returns how many of the latest items the clusters are to describe.
func (r Retention) Span(items int64) int64 {
	if r.Window == 0 {
		return items
	}
	return min(items, int64(r.Window))
}

// Start returns the offset at which the span begins.
func (r Retention) Start(items int64) int64 { return items - r.Span(items) }

// Sampled reports whether an item is one to train on. Each in the span is, with
// the chance Sample / span. That never rises, so an item that has left stays out.
func (r Retention) Sampled(offset, items int64) bool {
	const draws = 1 << 53
	draw := float64(random.Mix(uint64(offset)) >> 11)
	return offset >= r.Start(items) && draw*float64(r.Span(items)) < draws*float64(r.Sample)
}

// KeepsAll reports whether the items of the span are kept beside the sample.
func (r Retention) KeepsAll() bool { return r.Window > r.Sample }

// Retained reports whether an item can still be read and removed.
func (r Retention) Retained(offset, items int64) bool {
	return r.KeepsAll() && offset >= r.Start(items) || r.Sampled(offset, items)
}

// Outgrown reports whether a model was trained on too few items to label those up to
// end, which are over twice as many. One that was trained on none is from elsewhere.
func (r Retention) Outgrown(trained, end int64) bool {
	const few = 1000
	return trained > 0 && trained < min(r.Span(few), int64(r.Sample)) && end > 2*trained
}
