package table

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/data/dataset"
	"github.com/concord/concord/internal/data/table/arff"
	"github.com/concord/concord/internal/data/table/blocks"
	"github.com/concord/concord/internal/data/table/delimited"
	"github.com/concord/concord/internal/data/table/expression"
	"github.com/concord/concord/internal/data/table/jsonl"
	"github.com/concord/concord/internal/data/table/market"
	"github.com/concord/concord/internal/data/table/npy"
	"github.com/concord/concord/internal/data/table/parquet"
	"github.com/concord/concord/internal/data/table/phylip"
	"github.com/concord/concord/internal/data/table/reshape"
	"github.com/concord/concord/internal/data/table/scan"
	"github.com/concord/concord/internal/data/table/workbook"
)

// formats lists every file format. Detection tries them in this order, and so does the search of a folder for its tables.
var formats = []scan.Format{
	market.Format,
	parquet.Format,
	npy.Format,
	blocks.Format,
	delimited.Format,
	expression.GCT,
	expression.GEO,
	arff.Format,
	expression.CLS,
	jsonl.Format,
	workbook.Format,
	phylip.Format,
}

// Formats lists the values of Options.Format, in alphabetical order.
var Formats = func() (names []string) {
	for _, format := range formats {
		names = append(names, format.Name)
	}
	slices.Sort(names)
	return names
}()

// openFile opens one file, with its items as rows. Its errors start with its name.
func openFile(path string, options Options) (*scan.Table, error) {
	t := &scan.Table{Name: path, Point: '.'}
	if path == "-" {
		t.Name = "standard input"
	}
	err := start(t, path, options)
	if err == nil && options.ID != "" && options.ID != "none" && t.Schema.IDPosition == 0 {
		err = fault.Invalidf("--id does not apply to %s", t.Description)
	}
	if err == nil && options.Transpose != t.FeaturesInRows && !t.Oriented {
		err = reshape.Transpose(t, options.Drop)
	}
	if err == nil && len(options.Missing) > 0 {
		reshape.BlankMissing(t, options.Missing)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", t.Name, err), t.Close())
	}
	next := t.Next
	t.Next = func() (*dataset.Chunk, error) {
		c, err := next()
		if err != nil && !errors.Is(err, io.EOF) {
			err = fmt.Errorf("%s: %w", t.Name, err)
		}
		return c, err
	}
	return t, nil
}

// start reads as much of a file as gives its schema.
func start(t *scan.Table, path string, options Options) error {
	in, err := t.OpenInput(path, options)
	if err != nil {
		return err
	}
	format, err := chooseFormat(in, options)
	if err != nil {
		return err
	}
	err = format.Read(t, in, options)
	if errors.Is(err, delimited.ErrNotText) {
		return fmt.Errorf("%w, nor in another format that Concord reads (%s)", err, strings.Join(Formats, ", "))
	}
	return err
}

// chooseFormat returns the format that the options name, or else detects it. It decodes the input if that is text.
func chooseFormat(in *scan.Input, options Options) (scan.Format, error) {
	name := strings.ToLower(options.Format)
	if name == "" || name == "auto" {
		return detectFormat(in, options)
	}
	for _, format := range formats {
		if format.Name == name || format.Name == "csv" && name == "tsv" {
			if format.Magic == nil {
				in.DecodeText(options.Live)
			}
			return format, nil
		}
	}
	return scan.Format{}, fault.Invalidf("--format must be one of %s, not %s", strings.Join(Formats, ", "), scan.Quoted(options.Format))
}

// detectFormat tries the binary formats and then those of text. What none of them recognises is delimited text.
func detectFormat(in *scan.Input, options Options) (scan.Format, error) {
	head := in.Head(options.Live)
	starts := func(magic string) bool { return strings.HasPrefix(head, magic) }
	for _, format := range formats {
		if slices.ContainsFunc(format.Magic, starts) {
			return format, nil
		}
	}
	switch {
	case starts("\xfd7zXZ"):
		return scan.Format{}, fault.Invalidf("this is packed with xz; unpack it first, or pipe it from xzcat")
	case starts("\x89HDF"):
		return scan.Format{}, fault.Invalidf("this is an HDF5 file, such as .h5ad, which the command does not read; open it with anndata and pass it to Concord's Python client (client/python)")
	case starts("\xd0\xcf\x11\xe0"):
		return scan.Format{}, fault.Invalidf("this is an old .xls workbook, or one with a password; save it as .xlsx or CSV, without a password")
	}
	in.DecodeText(options.Live)
	head = strings.TrimLeft(in.Head(options.Live), " \t\r\n")
	for _, format := range formats {
		if format.Detect != nil && format.Detect(head, scan.Extension(in.Path), options) {
			return format, nil
		}
	}
	return delimited.Format, nil
}
