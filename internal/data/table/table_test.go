package table

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/data/dataset"
)

func read(options Options, paths ...string) (*dataset.Schema, *dataset.Chunk, error) {
	table, err := Open(paths, options)
	if err != nil {
		return nil, nil, err
	}
	all, err := ReadAll(table)
	return table.Schema(), all, errors.Join(err, table.Close())
}

func mustRead(t *testing.T, options Options, paths ...string) (*dataset.Schema, *dataset.Chunk) {
	t.Helper()
	schema, all, err := read(options, paths...)
	if err != nil {
		t.Fatal(err)
	}
	return schema, all
}

// shown reads a table and writes it as "names / row / row", with ids before a
// colon, text in quotes and _ for a column without a name.
func shown(options Options, paths ...string) (string, error) {
	schema, all, err := read(options, paths...)
	if err != nil {
		return "", err
	}
	var words []string
	for _, column := range schema.Columns {
		if column.Name == "" {
			column.Name = "_"
		}
		words = append(words, column.Name)
	}
	numbers := all.Float64
	for i := range all.Rows {
		words = append(words, "/")
		if len(all.IDs) > 0 {
			words = append(words, all.IDs[i]+":")
		}
		texts := all.Texts
		for _, column := range schema.Columns {
			if column.Text {
				words, texts = append(words, "'"+texts[0][i]+"'"), texts[1:]
			} else {
				words, numbers = append(words, fmt.Sprint(numbers[0])), numbers[1:]
			}
		}
	}
	return strings.Join(words, " "), nil
}

// example is a file's content and either how it is shown or, after "!", part of the error.
type example struct{ name, content, want string }

func check(t *testing.T, options Options, examples []example) {
	t.Helper()
	for _, e := range examples {
		t.Run(e.name, func(t *testing.T) {
			options.Stdin = strings.NewReader(e.content)
			expect(t, e.want, options, "-")
		})
	}
}

func expect(t *testing.T, want string, options Options, paths ...string) {
	t.Helper()
	got, err := shown(options, paths...)
	if message, refused := strings.CutPrefix(want, "!"); refused {
		if !fault.IsInput(err) || !strings.Contains(err.Error(), message) {
			t.Errorf("got %q and error %v, want an input error with %q", got, err, message)
		}
	} else if got != want {
		t.Errorf("got %q and error %v, want %q", got, err, want)
	}
}

// folder writes files, given as name and content in turn, and returns where they are.
func folder(t *testing.T, files ...string) string {
	t.Helper()
	root := t.TempDir()
	for i := 0; i < len(files); i += 2 {
		path := filepath.Join(root, files[i])
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(files[i+1]), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	return root
}

func file(t *testing.T, name, content string) string {
	t.Helper()
	return filepath.Join(folder(t, name, content), name)
}
