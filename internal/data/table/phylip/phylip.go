// Package phylip reads distance matrices.
package phylip

import (
	"errors"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/data/dataset"
	"github.com/concord/concord/internal/data/table/delimited"
	"github.com/concord/concord/internal/data/table/scan"
)

// Format is PHYLIP's distance matrix.
var Format = scan.Format{Name: "phylip", Read: readPHYLIP, Detect: looksLikePHYLIP}

// taxon is one row of a PHYLIP distance matrix.
type taxon struct {
	lead   []string  // its first fields
	words  int       // how many of them come before the numbers
	values []float64 // of which the first may still belong to a name such as "strain 12"
	row    int
}

// maxNameNumbers is how many numbers may end a name.
const maxNameNumbers = 2

// looksLikePHYLIP recognises a count alone on a line, a name, and then a name with a distance.
func looksLikePHYLIP(head, _ string, options scan.Options) bool {
	rows := delimited.Dialect{Delimiter: ' '}.Records(head, 3, nil)
	if options.Labels || options.Skip != 0 || len(rows) < 2 || len(rows[0].Cells) != 1 || strings.ContainsAny(head, ",;") {
		return false
	}
	n, err := strconv.Atoi(rows[0].Cells[0])
	last := rows[len(rows)-1].Cells
	if len(rows[1].Cells) > len(last) {
		last = rows[1].Cells
	}
	plain := scan.Notation{Point: '.'}
	return err == nil && n > 1 && len(last) > 1 && plain.Kind(last[1+(len(last)-1)/2]) == scan.NumberCell &&
		(plain.Kind(last[0]) == scan.TextCell || len(last) != len(rows[1].Cells) || len(last) == n+1)
}

// readPHYLIP reads a square or a triangle, with or without its diagonal, and yields the square.
func readPHYLIP(t *scan.Table, in *scan.Input, options scan.Options) error {
	text := scan.NewLines(in, options.Live)
	line, err := text.NonBlankLine("")
	if err != nil {
		return scan.ReplaceEOF(err, scan.ErrNoRows)
	}
	n, err := strconv.Atoi(line)
	if err != nil || n < 2 {
		return fault.Invalidf("a PHYLIP matrix must start with its number of taxa, not %s", scan.Quoted(line))
	}
	if err := scan.CheckColumns(n); err != nil {
		return err
	}
	taxa, err := readTaxa(text)
	if err != nil {
		return err
	}
	if len(taxa) != n {
		return fault.Invalidf("the PHYLIP matrix declares %d taxa, but has %d (if it is a plain table, say --format csv)", n, len(taxa))
	}
	span := triangle(taxa)
	t.Description, t.Oriented = "a PHYLIP distance matrix", true
	t.Schema = &dataset.Schema{Holds: dataset.Distances}
	ids := make([]string, n)
	for i := range taxa {
		taxon := &taxa[i]
		lo, hi := span(i)
		spare := len(taxon.values) - (hi - lo)
		words := taxon.words + spare
		if spare < 0 || words == 0 || words > len(taxon.lead) || spare > 0 && scan.IsFractional(taxon.lead[words-1]) {
			return fault.Invalidf("row %d has %s after its name, where %d belong", taxon.row, fault.Counted(len(taxon.values), "number"), hi-lo)
		}
		ids[i], taxon.values = scan.CloneText(strings.Join(taxon.lead[:words], " ")), taxon.values[spare:]
		t.Schema.Columns = append(t.Schema.Columns, dataset.Column{Name: ids[i]})
	}
	t.Next = scan.ReadAhead(t, scan.InSpans(n, scan.RowsPerChunk(8*n), func(first, end int) (*dataset.Chunk, error) {
		c := &dataset.Chunk{Rows: end - first, IDs: ids[first:end:end], Float64: make([]float64, (end-first)*n)}
		for i := first; i < end; i++ {
			lo, hi := span(i)
			row := c.Float64[(i-first)*n:][:n]
			copy(row[lo:], taxa[i].values)
			for j := range row {
				if j != i && (j < lo || j >= hi) {
					from, _ := span(j)
					row[j] = taxa[j].values[i-from]
				}
			}
		}
		return c, nil
	}))
	return nil
}

// triangle returns which columns each row holds, going by the first and last rows.
func triangle(taxa []taxon) func(i int) (lo, hi int) {
	n, first, last := len(taxa), taxa[0].values, taxa[len(taxa)-1].values
	zeroEnds := func(values []float64) bool { return len(values) > 0 && values[len(values)-1] == 0 }
	switch {
	case len(first) >= n && len(last) >= n && zeroEnds(last):
		return func(int) (int, int) { return 0, n }
	case len(first) > len(last) && len(first) >= n && zeroEnds(last):
		return func(i int) (int, int) { return i, n }
	case len(first) > len(last):
		return func(i int) (int, int) { return i + 1, n }
	case len(last) >= n && zeroEnds(first) && zeroEnds(last):
		return func(i int) (int, int) { return 0, i + 1 }
	}
	return func(i int) (int, int) { return 0, i }
}

// readTaxa reads rows, which go on over indented lines of nothing but numbers.
func readTaxa(text *scan.Lines) ([]taxon, error) {
	var taxa []taxon
	for {
		row := text.Number
		line, err := text.Line()
		if errors.Is(err, io.EOF) {
			return taxa, nil
		} else if err != nil {
			return nil, err
		}
		fields := strings.Fields(line)
		values := make([]float64, len(fields))
		words := len(fields)
		for ; words > 0; words-- {
			value, end := scan.ScanNumber(fields[words-1], 0, '.')
			if end < len(fields[words-1]) {
				break
			} else if math.IsInf(value, 0) {
				return nil, scan.InfiniteError(row, words-1, "")
			}
			values[words-1] = value
		}
		switch {
		case len(fields) == 0:
		case words == 0 && len(taxa) > 0 && line[0] <= ' ':
			taxa[len(taxa)-1].values = append(taxa[len(taxa)-1].values, values...)
		default:
			taxa = append(taxa, taxon{slices.Clone(fields[:min(len(fields), words+maxNameNumbers)]), words, values[words:], row})
		}
	}
}
