package jsonl

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/data/dataset"
	"github.com/concord/concord/internal/data/table/scan"
)

// followStream replaces the fields of the first records by those of the stream, so that a pipe can begin at a record
// that has a new field, lacks one or has them in another order. Records that share no field with it are left to be refused.
func (j *jsonTable) followStream(options scan.Options) {
	if options.Stream == nil || options.NewField == nil {
		return
	}
	fields := j.fieldsOf(options.Stream.Columns)
	if !slices.ContainsFunc(fields, func(f jsonField) bool { return f.name != "" && j.has(f.name) }) {
		return
	}
	id := cmp.Or(options.Stream.IDName, "id")
	if j.has(options.ID) {
		id = options.ID
	}
	if j.has(id) && !slices.ContainsFunc(fields, func(f jsonField) bool { return f.name == id }) {
		fields = slices.Insert(fields, 0, jsonField{name: id})
	}
	j.fields = fields
	clear(j.byName)
	for i, field := range fields {
		j.byName[field.name] = i
	}
}

func (j *jsonTable) has(name string) bool {
	_, known := j.byName[name]
	return known
}

// fieldsOf is the inverse of header. The columns v_1, v_2, … are the vector v, unless the records have a field v_1.
func (j *jsonTable) fieldsOf(columns []dataset.Column) (fields []jsonField) {
	for len(columns) > 0 {
		field := jsonField{name: columns[0].Name}
		if vector, first := strings.CutSuffix(field.name, "_1"); first && !j.has(field.name) {
			length := 1
			for length < len(columns) && columns[length].Name == vector+"_"+strconv.Itoa(length+1) {
				length++
			}
			if length > 1 || j.has(vector) {
				field = jsonField{name: vector, length: length}
			}
		}
		fields, columns = append(fields, field), columns[max(1, field.length):]
	}
	return fields
}

// whileArrived makes generate go on with the records that have already arrived, so that a busy
// pipe gives batches and not single rows. An error comes after the rows before it.
func whileArrived(generate func([]byte) ([]byte, error), arrived func() bool) func([]byte) ([]byte, error) {
	var failure error
	return func(rows []byte) ([]byte, error) {
		for failure == nil && (len(rows) == 0 || arrived()) {
			var more []byte
			if more, failure = generate(rows); failure == nil {
				rows = more
			}
		}
		if len(rows) == 0 {
			return nil, failure
		}
		return rows, nil
	}
}

// sieve keeps the bad records from the reader of the rows, and reports each in its place among them.
type sieve struct {
	table   *jsonTable
	next    func() (string, error)
	records []sieved // that have been read, and not yet reported as rows or as bad
	rows    []byte   // that have yet to be generated
}

type sieved struct {
	text  string
	cause error // nil for a record that has become a row
}

// pull reads one more record.
func (s *sieve) pull() error {
	text, err := s.next()
	if err != nil {
		return err
	}
	record := sieved{scan.CloneText(text), s.table.read(text, false)}
	row := s.table.appendRow(nil)
	if record.cause == nil && strings.Trim(string(row), "\", \t\n") == "" { // the reader would pass over it
		record.cause = fault.Invalidf("row %d has no values", s.table.records)
	}
	if record.cause != nil {
		row = []byte{'\n'} // so that lines still count records
	}
	s.records, s.rows = append(s.records, record), append(s.rows, row...)
	return nil
}

// generate yields the text of the rows.
func (s *sieve) generate(dst []byte) ([]byte, error) {
	for len(s.rows) == 0 {
		if err := s.pull(); err != nil {
			return nil, err
		}
	}
	dst, s.rows = append(dst, s.rows...), s.rows[:0]
	return dst, nil
}

// interleave returns the rows that next yields, with the bad records among them.
func (s *sieve) interleave(next func() (*dataset.Chunk, error)) func() (*dataset.Chunk, error) {
	rest := &dataset.Chunk{} // what has not been returned of next's last chunk
	return func() (*dataset.Chunk, error) {
		if len(s.records) == 0 {
			if err := s.pull(); err != nil {
				return nil, err
			}
		}
		first := s.records[0]
		if first.cause == nil && rest.Rows == 0 {
			chunk, err := next()
			bad, isBad := errors.AsType[*dataset.BadRow](err)
			switch {
			case isBad:
				first.cause = bad.Cause
			case err != nil:
				return nil, err
			default:
				rest = chunk
			}
		}
		if first.cause != nil {
			s.records = s.records[1:]
			return nil, &dataset.BadRow{Text: first.text, Cause: first.cause}
		}
		good := 0
		for good < rest.Rows && s.records[good].cause == nil {
			good++
		}
		chunk := rest.Slice(0, good)
		rest, s.records = rest.Slice(good, rest.Rows), s.records[good:]
		return chunk, nil
	}
}
