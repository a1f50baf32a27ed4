package online

import (
	"math"
	"time"
)

const (
	// Never is the delay of a refit that has no cause.
	Never = time.Duration(math.MaxInt64)

	// warmUp is how many items make a model that is worth keeping for a while.
	warmUp = 4000
	// Items that have no model wait for more until a pause, but not for ever.
	shortPause  = 100 * time.Millisecond
	longestWait = time.Second
	// The rest after a refit, in multiples of the time that it took: when an eighth
	// of the span is new, and when less is.
	busyRest, idleRest = 4, 20
	shortestIdleRest   = 500 * time.Millisecond
)

// Backlog is how far a stream has run ahead of its model.
type Backlog struct {
	Retention
	Items, Trained int64 // how many it has accepted, and had at the last refit
	Removed        bool  // items have been removed since
	HasModel       bool
	Borrowed       bool // the model is from elsewhere
	Surprised      bool // a Monitor has found that the data has changed
	Urgent         bool // somebody waits for a model, and will send no more
	// The times since the last item, since the first that no refit has seen, and
	// since the last refit; and how long that took.
	Quiet, Waited, Rested, Took time.Duration
}

func (b Backlog) fresh() int64 { return b.Items - b.Trained }

func (b Backlog) warmUp() int64 { return min(b.Span(warmUp), int64(b.Sample)) }

// held keeps a few items from replacing a model that was trained on many.
func (b Backlog) held() bool { return b.Borrowed && b.Items < b.warmUp() }

// Behind reports whether further items would get worse labels than they could after a refit.
func (b Backlog) Behind() bool {
	switch {
	case b.fresh() == 0 || b.held():
		return false
	case !b.HasModel:
		return b.fresh() >= b.warmUp()
	case b.Trained < b.warmUp() && b.fresh() >= b.Trained:
		return true
	}
	return b.Surprised && b.fresh() >= b.Span(b.Items)/8
}

// Delay returns the time until a refit is due.
func (b Backlog) Delay() time.Duration {
	switch span := b.Span(b.Items); {
	case b.fresh() == 0 && !b.Removed || b.held():
		return Never
	case b.Urgent || b.Behind() || b.Surprised && b.fresh() >= span/32:
		return 0
	case !b.HasModel:
		return min(shortPause-b.Quiet, longestWait-b.Waited)
	case b.Removed || b.fresh() >= span/8:
		return busyRest*b.Took - b.Rested
	default:
		return max(shortestIdleRest, idleRest*b.Took) - b.Rested
	}
}
