package delimited

import (
	"slices"
	"strings"

	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/data/table/scan"
)

// The delimiters that are detected, the least likely to be part of a cell first.
const delimiters = "\t;|, "

var delimiterNames = []string{"tab", "semicolon", "bar", "comma", "space"}

func DelimiterName(delimiter byte) string {
	if i := strings.IndexByte(delimiters, delimiter); i >= 0 {
		return delimiterNames[i]
	}
	return scan.Quoted(string(delimiter))
}

// chooseDialect takes the delimiter that gives the most even rows and the most numbers.
func chooseDialect(text string, options scan.Options) (_ Dialect, note string, _ error) {
	if options.Delimiter != "" {
		d, err := namedDialect(options.Delimiter)
		return d, "", err
	}
	best, bestScore := Dialect{Delimiter: ','}, 0.0
	for _, delimiter := range []byte(delimiters) {
		if strings.IndexByte(text, delimiter) < 0 {
			continue
		}
		d := Dialect{Delimiter: delimiter}
		if score := d.score(text, options.Labels); score > bestScore {
			best, bestScore = d, score
		}
	}
	if best.Delimiter == ',' && !options.Labels {
		return commaDialect(text, options)
	}
	return best, "", nil
}

func namedDialect(name string) (Dialect, error) {
	if i := slices.Index(delimiterNames, strings.Replace(name, `\t`, "tab", 1)); i >= 0 {
		return Dialect{Delimiter: delimiters[i]}, nil
	}
	if len(name) != 1 || name[0] >= 0x80 || strings.ContainsAny(name, "\"\r\n.-+eE0123456789") {
		return Dialect{}, fault.Invalidf("--delimiter must be a punctuation mark or one of %s, not %s", strings.Join(delimiterNames, ", "), scan.Quoted(name))
	}
	return Dialect{Delimiter: name[0]}, nil
}

// scoredRows is how many rows a delimiter is tried on, and scoredCells how many cells of each.
const scoredRows, scoredCells = 200, 64

// score is the share of rows that have the usual width plus the share of cells
// that are numbers, plus 1 if it explains the commas, or 0 if the delimiter does not divide the rows.
func (d Dialect) score(text string, labels bool) float64 {
	if len(text) > sampleBytes {
		text = text[:scan.LineEnd(text, scan.LineEnd(text, sampleBytes))]
	}
	rows := d.Records(text, scoredRows, nil)
	if len(rows) < 2 {
		rows = d.Records(text, scoredRows, func(int) bool { return true })
	}
	width := usualWidth(rows)
	even, divided, cells, numbers := 0, 0, 0, 0
	for _, row := range rows {
		if len(row.Cells) == width {
			even++
		}
		if len(row.Cells) > 1 {
			divided++
		}
		for _, cell := range row.Cells[:min(len(row.Cells), scoredCells)] {
			cells++
			if scan.IsNumber(cell) {
				numbers++
			}
		}
	}
	if width < 2 || divided < 2 && len(rows) > 2 {
		return 0
	}
	score := float64(even)/float64(len(rows)) + float64(numbers)/float64(cells)
	if d.fitsDecimalCommas(rows, width) {
		score++
	}
	if d.Delimiter != ' ' {
		return score
	}
	// Blanks are also found in names, and in labels such as "T cell" and "type 2".
	first := column(rows, 0)
	if numbers == 0 && (width < 3 || even < len(rows)) ||
		labels && width == 2 && !scan.AllDistinct(first) && (scan.Notation{Point: '.'}).Kind(first[len(first)-1]) == scan.TextCell {
		return 0
	}
	return score - 0.25
}

// fitsDecimalCommas reports whether the rows hold decimal commas, and every row with a comma
// has the usual width. Cutting a;b;1,5 at its comma would give even rows too, and a greater
// share of numbers. Blanks are common in cells, so they also need a first row with no comma.
func (d Dialect) fitsDecimalCommas(rows []Record, width int) bool {
	hasComma := func(cell string) bool { return strings.Contains(cell, ",") }
	isDecimal := func(cell string) bool {
		return hasComma(cell) && scan.Notation{Point: ','}.Kind(cell) == scan.NumberCell
	}
	if d.Delimiter == ',' || d.Delimiter == ' ' && (len(rows[0].Cells) != width || slices.ContainsFunc(rows[0].Cells, hasComma)) {
		return false
	}
	return slices.ContainsFunc(rows, func(r Record) bool { return slices.ContainsFunc(r.Cells, isDecimal) }) &&
		!slices.ContainsFunc(rows, func(r Record) bool { return len(r.Cells) != width && slices.ContainsFunc(r.Cells, hasComma) })
}

// commaDialect tells one column of numbers such as 44,95, which it gives a delimiter
// that is not there, from two columns. Where there are signs of both, it asks.
func commaDialect(text string, options scan.Options) (_ Dialect, note string, _ error) {
	one, two, comma := Dialect{Delimiter: ';'}, Dialect{Delimiter: ','}, scan.Notation{Point: ',', Missing: options.Missing}
	rows := one.Records(text[:scan.LineEnd(text, min(len(text), scan.PeekBytes))], scoredRows, nil)
	lines := column(rows, 0)
	first := slices.IndexFunc(lines, func(line string) bool { return comma.Kind(line) != scan.TextCell })
	example := slices.IndexFunc(lines, func(line string) bool { return strings.Contains(line, ",") && comma.Kind(line) == scan.NumberCell })
	if example < 0 || options.Decimal == "." || options.Decimal == "point" ||
		slices.ContainsFunc(lines[first:], func(line string) bool { return comma.Kind(line) == scan.TextCell }) {
		return two, "", nil
	}
	var names []string
	if first > 0 {
		names, _ = two.record(text, rows[first-1].start)
	}
	bracketed := len(names) > 1 && strings.Count(names[0], "(")+strings.Count(names[0], "[") > strings.Count(names[0], ")")+strings.Count(names[0], "]")
	if options.Decimal != "" || bracketed || len(names) == 1 && len(lines) > first+1 {
		return one, "", nil
	}
	// No program writes a blank after the header's commas alone, and few write 05 for 5.
	pairs := two.Records(text[rows[first].start:], len(lines)-first, nil)
	padded := slices.ContainsFunc(column(pairs, 1), func(cell string) bool { return len(cell) > 1 && cell[0] == '0' })
	if len(names) > 1 && strings.Contains(lines[first-1], ", ") || padded && !areCodes(column(pairs, 1), 1) {
		return two, "", fault.Invalidf("%s could be one number with a decimal comma, or two numbers; say --decimal comma or --delimiter comma", scan.Quoted(lines[example]))
	}
	return two, "took " + scan.Quoted(lines[example]) + " for two numbers (--decimal comma makes it one)", nil
}
