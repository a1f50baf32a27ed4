package scan

import (
	"io"
	"io/fs"
	"sync"

	"github.com/concord/concord/internal/core/parallel"
	"github.com/concord/concord/internal/data/dataset"
)

// BlockBytes is about how much text one task parses.
const BlockBytes = 1 << 20

// Task produces one chunk.
type Task = func() (*dataset.Chunk, error)

// ReadAhead takes tasks from split, runs up to two for each core ahead of the reader, and yields their results in order
// until the table is closed. Split ends with an error, which is io.EOF if all is well.
func ReadAhead[T any](t *Table, split func() (func() (T, error), error)) func() (T, error) {
	type outcome struct {
		value T
		err   error
	}
	queue := make(chan chan outcome, 2*parallel.Cores())
	closed := make(chan struct{})
	t.Closers = append(t.Closers, func() error { close(closed); return nil })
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

// Sequential runs each task only when its result is asked for, so that it never waits for input that is not yet needed.
func Sequential[T any](split func() (func() (T, error), error)) func() (T, error) {
	return func() (none T, _ error) {
		work, err := split()
		if err != nil {
			return none, err
		}
		return work()
	}
}

// InBlocks splits the rest of a text where cut says that it may. Each task parses a block,
// given the number of its first line and whether it is the last, and must keep none of it.
func InBlocks[T any](text *Lines, cut func(string) int, parse func(block string, number int, last bool) (T, error)) func() (func() (T, error), error) {
	var spares sync.Pool
	return func() (func() (T, error), error) {
		spare, _ := spares.Get().(*[]byte)
		if spare == nil {
			spare = new([]byte)
		}
		block, number, err := text.block(BlockBytes, *spare, cut)
		last := text.Ended
		return func() (T, error) {
			defer spares.Put(&block)
			return parse(AsString(block), number, last)
		}, err
	}
}

// InSpans splits a table of so many rows into chunks of at most size rows.
func InSpans(rows, size int, build func(lo, hi int) (*dataset.Chunk, error)) func() (Task, error) {
	done := 0
	return func() (Task, error) {
		lo, hi := done, min(rows, done+size)
		done = hi
		if lo == hi {
			return nil, io.EOF
		}
		return func() (*dataset.Chunk, error) { return build(lo, hi) }, nil
	}
}
