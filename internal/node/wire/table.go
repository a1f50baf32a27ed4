// Package wire converts between the messages of the API and the types that the
// mathematics works on.
package wire

import (
	"github.com/concord/concord/internal/core/packed"
	"github.com/concord/concord/internal/data/dataset"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

// EncodeSchema returns the message for a schema.
func EncodeSchema(s *dataset.Schema) *concordv1.Schema {
	m := &concordv1.Schema{IdName: s.IDName, IdPosition: int32(s.IDPosition), TextIds: s.TextIDs, Holds: s.Holds}
	for _, c := range s.Columns {
		m.Columns = append(m.Columns, &concordv1.Column{Name: c.Name, Text: c.Text, Annotation: c.Annotation, Number: int32(c.Number)})
	}
	return m
}

// DecodeSchema is the inverse of EncodeSchema.
func DecodeSchema(m *concordv1.Schema) *dataset.Schema {
	s := &dataset.Schema{IDName: m.GetIdName(), IDPosition: int(m.GetIdPosition()), TextIDs: m.GetTextIds(), Holds: m.GetHolds()}
	for _, c := range m.GetColumns() {
		s.Columns = append(s.Columns, dataset.Column{Name: c.GetName(), Text: c.GetText(), Annotation: c.GetAnnotation(), Number: int(c.GetNumber())})
	}
	return s
}

// EncodeRows returns the message for a chunk. The two share memory.
func EncodeRows(c *dataset.Chunk) *concordv1.Rows {
	m := &concordv1.Rows{Count: int32(c.Rows), Ids: c.IDs, Float32S: packed.Bytes(c.Float32), Float64S: packed.Bytes(c.Float64)}
	if s := c.Sparse; s != nil {
		m.Sparse = &concordv1.SparseRows{Starts: packed.Bytes(s.Starts), Columns: packed.Bytes(s.Columns), Values: packed.Bytes(s.Values)}
	}
	for _, cells := range c.Texts {
		m.Texts = append(m.Texts, &concordv1.TextCells{Cells: cells})
	}
	return m
}

// DecodeRows is the inverse of EncodeRows. It trusts the message.
func DecodeRows(m *concordv1.Rows) *dataset.Chunk {
	c := &dataset.Chunk{Rows: int(m.GetCount()), IDs: m.GetIds(), Float32: packed.Values[float32](m.GetFloat32S()), Float64: m.GetValues()}
	if len(m.GetFloat64S()) > 0 {
		c.Float64 = packed.Values[float64](m.GetFloat64S())
	}
	if s := m.GetSparse(); s != nil {
		c.Sparse = &dataset.Sparse{
			Starts:  packed.Values[uint32](s.GetStarts()),
			Columns: packed.Values[uint32](s.GetColumns()),
			Values:  packed.Values[float32](s.GetValues()),
		}
	}
	for _, text := range m.GetTexts() {
		c.Texts = append(c.Texts, text.GetCells())
	}
	return c
}
