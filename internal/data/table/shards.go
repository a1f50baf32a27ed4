package table

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/data/dataset"
)

// openShards opens files with the same columns as one table, each when its turn comes.
func openShards(paths []string, options Options) (*Table, error) {
	files, err := listShards(paths)
	if err != nil {
		return nil, err
	}
	total := len(files)
	// following opens the next file that has rows.
	following := func() (*Table, error) {
		for {
			shard, err := openFile(files[0], options)
			if files = files[1:]; len(files) == 0 || !errors.Is(err, errNoRows) {
				return shard, err
			}
		}
	}
	current, err := following()
	if err != nil || total == 1 {
		return current, err
	}
	t := *current
	t.remarks = slices.Clone(t.remarks)
	t.format = fmt.Sprintf("%d files, the first %s", total, t.format)
	t.closers = []func() error{func() error { return current.Close() }}
	if !t.transposed {
		options.like = t.schema
	}
	t.next = func() (*dataset.Chunk, error) {
		for {
			c, err := current.next()
			if !errors.Is(err, io.EOF) {
				return c, err
			}
			for _, remark := range current.remarks {
				if !slices.Contains(t.remarks, remark) {
					t.remarks = append(t.remarks, remark)
				}
			}
			if len(files) == 0 {
				return nil, err
			}
			if err := current.Close(); err != nil {
				return nil, err
			}
			shard, err := following()
			if errors.Is(err, errNoRows) {
				return nil, io.EOF
			} else if err != nil {
				return nil, err
			}
			current = shard
			if difference := differ(shard.schema, t.schema); difference != "" {
				return nil, fault.Invalidf("%s does not continue %s: %s", shard.name, t.name, difference)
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
			return fmt.Sprintf("it has column %s in place of %s", quoted(column.Name), quoted(other.Name))
		} else if column.Text != other.Text {
			return fmt.Sprintf("column %s is text in one and numbers in the other", quoted(column.Name))
		}
	}
	return ""
}
