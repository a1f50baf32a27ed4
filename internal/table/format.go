package table

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/concord/concord/internal/dataset"
)

// Formats lists the values of Options.Format.
var Formats = []string{"csv", "npy"}

// openFile opens one file, with its items as rows. Its errors start with its name.
func openFile(path string, options Options) (*Table, error) {
	t := &Table{name: path}
	if path == "-" {
		t.name = "standard input"
	}
	err := t.start(path, options)
	if err == nil && options.Transpose != t.featuresInRows {
		err = t.transpose()
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", t.name, err), t.Close())
	}
	next := t.next
	t.next = func() (*dataset.Chunk, error) {
		c, err := next()
		if err != nil && !errors.Is(err, io.EOF) {
			err = fmt.Errorf("%s: %w", t.name, err)
		}
		return c, err
	}
	return t, nil
}

// start reads as much of a file as gives its schema.
func (t *Table) start(path string, options Options) error {
	in, err := t.openInput(path, options)
	if err != nil {
		return err
	}
	if strings.HasPrefix(in.head(options.Live), npyMagic) {
		return t.readNPY(in, options)
	}
	in.decodeText(options.Live)
	return t.readDelimited(newLines(in, options.Live), options)
}
