package table

import (
	"io"
	"io/fs"
	"runtime"
	"sync"

	"github.com/concord/concord/internal/data/dataset"
)

// piece is work that yields one chunk.
type piece = func() (*dataset.Chunk, error)

// ahead takes pieces of work from split, one after another, runs them on all cores a
// little ahead of the reader, and yields their results in order, until the table is
// closed. Split ends with an error, which is io.EOF if all is well.
func ahead[T any](t *Table, split func() (func() (T, error), error)) func() (T, error) {
	type outcome struct {
		value T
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
				value, err := work()
				result <- outcome{value, err}
			}()
		}
	}()
	var last outcome
	return func() (T, error) {
		if last.err == nil {
			select {
			case result := <-queue:
				last = <-result
			case <-closed:
				last = outcome{err: fs.ErrClosed}
			}
		}
		return last.value, last.err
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

// inBlocks splits the rest of a text where cut says that it may. Each piece parses a block,
// given the number of its first line and whether it is the last, and must keep none of it.
func inBlocks[T any](text *lines, cut func(string) int, parse func(block string, number int, last bool) (T, error)) func() (func() (T, error), error) {
	var spares sync.Pool
	return func() (func() (T, error), error) {
		spare, _ := spares.Get().(*[]byte)
		if spare == nil {
			spare = new([]byte)
		}
		block, number, err := text.block(blockBytes, *spare, cut)
		last := text.ended
		return func() (T, error) {
			defer spares.Put(&block)
			return parse(view(block), number, last)
		}, err
	}
}

// inSpans splits a table of so many rows that is in memory into chunks of at most size rows.
func inSpans(rows, size int, build func(lo, hi int) *dataset.Chunk) func() (piece, error) {
	done := 0
	return func() (piece, error) {
		lo, hi := done, min(rows, done+size)
		if done = hi; lo == hi {
			return nil, io.EOF
		}
		return func() (*dataset.Chunk, error) {
			c := build(lo, hi)
			c.Rows = hi - lo
			return c, nil
		}, nil
	}
}
