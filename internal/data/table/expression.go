package table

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
)

// This file reads the formats of gene expression, whose rows are genes and whose columns are samples.

// tabbedLine returns the cells of the next line that is not blank.
func tabbedLine(text *lines) ([]string, error) {
	line, err := text.filledLine("")
	cells, _ := dialect{delimiter: '\t'}.record(line, 0)
	for j, cell := range cells {
		cells[j] = ownText(cell)
	}
	return cells, err
}

// readGenes reads rows of an id, some descriptions, and a number for each sample.
func (t *Table) readGenes(text *lines, header []string, descriptions int, endMark string, options Options) error {
	if len(header) <= 1+descriptions {
		return fault.Invalidf("the header in row %d names no samples", text.number-1)
	}
	l := &layout{
		dialect: dialect{delimiter: '\t'}, spelling: spelling{point: '.', missing: options.Missing},
		names: header, roles: make([]role, len(header)), hashedRows: true, endMark: endMark,
	}
	l.roles[0] = idRole
	for j := range descriptions {
		l.roles[1+j] = textRole
	}
	t.featuresInRows = true
	t.readRows(text, l)
	return checkColumns(len(header))
}

// readGCT reads versions 1.2 and 1.3 of the Broad Institute's format.
func (t *Table) readGCT(text *lines, options Options) error {
	malformed := fault.Invalidf("a GCT file must start with #1.2 or #1.3, its numbers of rows and columns, and a header")
	line, err := text.filledLine("#")
	if err != nil {
		return orAtEnd(err, malformed)
	}
	sizes, ok := wholeNumbers(line)
	if len(sizes) == 2 {
		sizes = append(sizes, 1, 0)
	}
	header, err := tabbedLine(text)
	if err != nil || !ok || len(sizes) != 4 {
		return orAtEnd(cmp.Or(err, malformed), malformed)
	}
	genes, samples, descriptions := sizes[0], sizes[1], sizes[2]
	if len(header) != 1+descriptions+samples {
		return fault.Invalidf("the file declares %s, but its header names %d", fault.Counted(samples, "sample"), len(header)-1-descriptions)
	}
	if sizes[3] > maxItemNotes {
		return fault.TooLargef("the file declares %d rows that describe the samples, and the limit is %d", sizes[3], maxItemNotes)
	}
	for range sizes[3] {
		cells, err := tabbedLine(text)
		if err != nil {
			return orAtEnd(err, errNoRows)
		}
		t.noteItems(cells[0], cells[min(len(cells), 1+descriptions):], samples)
	}
	if err := t.readGenes(text, header, descriptions, "", options); err != nil {
		return err
	}
	t.format = "GCT"
	t.next = expectRows(t.next, genes, "row")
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

// wholeNumbers reads a line of sizes.
func wholeNumbers(line string) (numbers []int, ok bool) {
	for field := range strings.FieldsSeq(line) {
		n, err := strconv.ParseUint(field, 10, 48)
		if err != nil {
			return nil, false
		}
		numbers = append(numbers, int(n))
	}
	return numbers, true
}

// noteItems keeps a row of text that describes the samples.
func (t *Table) noteItems(name string, cells []string, samples int) {
	cells = append(cells, make([]string, max(0, samples-len(cells)))...)
	t.itemNotes = append(t.itemNotes, textColumn{name, cells})
}

// readSeriesMatrix reads a series of NCBI's Gene Expression Omnibus.
func (t *Table) readSeriesMatrix(text *lines, options Options) error {
	var described [][]string
	for {
		cells, err := tabbedLine(text)
		if err != nil {
			return orAtEnd(err, fault.Invalidf("the GEO series has no !series_matrix_table_begin line"))
		}
		if cells[0] == "!series_matrix_table_begin" {
			break
		}
		if cells[0] == "!Sample_title" || strings.HasPrefix(cells[0], "!Sample_source_name") || strings.HasPrefix(cells[0], "!Sample_characteristics") {
			described = append(described, cells)
		}
	}
	header, err := tabbedLine(text)
	if err == nil {
		err = text.fill(peekBytes)
	}
	if err != nil {
		return orAtEnd(err, errNoRows)
	}
	samples := len(header) - 1
	const endMark = "!series_matrix_table_end"
	if strings.HasPrefix(strings.TrimSpace(text.text()), endMark) {
		return fault.Invalidf("the GEO series has %s but no values, so there is nothing to cluster; a sequencing series keeps them in its supplementary files", fault.Counted(samples, "sample"))
	}
	for _, cells := range described {
		t.noteSamples(cells[0], cells[1:min(len(cells), len(header))], samples)
	}
	t.format = "a GEO series matrix"
	return t.readGenes(text, header, 0, endMark, options)
}

// noteSamples keeps a row of a series' description. Characteristics are written
// "tissue: liver", and one row may hold different ones for different samples. The
// names of a second channel end in _ch2, and values that share a name are joined.
func (t *Table) noteSamples(tag string, cells []string, samples int) {
	field, channel := strings.TrimSuffix(strings.TrimPrefix(tag, "!Sample_"), "_ch1"), ""
	if first, second := strings.CutSuffix(field, "_ch2"); second {
		field, channel = first, "_ch2"
	}
	for i, cell := range cells {
		name := field + channel
		if key, value, ok := strings.Cut(cell, ": "); ok && field == "characteristics" {
			name, cell = key+channel, value
		}
		j := slices.IndexFunc(t.itemNotes, func(note textColumn) bool { return note.name == name })
		if j < 0 && (cell == "" || len(t.itemNotes) == maxItemNotes) {
			continue
		} else if j < 0 {
			j = len(t.itemNotes)
			t.noteItems(name, nil, samples)
		}
		if noted := &t.itemNotes[j].cells[i]; *noted == "" {
			*noted = cell
		} else if cell != "" {
			*noted += "; " + cell
		}
	}
}

// readClasses reads GSEA's .cls: sizes, the classes' names, and a name or a number from 0 for each sample.
func (t *Table) readClasses(text *lines) error {
	malformed := fault.Invalidf("a .cls file must have a line of three sizes, a line of class names after #, and a class for each sample")
	var parts [3]string
	for i := range parts {
		var err error
		if parts[i], err = text.filledLine(""); err != nil {
			return orAtEnd(err, malformed)
		}
	}
	sizes, _ := wholeNumbers(parts[0])
	names, labels := strings.Fields(strings.TrimPrefix(parts[1], "#")), strings.Fields(parts[2])
	if len(sizes) != 3 || sizes[0] != len(labels) {
		return fmt.Errorf("%w; this one has %d", malformed, len(labels))
	}
	for i, label := range labels {
		if n, err := strconv.Atoi(label); err == nil && 0 <= n && n < len(names) && !slices.Contains(names, label) {
			label = names[n]
		}
		labels[i] = ownText(label)
	}
	t.format, t.schema = "GSEA classes", &dataset.Schema{Columns: []dataset.Column{{Name: "class", Text: true}}}
	t.next = inTurn(inSpans(len(labels), len(labels), func(int, int) *dataset.Chunk { return &dataset.Chunk{Texts: [][]string{labels}} }))
	return nil
}
