package market

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/data/dataset"
	"github.com/concord/concord/internal/data/table/delimited"
	"github.com/concord/concord/internal/data/table/scan"
)

// sibling returns the file that is named like a matrix, but with the first of names that is there for "matrix.mtx", or "".
func sibling(storage scan.Storage, matrix string, names ...string) (string, error) {
	folder, base := filepath.Split(matrix)
	prefix, _, _ := strings.Cut(base, "matrix.mtx")
	for _, name := range names {
		for _, candidate := range []string{prefix + name, prefix + name + ".gz", name, name + ".gz"} {
			if found, err := storage.IsFile(folder + candidate); found || err != nil {
				return folder + candidate, err
			}
		}
	}
	return "", nil
}

// NameFiles returns the files of barcodes and of features beside a matrix, with "" for one that is not there.
func NameFiles(matrix string, options scan.Options) (barcodes, features string, err error) {
	if matrix == "-" {
		return "", "", nil
	}
	storage := options.StorageOf(matrix)
	if barcodes, err = sibling(storage, matrix, "barcodes.tsv"); barcodes == "" || err != nil {
		return "", "", err
	}
	features, err = sibling(storage, matrix, "features.tsv", "genes.tsv")
	return barcodes, features, err
}

// readNames reads barcodes, or features as id, symbol and kind. Beside gene expression, other kinds are annotations.
func readNames(path string, want int, options scan.Options) (names []dataset.Column, err error) {
	t := &scan.Table{}
	defer func() {
		if err = errors.Join(err, t.Close()); err != nil {
			err = fmt.Errorf("%s: %w", filepath.Base(path), err)
		}
	}()
	in, err := t.OpenInput(path, scan.Options{S3: options.S3})
	if err != nil {
		return nil, err
	}
	in.DecodeText(false)
	text, genes := scan.NewLines(in, false), false
	for {
		cells, err := delimited.TabbedLine(text)
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		gene := len(cells) < 3 || cells[2] == "Gene Expression"
		names, genes = append(names, dataset.Column{Name: cells[min(1, len(cells)-1)], Annotation: !gene}), genes || gene
	}
	if len(names) != want {
		return nil, fault.Invalidf("the file has %s, but the matrix needs %d", fault.Counted(len(names), "line"), want)
	}
	for j := range names {
		names[j].Annotation = names[j].Annotation && genes
	}
	return names, nil
}
