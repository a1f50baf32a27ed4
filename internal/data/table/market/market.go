// Package market reads Matrix Market files, and 10x Genomics' folders of them.
package market

import (
	"math"
	"slices"
	"strings"

	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/data/dataset"
	"github.com/concord/concord/internal/data/table/scan"
)

// Format is Matrix Market.
var Format = scan.Format{Name: "mtx", Extensions: []string{".mtx"}, Read: readMatrixMarket, Detect: func(head, _ string, _ scan.Options) bool {
	return strings.HasPrefix(strings.ToLower(head), "%%matrixmarket")
}}

// matrixHeader is the header of a Matrix Market file.
type matrixHeader struct {
	rows, cols, entries int
	dense               bool // every cell is listed, column by column
	pattern             bool // entries have no value, and count as 1
	real                bool // values need not be whole
	symmetric           bool // only the lower triangle is listed
	byColumn            bool // the items are the columns
}

// readMatrixMarket reads a sparse matrix. With barcodes beside it, it is 10x Genomics' genes by cells.
func readMatrixMarket(t *scan.Table, in *scan.Input, options scan.Options) error {
	text := scan.NewLines(in, options.Live)
	m, err := readMarketHeader(text)
	if err != nil {
		return err
	}
	var rowNames, columnNames []dataset.Column
	t.Description, t.Schema = "Matrix Market", &dataset.Schema{}
	barcodes, genes, err := NameFiles(in.Path, options)
	if err != nil {
		return err
	}
	if barcodes != "" {
		t.Description, t.FeaturesInRows = "a 10x Genomics matrix", true
		if columnNames, err = readNames(barcodes, m.cols, options); err != nil {
			return err
		}
		if genes != "" {
			if rowNames, err = readNames(genes, m.rows, options); err != nil {
				return err
			}
		}
	}
	t.Oriented, t.Transposed = true, options.Transpose != t.FeaturesInRows
	items, features, itemNames, featureNames := m.rows, m.cols, rowNames, columnNames
	if t.Transposed {
		items, features, itemNames, featureNames = m.cols, m.rows, columnNames, rowNames
	}
	if items > scan.MaxSparseItems || itemNames == nil && items > 1_000_000+100*m.entries {
		return fault.TooLargef("the matrix declares %d items with %d entries; the limits are %d items, and 100 for each entry", items, m.entries, scan.MaxSparseItems)
	}
	if err := scan.CheckColumns(features); err != nil {
		return err
	}
	t.Schema.Columns = featureNames
	if featureNames == nil {
		t.Schema.Columns = make([]dataset.Column, features)
	}
	if slices.ContainsFunc(featureNames, func(c dataset.Column) bool { return c.Annotation }) {
		t.Notef("only the gene expression is used as features, not the other kinds of count")
	}
	m.byColumn = t.Transposed
	rows, err := m.readEntries(text)
	if err != nil {
		return err
	}
	if t.FeaturesInRows && (!m.real || holdCounts(rows)) {
		t.Description, t.Schema.Holds = "10x Genomics counts", dataset.Counts
	}
	if options.Distances && items == features && !m.dense && countPairs(rows) < items*(items-1) {
		return fault.Invalidf("the sparse matrix leaves out some pairs, which would be at distance 0; list every distance, or cluster the observations")
	}
	t.Next = scan.ReadAhead(t, scan.InSpans(items, scan.RowsPerChunk(24+8*m.entries/items), func(lo, hi int) (*dataset.Chunk, error) {
		c := &dataset.Chunk{Rows: hi - lo, Sparse: toCSR(rows, lo, hi)}
		for _, name := range itemNames[min(lo, len(itemNames)):min(hi, len(itemNames))] {
			c.IDs = append(c.IDs, name.Name)
		}
		return c, nil
	}))
	return nil
}

// holdCounts tells counts that were saved as real numbers from values that have been normalised.
func holdCounts(items [][]sparseCell) bool {
	for _, cells := range items {
		for _, cell := range cells {
			if value := float64(cell.value); value < 0 || value != math.Trunc(value) {
				return false
			}
		}
	}
	return true
}

// countPairs counts the entries off the diagonal.
func countPairs(items [][]sparseCell) (pairs int) {
	for item, cells := range items {
		for _, cell := range cells {
			if int(cell.column) != item {
				pairs++
			}
		}
	}
	return pairs
}

func readMarketHeader(text *scan.Lines) (*matrixHeader, error) {
	banner, err := text.NonBlankLine("")
	if err != nil {
		return nil, scan.ReplaceEOF(err, scan.ErrNoRows)
	}
	kind := strings.Fields(strings.ToLower(banner))
	if len(kind) != 5 || kind[3] == "complex" || kind[4] != "general" && (kind[4] != "symmetric" || kind[2] != "coordinate") {
		return nil, fault.Invalidf("only real Matrix Market files are read, general or sparse and symmetric, not %s", scan.Quoted(banner))
	}
	m := &matrixHeader{dense: kind[2] == "array", pattern: kind[3] == "pattern", real: kind[3] == "real", symmetric: kind[4] == "symmetric"}
	line, err := text.NonBlankLine("%")
	if err != nil {
		return nil, scan.ReplaceEOF(err, scan.ErrNoRows)
	}
	sizes, _ := scan.WholeNumbers(line)
	if m.dense && len(sizes) == 2 {
		sizes = append(sizes, min(sizes[0], scan.MaxRows)*min(sizes[1], scan.MaxRows))
	}
	if len(sizes) != 3 || sizes[0] == 0 || sizes[1] == 0 || m.symmetric && sizes[0] != sizes[1] {
		return nil, fault.Invalidf("row %d must give the numbers of rows, columns and entries, not %s", text.Number-1, scan.Quoted(line))
	}
	m.rows, m.cols, m.entries = sizes[0], sizes[1], sizes[2]
	if m.entries > scan.MaxRows {
		return nil, fault.TooLargef("the matrix declares %d entries, and the limit is %d", m.entries, scan.MaxRows)
	}
	return m, nil
}
