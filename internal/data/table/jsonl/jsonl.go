// Package jsonl reads JSON records.
package jsonl

import (
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/data/table/delimited"
	"github.com/concord/concord/internal/data/table/scan"
)

// Format is JSON Lines, or one array of records.
var Format = scan.Format{Name: "jsonl", Extensions: jsonExtensions, Read: readJSON, Detect: func(head, extension string, _ scan.Options) bool {
	records := skipComments(head)
	return looksLikeJSON(records) || slices.Contains(jsonExtensions, extension) && strings.IndexAny(records, "[{") == 0
}}

var jsonExtensions = []string{".jsonl", ".ndjson", ".json"}

// JSON records are rewritten as comma-separated rows, so that their columns are
// typed, and their numbers parsed, as those of any other text.

// The fields are those of the first jsonSampleRecords records.
const jsonSampleRecords = 1000

// jsonField is a value at one place in every record: a scalar, or a vector of numbers.
type jsonField struct {
	name   string
	length int // of a vector, and otherwise 0
	cells  string
	quoted bool // one of the first records has a string here
}

type jsonTable struct {
	fields   []jsonField
	byName   map[string]int
	records  int
	objects  bool              // some record is an object, and so all must be
	newField func(name string) // see scan.Options
}

func looksLikeJSON(head string) bool {
	rest := strings.TrimLeft(head, "[ \t\r\n")
	if object, ok := strings.CutPrefix(rest, "{"); ok {
		object = strings.TrimSpace(object)
		return object == "" || object[0] == '"'
	}
	line, _, _ := strings.Cut(head, "\n")
	return len(rest) < len(head) && rest != "" && (strings.ContainsAny(rest[:1], "-0123456789") || strings.HasPrefix(rest, "null")) &&
		(!strings.Contains(line, "]") || strings.HasSuffix(strings.TrimRight(line, ", \r"), "]"))
}

// isComment recognises the lines that people put around JSON: comments and code fences.
func isComment(line string) bool {
	return strings.HasPrefix(line, "//") || strings.HasPrefix(line, "#") || delimited.IsCodeFence(line)
}

// skipComments returns text from its first line that is neither blank nor an aside.
func skipComments(text string) string {
	for text = strings.TrimLeft(text, " \t\r\n"); isComment(text); {
		text = strings.TrimLeft(text[scan.LineEnd(text, 0):], " \t\r\n")
	}
	return text
}

// readJSON reads JSON Lines, or one array of records. A record is an object or an array.
func readJSON(t *scan.Table, in *scan.Input, options scan.Options) error {
	source := &scan.CountingReader{Reader: in}
	next, arrived := jsonRecords(source, in.Head(options.Live), options.Live)
	j := &jsonTable{byName: map[string]int{}, newField: options.NewField}
	var sample []string
	for size := 0; len(sample) < jsonSampleRecords && size < delimited.LongSampleBytes && (!options.Live || len(j.fields) == 0); {
		record, err := next()
		if errors.Is(err, io.EOF) {
			break
		}
		if err == nil {
			if err = j.read(record, true); options.SkipBadRows && !errors.Is(err, fault.ErrTooLarge) {
				err = nil // it comes again when the record is read as a row
			}
		}
		if err != nil {
			return cmp.Or(j.refuseSparseVectors(), err)
		}
		sample, size = append(sample, record), size+len(record)
	}
	if len(j.fields) == 0 {
		return scan.ErrNoRows
	}
	if len(sample) == 1 && !options.Live && isWholeTable(gjson.Parse(sample[0])) {
		return fault.Invalidf(`the file is one JSON object that holds a whole table, not one record for each item; in pandas, save it with to_json(orient="records")`)
	}
	if err := j.refuseSparseVectors(); err != nil {
		return err
	}
	j.followStream(options)
	header, err := j.header()
	if err != nil {
		return err
	}
	j.records = 0
	nextRecord := func() (string, error) {
		if j.records < len(sample) {
			return sample[j.records], nil
		}
		return next()
	}
	rows := &scan.GeneratedReader{Buffer: header, Generate: func(dst []byte) ([]byte, error) {
		record, err := nextRecord()
		if err != nil {
			return nil, err
		}
		err = j.read(record, false)
		return j.appendRow(dst), err
	}}
	sieve := &sieve{table: j, next: nextRecord}
	if options.SkipBadRows {
		rows.Generate = sieve.generate
	}
	if options.Live {
		rows.Generate = whileArrived(rows.Generate, arrived)
	}
	text := scan.NewLines(&scan.GuardedReader{Reader: rows, Packed: source}, options.Live)
	options.Delimiter, options.Decimal, options.Header, options.Skip, options.Vector = ",", ".", "no", 0, false
	options.Bare = true
	if header != nil {
		options.Header, text.Number = "yes", 0 // so that rows count records
	}
	err = delimited.ReadLines(t, text, options)
	t.Description = "JSON records"
	if err == nil && t.Schema.IDPosition > 0 {
		t.Schema.TextIDs = slices.ContainsFunc(j.fields, func(f jsonField) bool { return f.quoted && f.name == t.Schema.IDName })
	}
	if options.SkipBadRows {
		t.Next = sieve.interleave(t.Next)
	}
	return err
}

// isWholeTable recognises pandas' other layouts: an object of objects, or rows under the key "data".
func isWholeTable(record gjson.Result) bool {
	nested := record.IsObject() && len(record.Map()) > 1
	record.ForEach(func(_, value gjson.Result) bool {
		nested = nested && value.IsObject()
		return nested
	})
	return nested || record.Get("data.0").Type == gjson.JSON
}

// jsonRecords returns what yields the text of each record, and then io.EOF. If arrived is true, next will not wait.
func jsonRecords(in io.Reader, head string, live bool) (next func() (string, error), arrived func() bool) {
	records := skipComments(head)
	rest, bracket := strings.CutPrefix(records, "[")
	if !bracket || strings.IndexAny(strings.TrimSpace(rest), "[{") != 0 {
		text := scan.NewLines(in, live)
		arrived = func() bool { return strings.IndexAny(text.Text(), "[{") == 0 && strings.Contains(text.Text(), "\n") }
		return func() (line string, err error) {
			for line, err = text.NonBlankLine(""); isComment(line); {
				line, err = text.NonBlankLine("")
			}
			return line, err
		}, arrived
	}
	_, _ = io.CopyN(io.Discard, in, int64(len(head)-len(records))) // they are buffered
	decoder := json.NewDecoder(in)
	_, _ = decoder.Token() // the bracket seen above
	ended := false
	return func() (string, error) {
		var record json.RawMessage
		var err error
		if decoder.More() {
			err = decoder.Decode(&record)
		} else if !ended {
			_, err = decoder.Token()
			after, readErr := io.ReadAll(io.LimitReader(io.MultiReader(decoder.Buffered(), in), scan.PeekBytes))
			ended = err == nil && readErr == nil && len(after) < scan.PeekBytes && skipComments(string(after)) == ""
		}
		if ended {
			return "", io.EOF
		}
		if err != nil || record == nil {
			return "", fault.Invalidf("the text after byte %d is not part of one JSON array of records, in which a missing value is null and not NaN", decoder.InputOffset())
		}
		return scan.AsString(record), nil
	}, func() bool { return false }
}

var stringOrNonNumber = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`"(?:[^"\\]|\\.)*"|NaN|Infinity`) })

// replaceNonNumbers turns what Python writes for the values that JSON lacks into JSON.
func replaceNonNumbers(record string) string {
	return stringOrNonNumber().ReplaceAllStringFunc(record, func(token string) string {
		switch token {
		case "NaN":
			return "null"
		case "Infinity":
			return "1e999"
		default:
			return token
		}
	})
}

// read puts the values of the next record in the fields, and if learning adds the fields that are new.
func (j *jsonTable) read(record string, learning bool) error {
	j.records++
	if !gjson.Valid(record) {
		record = replaceNonNumbers(record)
		if !gjson.Valid(record) {
			return fault.Invalidf("row %d is not one whole JSON value: %s", j.records, scan.Quoted(record))
		}
	}
	for i := range j.fields {
		j.fields[i].cells = ""
	}
	value := gjson.Parse(record)
	j.objects = j.objects || value.IsObject()
	switch {
	case j.objects && !value.IsObject():
		return fault.Invalidf("row %d is not a JSON object, as other rows are: %s", j.records, scan.Quoted(record))
	case isEmpty(value): // which shows no field
		return nil
	}
	return j.store("", value, learning, 0)
}

// isEmpty recognises null and [].
func isEmpty(value gjson.Result) bool {
	return value.Type == gjson.Null || value.IsArray() && strings.TrimSpace(value.Raw[1:]) == "]"
}

// maxJSONDepth is how deep objects are flattened; deeper ones are text.
const maxJSONDepth = 8

func (j *jsonTable) store(name string, value gjson.Result, learning bool, depth int) (err error) {
	cells, length := value.Raw, 0
	switch {
	case value.IsObject() && depth < maxJSONDepth, value.IsArray() && depth == 0 && strings.ContainsAny(cells[1:], `"[{`):
		place := 0
		value.ForEach(func(key, inner gjson.Result) bool {
			place++
			if value.IsArray() {
				key.Str = strconv.Itoa(place)
			}
			err = j.store(strings.TrimPrefix(name+"."+key.Str, "."), inner, learning, depth+1)
			return err == nil
		})
		return err
	case isEmpty(value):
		cells = ""
	case value.IsArray() && !strings.ContainsAny(cells[1:], `"[{`):
		cells, length = strings.ReplaceAll(cells[1:len(cells)-1], "\n", ""), strings.Count(cells, ",")+1
	case value.Type != gjson.Number:
		cells = delimited.QuoteCell(strings.ReplaceAll(value.String(), "\n", " "))
	}
	i, known := j.byName[name]
	if !known && learning {
		i, known = len(j.fields), true
		j.byName[name] = i
		j.fields = append(j.fields, jsonField{name: name, length: -1})
	}
	switch {
	case cells == "":
		return scan.CheckColumns(len(j.fields))
	case !known && j.newField != nil:
		j.newField(name)
		return nil
	case !known:
		return fault.Invalidf("row %d has the field %s, which the first rows do not have", j.records, scan.Quoted(name))
	case j.fields[i].length < 0 && learning:
		j.fields[i].length = length
	case max(1, j.fields[i].length) != max(1, length):
		return fault.Invalidf("row %d has %s in %s, but earlier rows have %d", j.records, fault.Counted(max(1, length), "value"), scan.Quoted(name), max(1, j.fields[i].length))
	}
	j.fields[i].cells = cells
	j.fields[i].quoted = j.fields[i].quoted || learning && value.Type == gjson.String
	return scan.CheckColumns(len(j.fields))
}

// refuseSparseVectors refuses {"indices": […], "values": […]}, whose values have no fixed places.
func (j *jsonTable) refuseSparseVectors() error {
	for _, field := range j.fields {
		vector, isIndices := strings.CutSuffix(field.name, ".indices")
		if _, hasValues := j.byName[vector+".values"]; isIndices && hasValues {
			return fault.Invalidf("%s holds sparse vectors, as indices and values; save them as plain lists, or as a Matrix Market file", scan.Quoted(vector))
		}
	}
	return nil
}

// header returns the row of names, or nil if the records are bare vectors.
func (j *jsonTable) header() ([]byte, error) {
	if len(j.fields) == 1 && j.fields[0].name == "" {
		return nil, nil
	}
	var names []string
	for _, field := range j.fields {
		if err := scan.CheckColumns(len(names) + field.length); err != nil {
			return nil, err
		}
		names = append(names, scan.ElementNames(field.name, field.length)...)
	}
	for i, name := range names {
		names[i] = delimited.QuoteCell(name)
	}
	return []byte(strings.Join(names, ",") + "\n"), nil
}

func (j *jsonTable) appendRow(row []byte) []byte {
	for _, field := range j.fields {
		if field.cells == "" {
			row = append(row, strings.Repeat("null,", max(1, field.length))...)
		} else {
			row = append(append(row, field.cells...), ',')
		}
	}
	row[len(row)-1] = '\n'
	return row
}
