package parallel

import (
	"errors"
	"slices"
	"testing"
)

func TestTurnsComeInOrderAndStopAtAFailure(t *testing.T) {
	const n, failing = 200, 150
	turns, broken := NewTurns(n), errors.New("broken")
	var seen []int
	err := Try(t.Context(), n, func(i int) error {
		defer turns.End(i)
		if i == failing {
			return broken
		}
		return turns.Take(t.Context(), i, func() error { seen = append(seen, i); return nil })
	})
	if !errors.Is(err, broken) || len(seen) != failing || !slices.IsSorted(seen) {
		t.Errorf("got %v after %v", err, seen)
	}
}
