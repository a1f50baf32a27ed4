package wire

import (
	"fmt"

	"github.com/concord/concord/internal/core/memory"
	"github.com/concord/concord/internal/data/dataset"

	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/core/packed"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

// CheckColumns refuses a number of columns that a server does not take.
func CheckColumns(columns int) error {
	const maxColumns = 2_000_000
	switch {
	case columns == 0:
		return fault.Invalidf("the table has no columns")
	case columns > maxColumns:
		return fault.TooLargef("the table has %d columns, and the limit is %d", columns, maxColumns)
	}
	return nil
}

// CountColumns returns the width of dense rows that come without a schema.
func CountColumns(m *concordv1.Rows) (int, error) {
	cells, _ := denseCells(m)
	count := int(m.GetCount())
	if count <= 0 || cells%count != 0 {
		return 0, fault.Invalidf("the %d numbers do not make %d equal rows: set rows.count, or give a schema", cells, count)
	}
	return cells / count, CheckColumns(cells / count)
}

// CheckRows refuses a message that DecodeRows may not trust, or that has an
// infinite value. The table has the given numbers of numeric and text columns,
// and first rows before these. schema is called only to name a column.
func CheckRows(m *concordv1.Rows, first, numbers, texts int, schema func() *concordv1.Schema) error {
	if err := CheckShape(m, first, numbers, texts); err != nil {
		return err
	}
	return CheckFinite(DecodeRows(m), first, schema)
}

// CheckShape is the part of CheckRows that lets DecodeRows trust a message.
func CheckShape(m *concordv1.Rows, first, numbers, texts int) error {
	count := int(m.GetCount())
	if err := checkRange(first, count); err != nil {
		return err
	}
	if err := checkFields(m, numbers, texts); err != nil {
		return fault.Invalidf("rows %d to %d: %w", first+1, first+count, err)
	}
	return nil
}

// CheckFinite is the rest of CheckRows.
func CheckFinite(chunk *dataset.Chunk, first int, schema func() *concordv1.Schema) error {
	row, column := chunk.FirstInfinite()
	if row < 0 {
		return nil
	}
	columns := schema()
	item := fmt.Sprintf("item %d", first+row+1)
	if len(columns.GetColumns()) == 1 { // they may be condensed distances
		item = fmt.Sprintf("data row %d", first+row+1)
	}
	if len(chunk.IDs) > 0 {
		item += fmt.Sprintf(" (%q)", chunk.IDs[row])
	}
	return fault.Invalidf("%s has an infinite value in %s", item, describeNumberColumn(columns, column))
}

func checkFields(m *concordv1.Rows, numbers, texts int) error {
	count := int(m.GetCount())
	if ids := len(m.GetIds()); ids != 0 && ids != count {
		return fmt.Errorf("there are %d ids for %d rows", ids, count)
	}
	if len(m.GetTexts()) != texts {
		return fmt.Errorf("there are %d text columns, and the schema has %d", len(m.GetTexts()), texts)
	}
	for i, text := range m.GetTexts() {
		if len(text.GetCells()) != count {
			return fmt.Errorf("text column %d has %d cells for %d rows", i+1, len(text.GetCells()), count)
		}
	}
	cells, fields := denseCells(m)
	switch {
	case fields > 1 || fields == 1 && m.GetSparse() != nil:
		return fmt.Errorf("the numbers must be in only one of values, float32s, float64s and sparse")
	case m.GetSparse() != nil:
		return checkSparse(m.GetSparse(), count, numbers)
	case len(m.GetFloat32S())%4 != 0 || len(m.GetFloat64S())%8 != 0:
		return fmt.Errorf("the packed bytes end in the middle of a number")
	case cells != count*numbers:
		return fmt.Errorf("there are %d numbers, and %d rows of %d columns need %d", cells, count, numbers, count*numbers)
	}
	return nil
}

// denseCells returns how many numbers the dense fields of a message hold, and in how many fields.
func denseCells(m *concordv1.Rows) (cells, fields int) {
	for _, n := range []int{len(m.GetValues()), (len(m.GetFloat32S()) + 3) / 4, (len(m.GetFloat64S()) + 7) / 8} {
		cells += n
		fields += min(n, 1)
	}
	return cells, fields
}

func checkSparse(m *concordv1.SparseRows, count, width int) error {
	if len(m.GetStarts()) != 4*(count+1) {
		return fmt.Errorf("the sparse starts take %d bytes, and %d rows need %d", len(m.GetStarts()), count, 4*(count+1))
	}
	if size := len(m.GetColumns()); size%4 != 0 || len(m.GetValues()) != size {
		return fmt.Errorf("the sparse starts must go from 0 to the number of columns and of values")
	}
	rows := dataset.Sparse{Starts: packed.Values[uint32](m.GetStarts()), Columns: packed.Values[uint32](m.GetColumns()), Values: packed.Values[float32](m.GetValues())}
	return rows.Check(count, width)
}

// describeNumberColumn names a numeric column as a person who reads the file would.
func describeNumberColumn(schema *concordv1.Schema, number int) string {
	for i, column := range schema.GetColumns() {
		if column.GetText() {
			continue
		}
		if number--; number >= 0 {
			continue
		}
		position := DecodeSchema(schema).Number(i)
		if column.GetName() == "" {
			return fmt.Sprintf("column %d", position)
		}
		return fmt.Sprintf("column %d (%q)", position, column.GetName())
	}
	return "a numeric column"
}

// ExpectColumns refuses a table so wide that its schema and a recipe for it would not fit in memory.
func ExpectColumns(columns int) error {
	const bytesPerColumn = 250
	if err := memory.Expect(bytesPerColumn * int64(columns)); err != nil {
		return fmt.Errorf("for %d columns, %w", columns, err)
	}
	return nil
}
