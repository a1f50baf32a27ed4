package table

import (
	"io/fs"
	"runtime"

	"github.com/concord/concord/internal/dataset"
)

// piece is work that yields one chunk.
type piece func() (*dataset.Chunk, error)

// ahead takes pieces from split, one after another, runs them on all cores a
// little ahead of the reader, and yields their chunks in order. Split ends with
// an error, which is io.EOF if all is well.
func (t *Table) ahead(split func() (piece, error)) func() (*dataset.Chunk, error) {
	type outcome struct {
		chunk *dataset.Chunk
		err   error
	}
	queue := make(chan chan outcome, 2*runtime.GOMAXPROCS(0))
	closed := make(chan struct{})
	t.closers = append(t.closers, func() error { close(closed); return nil })
	go func() {
		for {
			result := make(chan outcome, 1)
			select {
			case queue <- result:
			case <-closed:
				return
			}
			work, err := split()
			if err != nil {
				result <- outcome{err: err}
				return
			}
			go func() {
				chunk, err := work()
				result <- outcome{chunk, err}
			}()
		}
	}()
	var last outcome
	return func() (*dataset.Chunk, error) {
		if last.err == nil {
			select {
			case result := <-queue:
				last = <-result
			case <-closed:
				last = outcome{err: fs.ErrClosed}
			}
		}
		return last.chunk, last.err
	}
}

// inTurn is ahead for a reader that must not wait for more than it asks for.
func inTurn(split func() (piece, error)) func() (*dataset.Chunk, error) {
	return func() (*dataset.Chunk, error) {
		work, err := split()
		if err != nil {
			return nil, err
		}
		return work()
	}
}
