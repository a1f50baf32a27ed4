package table

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/data/dataset"
	"github.com/concord/concord/internal/data/table/scan"
)

// openShards opens files with the same columns as one table, each when its turn comes.
func openShards(paths []string, options Options) (*scan.Table, error) {
	files, err := listShards(paths, options)
	if err != nil {
		return nil, err
	}
	total := len(files)
	// following opens the next file that has rows.
	following := func() (*scan.Table, error) {
		for {
			shard, err := openFile(files[0], options)
			if files = files[1:]; len(files) == 0 || !errors.Is(err, scan.ErrNoRows) {
				return shard, err
			}
		}
	}
	current, err := following()
	if err != nil || total == 1 {
		return current, err
	}
	t := *current
	t.Remarks = slices.Clone(t.Remarks)
	t.Description = fmt.Sprintf("%d files, the first %s", total, t.Description)
	t.Closers = []func() error{func() error { return current.Close() }}
	if !t.Transposed {
		options.FirstShard = t.Schema
	}
	t.Next = func() (*dataset.Chunk, error) {
		for {
			c, err := current.Next()
			if !errors.Is(err, io.EOF) {
				return c, err
			}
			for _, remark := range current.Remarks {
				if !slices.Contains(t.Remarks, remark) {
					t.Remarks = append(t.Remarks, remark)
				}
			}
			if len(files) == 0 {
				return nil, err
			}
			if err := current.Close(); err != nil {
				return nil, err
			}
			shard, err := following()
			if errors.Is(err, scan.ErrNoRows) {
				return nil, io.EOF
			} else if err != nil {
				return nil, err
			}
			current = shard
			if difference := differ(shard.Schema, t.Schema); difference != "" {
				return nil, fault.Invalidf("%s does not continue %s: %s", shard.Name, t.Name, difference)
			}
		}
	}
	return &t, nil
}

// differ says how a shard's columns differ from the first's, if they do.
func differ(shard, first *dataset.Schema) string {
	if len(shard.Columns) != len(first.Columns) || shard.IDPosition != first.IDPosition {
		width := func(s *dataset.Schema) int { return len(s.Columns) + min(1, s.IDPosition) }
		return fmt.Sprintf("it has %s, not %d, or its ids elsewhere", fault.Counted(width(shard), "column"), width(first))
	}
	for j, column := range shard.Columns {
		if other := first.Columns[j]; column.Name != other.Name {
			return fmt.Sprintf("it has column %s in place of %s", scan.Quoted(column.Name), scan.Quoted(other.Name))
		} else if column.Text != other.Text {
			return fmt.Sprintf("column %s is text in one and numbers in the other", scan.Quoted(column.Name))
		}
	}
	return ""
}
