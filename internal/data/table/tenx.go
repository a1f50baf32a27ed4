package table

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/data/dataset"
)

// sibling returns the file that is named like a matrix, but with name for "matrix.mtx", or "".
func sibling(matrix, name string) string {
	folder, base := filepath.Split(matrix)
	prefix, _, _ := strings.Cut(base, "matrix.mtx")
	for _, candidate := range []string{prefix + name, prefix + name + ".gz", name, name + ".gz"} {
		if _, err := os.Stat(folder + candidate); err == nil && matrix != "-" {
			return folder + candidate
		}
	}
	return ""
}

// nameFiles returns the files of barcodes and of features beside a matrix, with "" for one that is not there.
func nameFiles(matrix string) (barcodes, features string) {
	if barcodes = sibling(matrix, "barcodes.tsv"); barcodes == "" {
		return "", ""
	}
	return barcodes, cmp.Or(sibling(matrix, "features.tsv"), sibling(matrix, "genes.tsv"))
}

// readNames reads barcodes, or features as id, symbol and kind. Beside gene expression, other kinds are annotations.
func readNames(path string, want int) (names []dataset.Column, err error) {
	t := &Table{}
	defer func() {
		if err = errors.Join(err, t.Close()); err != nil {
			err = fmt.Errorf("%s: %w", filepath.Base(path), err)
		}
	}()
	in, err := t.openInput(path, Options{})
	if err != nil {
		return nil, err
	}
	in.decodeText(false)
	text, genes := newLines(in, false), false
	for {
		cells, err := tabbedLine(text)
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
