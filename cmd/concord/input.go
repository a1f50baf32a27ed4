package main

import (
	"context"
	"errors"
	"io"

	"github.com/concord/concord/client"
	"github.com/concord/concord/internal/data/dataset"
	"github.com/concord/concord/internal/data/prepare"
	"github.com/concord/concord/internal/data/table"
)

// input is files that make one table. With no reading flags they are read as they are.
type input struct {
	paths   []string
	reading *readingFlags
	// narrow, if set, picks the one column of labels that is sent.
	narrow func(*dataset.Schema) (int, error)
}

// open returns the table, which reports to bar and closes itself at its end.
func (in input) open(ctx context.Context, bar *progressBar) (client.Table, error) {
	if in.reading == nil {
		in.reading = &readingFlags{}
	}
	if in.reading.coded && len(in.paths) > 1 {
		return in.openBeside(ctx, bar)
	}
	file, err := interruptible(ctx, func() (*table.Table, error) { return in.reading.open(in.paths) })
	if err != nil {
		return nil, err
	}
	rows, sent := 0, client.Table(file)
	if in.reading.coded && in.reading.spelled {
		sent = prepare.Spelled(file)
	} else if in.reading.coded {
		sent = prepare.Coded(ctx, file)
	} else if in.narrow != nil {
		column, err := in.narrow(file.Schema())
		if err != nil {
			return nil, errors.Join(err, file.Close())
		}
		sent = prepare.Coded(ctx, file, column)
	}
	return watchedTable{sent, func() (*client.Chunk, error) {
		chunk, err := interruptible(ctx, sent.Next)
		if err == nil {
			rows += chunk.Rows
			bar.reading(rows)
		} else if errors.Is(err, io.EOF) {
			bar.note(file.Notes()...)
			_ = file.Close() // it was only read
		}
		return chunk, err
	}}, nil
}

// openBeside takes each file for more columns of the same items, not for more items.
func (in input) openBeside(ctx context.Context, bar *progressBar) (_ client.Table, err error) {
	tables := make([]client.Table, len(in.paths))
	for i, path := range in.paths {
		if tables[i], err = (input{paths: []string{path}, reading: in.reading}).open(ctx, bar); err != nil {
			return nil, err
		}
	}
	return table.Beside(tables, in.paths)
}

type watchedTable struct {
	client.Table
	next func() (*client.Chunk, error)
}

func (w watchedTable) Next() (*client.Chunk, error) { return w.next() }

// interruptible lets Ctrl-C end a read that waits on a terminal or a pipe.
func interruptible[T any](ctx context.Context, read func() (T, error)) (T, error) {
	var value, none T
	done := make(chan error, 1)
	go func() {
		var err error
		value, err = read()
		done <- err
	}()
	select {
	case err := <-done:
		return value, err
	case <-ctx.Done():
		return none, ctx.Err()
	}
}
