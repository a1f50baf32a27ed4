// Package expression reads the formats of gene expression, whose rows are genes and whose columns are samples.
package expression

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/data/dataset"
	"github.com/concord/concord/internal/data/table/delimited"
	"github.com/concord/concord/internal/data/table/scan"
)

// GCT is the Broad Institute's Gene Cluster Text.
var GCT = scan.Format{Name: "gct", Read: readGCT, Detect: func(head, extension string, _ scan.Options) bool {
	first := strings.TrimSpace(head[:scan.LineEnd(head, 0)])
	return first == "#1.2" || first == "#1.3" || extension == ".gct"
}}

// GEO is a series matrix of the Gene Expression Omnibus.
var GEO = scan.Format{Name: "geo", Read: readSeriesMatrix, Detect: func(head, _ string, _ scan.Options) bool {
	return strings.HasPrefix(strings.TrimSpace(head), "!Series_")
}}

// CLS is GSEA's class file.
var CLS = scan.Format{Name: "cls", Read: readClasses, Detect: func(_, extension string, _ scan.Options) bool { return extension == ".cls" }}

// readGenes reads rows of an id, some descriptions, and a number for each sample.
func readGenes(t *scan.Table, text *scan.Lines, header []string, descriptions int, endMark string, options scan.Options) error {
	if len(header) <= 1+descriptions {
		return fault.Invalidf("the header in row %d names no samples", text.Number-1)
	}
	l := &delimited.Layout{
		Dialect: delimited.Dialect{Delimiter: '\t'}, Notation: scan.Notation{Point: '.', Missing: options.Missing},
		Names: header, Roles: make([]scan.Role, len(header)), HashedRows: true, EndMark: endMark,
	}
	l.Roles[0] = scan.IdRole
	for j := range descriptions {
		l.Roles[1+j] = scan.TextRole
	}
	t.FeaturesInRows = true
	delimited.ReadRows(t, text, l)
	return scan.CheckColumns(len(header))
}

// readGCT reads versions 1.2 and 1.3 of the Broad Institute's format.
func readGCT(t *scan.Table, in *scan.Input, options scan.Options) error {
	text := scan.NewLines(in, options.Live)
	malformed := fault.Invalidf("a GCT file must start with #1.2 or #1.3, its numbers of rows and columns, and a header")
	line, err := text.NonBlankLine("#")
	if err != nil {
		return scan.ReplaceEOF(err, malformed)
	}
	sizes, ok := scan.WholeNumbers(line)
	if len(sizes) == 2 {
		sizes = append(sizes, 1, 0)
	}
	header, err := delimited.TabbedLine(text)
	if err != nil || !ok || len(sizes) != 4 {
		return scan.ReplaceEOF(cmp.Or(err, malformed), malformed)
	}
	genes, samples, descriptions := sizes[0], sizes[1], sizes[2]
	if len(header) != 1+descriptions+samples {
		return fault.Invalidf("the file declares %s, but its header names %d", fault.Counted(samples, "sample"), len(header)-1-descriptions)
	}
	if sizes[3] > scan.MaxItemNotes {
		return fault.TooLargef("the file declares %d rows that describe the samples, and the limit is %d", sizes[3], scan.MaxItemNotes)
	}
	for range sizes[3] {
		cells, err := delimited.TabbedLine(text)
		if err != nil {
			return scan.ReplaceEOF(err, scan.ErrNoRows)
		}
		noteItems(t, cells[0], cells[min(len(cells), 1+descriptions):], samples)
	}
	if err := readGenes(t, text, header, descriptions, "", options); err != nil {
		return err
	}
	t.Description = "GCT"
	t.Next = expectRows(t.Next, genes, "row")
	return nil
}

// expectRows fails at the end unless there were as many rows as the file declared.
func expectRows(next func() (*dataset.Chunk, error), declared int, noun string) func() (*dataset.Chunk, error) {
	rows := 0
	return func() (*dataset.Chunk, error) {
		c, err := next()
		if err == nil {
			rows += c.Rows
		} else if errors.Is(err, io.EOF) && rows != declared {
			err = fault.Invalidf("the file declares %s, but has %d", fault.Counted(declared, noun), rows)
		}
		return c, err
	}
}

// noteItems keeps a row of text that describes the samples.
func noteItems(t *scan.Table, name string, cells []string, samples int) {
	cells = append(cells, make([]string, max(0, samples-len(cells)))...)
	t.ItemNotes = append(t.ItemNotes, scan.TextColumn{Name: name, Cells: cells})
}

// readSeriesMatrix reads a series of NCBI's Gene Expression Omnibus.
func readSeriesMatrix(t *scan.Table, in *scan.Input, options scan.Options) error {
	text := scan.NewLines(in, options.Live)
	var described [][]string
	for {
		cells, err := delimited.TabbedLine(text)
		if err != nil {
			return scan.ReplaceEOF(err, fault.Invalidf("the GEO series has no !series_matrix_table_begin line"))
		}
		if cells[0] == "!series_matrix_table_begin" {
			break
		}
		if cells[0] == "!Sample_title" || strings.HasPrefix(cells[0], "!Sample_source_name") || strings.HasPrefix(cells[0], "!Sample_characteristics") {
			described = append(described, cells)
		}
	}
	header, err := delimited.TabbedLine(text)
	if err == nil {
		err = text.Fill(scan.PeekBytes)
	}
	if err != nil {
		return scan.ReplaceEOF(err, scan.ErrNoRows)
	}
	samples := len(header) - 1
	const endMark = "!series_matrix_table_end"
	if strings.HasPrefix(strings.TrimSpace(text.Text()), endMark) {
		return fault.Invalidf("the GEO series has %s but no values, so there is nothing to cluster; a sequencing series keeps them in its supplementary files", fault.Counted(samples, "sample"))
	}
	for _, cells := range described {
		noteSamples(t, cells[0], cells[1:min(len(cells), len(header))], samples)
	}
	t.Description = "a GEO series matrix"
	return readGenes(t, text, header, 0, endMark, options)
}

// noteSamples keeps a row of a series' description. Characteristics are written
// "tissue: liver", and one row may hold different ones for different samples. The
// names of a second channel end in _ch2, and values that share a name are joined.
func noteSamples(t *scan.Table, tag string, cells []string, samples int) {
	field, channel := strings.TrimSuffix(strings.TrimPrefix(tag, "!Sample_"), "_ch1"), ""
	if first, second := strings.CutSuffix(field, "_ch2"); second {
		field, channel = first, "_ch2"
	}
	for i, cell := range cells {
		name := field + channel
		if key, value, ok := strings.Cut(cell, ": "); ok && field == "characteristics" {
			name, cell = key+channel, value
		}
		j := slices.IndexFunc(t.ItemNotes, func(note scan.TextColumn) bool { return note.Name == name })
		if j < 0 && (cell == "" || len(t.ItemNotes) == scan.MaxItemNotes) {
			continue
		} else if j < 0 {
			j = len(t.ItemNotes)
			noteItems(t, name, nil, samples)
		}
		if noted := &t.ItemNotes[j].Cells[i]; *noted == "" {
			*noted = cell
		} else if cell != "" {
			*noted += "; " + cell
		}
	}
}

// readClasses reads GSEA's .cls: sizes, the classes' names, and a name or a number from 0 for each sample.
func readClasses(t *scan.Table, in *scan.Input, options scan.Options) error {
	text := scan.NewLines(in, options.Live)
	malformed := fault.Invalidf("a .cls file must have a line of three sizes, a line of class names after #, and a class for each sample")
	var parts [3]string
	for i := range parts {
		var err error
		if parts[i], err = text.NonBlankLine(""); err != nil {
			return scan.ReplaceEOF(err, malformed)
		}
	}
	sizes, _ := scan.WholeNumbers(parts[0])
	names, labels := strings.Fields(strings.TrimPrefix(parts[1], "#")), strings.Fields(parts[2])
	if len(sizes) != 3 || sizes[0] != len(labels) {
		return fmt.Errorf("%w; this one has %d", malformed, len(labels))
	}
	for i, label := range labels {
		if n, err := strconv.Atoi(label); err == nil && 0 <= n && n < len(names) && !slices.Contains(names, label) {
			label = names[n]
		}
		labels[i] = scan.CloneText(label)
	}
	t.Description, t.Schema = "GSEA classes", &dataset.Schema{Columns: []dataset.Column{{Name: "class", Text: true}}}
	t.Next = scan.Sequential(scan.InSpans(len(labels), len(labels), func(int, int) (*dataset.Chunk, error) {
		return &dataset.Chunk{Rows: len(labels), Texts: [][]string{labels}}, nil
	}))
	return nil
}
