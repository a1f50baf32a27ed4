package table

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/concord/concord/internal/dataset"
	"github.com/concord/concord/internal/fault"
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

// Files lists the files that opening each of some paths may read. It passes over
// those that cannot be listed, which Open refuses.
func Files(paths []string) []string {
	var files []string
	for _, path := range paths {
		shards, _ := listShards([]string{path})
		for _, shard := range shards {
			files = append(files, shard)
			if barcodes, features := nameFiles(shard); barcodes != "" {
				files = append(files, barcodes, features)
			}
		}
	}
	return files
}

// listShards replaces each folder by the tables in it.
func listShards(paths []string) ([]string, error) {
	var files []string
	for _, path := range paths {
		if info, err := os.Stat(path); path == "-" || err != nil || !info.IsDir() {
			files = append(files, path)
			continue
		}
		inside, err := listFolder(path)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		files = append(files, inside...)
	}
	if len(files) == 0 {
		return nil, fault.Invalidf("no input was named")
	}
	return files, nil
}

// listFolder finds the files of a folder's main format, in the order of their
// names. It leaves out what Spark and others put beside them, such as _SUCCESS.
func listFolder(folder string) ([]string, error) {
	byExtension := map[string][]string{}
	err := filepath.WalkDir(folder+string(filepath.Separator), func(path string, entry os.DirEntry, err error) error {
		hidden := err == nil && filepath.Clean(path) != filepath.Clean(folder) && strings.ContainsAny(entry.Name()[:1], "._")
		switch {
		case err != nil:
			return pathError(err)
		case entry.IsDir() && filepath.Clean(path) != filepath.Clean(folder) && (hidden || !strings.Contains(entry.Name(), "=")):
			return filepath.SkipDir // only partitions, named key=value, are part of the table
		case !entry.IsDir() && !hidden:
			byExtension[extension(path)] = append(byExtension[extension(path)], path)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	if main := slices.DeleteFunc(slices.Clone(byExtension[".mtx"]), func(path string) bool {
		return !strings.Contains(filepath.Base(path), "matrix.mtx")
	}); len(main) > 0 {
		return main, nil // the others are layers of the same cells
	}
	for _, kind := range []string{".mtx", ".parquet", ".npy", ".csv", ".tsv", ".jsonl", ".ndjson", ".json", ".xlsx", ".txt", ""} {
		if files := byExtension[kind]; len(files) > 0 {
			// Shorter names first, so that part-9 comes before part-10.
			slices.SortStableFunc(files, func(a, b string) int { return cmp.Compare(len(a), len(b)) })
			return files, nil
		}
	}
	return nil, fault.Invalidf("the folder holds no table")
}
