package parallel

import "context"

// Turns lets the pieces of a For, Try or With finish one at a time and in order.
// Each piece defers End first, and calls Take when it is ready.
type Turns []chan bool // each tells whether all earlier pieces had their turns

// NewTurns returns the turns of n pieces.
func NewTurns(n int) Turns {
	turns := make(Turns, n+1)
	for i := range turns {
		turns[i] = make(chan bool, 1)
	}
	turns[0] <- true
	return turns
}

// Take calls do once the earlier pieces have had their turns, and not at all if one of them failed.
func (t Turns) Take(ctx context.Context, i int, do func() error) error {
	select {
	case proceed := <-t[i]:
		if !proceed {
			return nil // the earlier piece has the error
		}
	case <-ctx.Done():
		return ctx.Err()
	}
	err := do()
	t[i+1] <- err == nil
	return err
}

// End frees the later pieces, even if piece i never took its turn.
func (t Turns) End(i int) { close(t[i+1]) }
