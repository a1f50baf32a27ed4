package market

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
	"github.com/concord/concord/internal/data/table/delimited"
	"github.com/concord/concord/internal/data/table/scan"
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

// NameFiles returns the files of barcodes and of features beside a matrix, with "" for one that is not there.
func NameFiles(matrix string) (barcodes, features string) {
	barcodes = sibling(matrix, "barcodes.tsv")
	if barcodes == "" {
		return "", ""
	}
	return barcodes, cmp.Or(sibling(matrix, "features.tsv"), sibling(matrix, "genes.tsv"))
}

// readNames reads barcodes, or features as id, symbol and kind. Beside gene expression, other kinds are annotations.
func readNames(path string, want int) (names []dataset.Column, err error) {
	t := &scan.Table{}
	defer func() {
		if err = errors.Join(err, t.Close()); err != nil {
			err = fmt.Errorf("%s: %w", filepath.Base(path), err)
		}
	}()
	in, err := t.OpenInput(path, scan.Options{})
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
