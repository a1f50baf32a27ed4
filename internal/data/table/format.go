package table

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/data/dataset"
)

// Formats lists the values of Options.Format.
var Formats = []string{"csv", "xlsx", "parquet", "npy", "jsonl", "arff", "gct", "geo", "mtx", "phylip", "cls"}

// openFile opens one file, with its items as rows. Its errors start with its name.
func openFile(path string, options Options) (*Table, error) {
	t := &Table{name: path, point: '.'}
	if path == "-" {
		t.name = "standard input"
	}
	err := t.start(path, options)
	if err == nil && options.ID != "" && options.ID != "none" && t.schema.IDPosition == 0 {
		err = fault.Invalidf("--id does not apply to %s", t.format)
	}
	if err == nil && options.Transpose != t.featuresInRows && !t.oriented {
		err = t.transpose(options.Drop)
	}
	if err == nil && len(options.Missing) > 0 {
		t.blankMissing(options.Missing)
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
	format := strings.ToLower(options.Format)
	if format == "" || format == "auto" {
		if format, err = binaryFormat(in.head(options.Live)); err != nil {
			return err
		}
	}
	switch format {
	case "npy":
		return t.readNPY(in, options)
	case "parquet":
		return t.readParquet(in, options)
	case "xlsx":
		return t.readWorkbook(in, options)
	}
	in.decodeText(options.Live)
	if format == "" {
		format = textFormat(in.head(options.Live), extension(path), options)
	}
	text := newLines(in, options.Live)
	switch format {
	case "csv", "tsv":
		return t.readDelimited(text, options)
	case "jsonl":
		return t.readJSON(in, options)
	case "arff":
		return t.readARFF(text, options)
	case "gct":
		return t.readGCT(text, options)
	case "geo":
		return t.readSeriesMatrix(text, options)
	case "mtx":
		return t.readMatrixMarket(text, path, options)
	case "phylip":
		return t.readPHYLIP(text)
	case "cls":
		return t.readClasses(text)
	}
	return fault.Invalidf("--format must be one of %s, not %s", strings.Join(Formats, ", "), quoted(options.Format))
}

// binaryFormat tells a format by its first bytes; for text it gives none.
func binaryFormat(head string) (string, error) {
	starts := func(prefixes ...string) bool {
		return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(head, prefix) })
	}
	switch {
	case starts(npyMagic):
		return "npy", nil
	case starts("PAR1\x15", "PAR1\x19"): // PAR1 is also a gene
		return "parquet", nil
	case starts("PK\x03\x04"):
		return "xlsx", nil
	case starts("\xfd7zXZ"):
		return "", fault.Invalidf("this is packed with xz; unpack it first, or pipe it from xzcat")
	case starts("\x89HDF"):
		return "", fault.Invalidf("this is an HDF5 file, such as .h5ad, which the command does not read; open it with anndata and pass it to Concord's Python client (client/python)")
	case starts("\xd0\xcf\x11\xe0"):
		return "", fault.Invalidf("this is an old .xls workbook, or one with a password; save it as .xlsx or CSV, without a password")
	}
	return "", nil
}

// textFormat tells a format by its first lines, and failing that by the file's extension.
func textFormat(head, extension string, options Options) string {
	head = strings.TrimLeft(head, " \t\r\n")
	first, _, _ := strings.Cut(head, "\n")
	records := withoutAsides(head)
	switch first = strings.TrimSpace(first); {
	case strings.HasPrefix(strings.ToLower(first), "%%matrixmarket"):
		return "mtx"
	case first == "#1.2" || first == "#1.3" || extension == ".gct":
		return "gct"
	case strings.HasPrefix(first, "!Series_"):
		return "geo"
	case extension == ".arff" || strings.Contains("\n"+strings.ToLower(head), "\n@relation"):
		return "arff"
	case extension == ".cls":
		return "cls"
	case looksLikeJSON(records) || slices.Contains([]string{".json", ".jsonl", ".ndjson"}, extension) && strings.IndexAny(records, "[{") == 0:
		return "jsonl"
	case !options.Labels && options.Skip == 0 && looksLikePHYLIP(head):
		return "phylip"
	}
	return "csv"
}
