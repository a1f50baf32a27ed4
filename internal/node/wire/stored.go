package wire

import (
	"errors"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"

	"github.com/concord/concord/internal/core/memory"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

// The numbers of the fields of Rows, and of TextCells.
const (
	idsField      = 2
	float32sField = 4
	float64sField = 5
	textsField    = 7
	cellsField    = 1
)

// MarshalRows returns the blob of a stored chunk. Packed numbers with nothing beside them
// are their own blob, which neither side need copy. Any other is a message, and its precision is 0.
func MarshalRows(m *concordv1.Rows) (data []byte, precision int, err error) {
	numbers, precision := Packed(m)
	if len(numbers) > 0 && len(m.GetIds()) == 0 && len(m.GetTexts()) == 0 {
		return numbers, precision, nil
	}
	rest := &concordv1.Rows{Count: m.GetCount(), Ids: m.GetIds(), Values: m.GetValues(), Sparse: m.GetSparse(), Texts: m.GetTexts()}
	data = memory.Piece[byte](8 + len(numbers) + proto.Size(rest))[:0]
	if len(numbers) > 0 {
		data = appendAligned(data, map[int]protowire.Number{4: float32sField, 8: float64sField}[precision], numbers)
	}
	data, err = proto.MarshalOptions{Deterministic: true, UseCachedSize: true}.MarshalAppend(data, rest)
	return data, 0, err
}

// appendAligned pads a field's length, as a varint may be padded, so that its value begins eight bytes on.
func appendAligned(data []byte, field protowire.Number, value []byte) []byte {
	data = protowire.AppendTag(data, field, protowire.BytesType)
	for shift := 0; shift < 6*7; shift += 7 {
		data = append(data, byte(uint64(len(value))>>shift)|0x80)
	}
	return append(append(data, 0), value...)
}

// UnmarshalRows is the inverse of MarshalRows. A job reads each chunk several times, so unlike
// proto.Unmarshal it leaves packed numbers where they lie, and does not allocate each text.
func UnmarshalRows(data []byte, precision int, count int32) (m *concordv1.Rows, err error) {
	if m = (&concordv1.Rows{Count: count}); precision != 0 {
		SetPacked(m, data, precision)
		return m, nil
	}
	for len(data) > 0 && err == nil {
		field, _, size := protowire.ConsumeField(data)
		if size < 0 {
			return nil, protowire.ParseError(size)
		}
		value, _ := protowire.ConsumeBytes(data[1:size:size]) // if it is one of the fields below
		switch field {
		case idsField:
			if m.Ids, size = consumeTexts(data, idsField, count); size == 0 {
				return nil, errors.New("the ids are no texts")
			}
		case textsField:
			cells, _ := consumeTexts(value, cellsField, count)
			m.Texts = append(m.Texts, &concordv1.TextCells{Cells: cells})
		case float32sField:
			m.Float32S = value
		case float64sField:
			m.Float64S = value
		default:
			err = proto.UnmarshalOptions{Merge: true}.Unmarshal(data[:size], m)
		}
		data = data[size:]
	}
	return m, err
}

// consumeTexts returns the strings of a repeated field that data begins with, and the bytes that they take.
// Neighbours share a copy, which is small because one that is kept keeps it all.
func consumeTexts(data []byte, field protowire.Number, count int32) (texts []string, size int) {
	const sharedBytes = 512
	texts, copied := make([]string, 0, count), ""
	for size < len(data) && data[size] == byte(protowire.EncodeTag(field, protowire.BytesType)) {
		text, n := protowire.ConsumeBytes(data[size+1:])
		if n < 0 {
			break
		}
		if n++; n > len(copied) {
			copied = string(data[size:min(len(data), size+max(n, sharedBytes))])
		}
		texts, copied, size = append(texts, copied[n-len(text):n]), copied[n:], size+n
	}
	return texts, size
}

// Packed returns the packed numbers of Rows or Numbers, and the bytes of each.
func Packed(m interface {
	GetFloat32S() []byte
	GetFloat64S() []byte
}) (numbers []byte, precision int) {
	if singles := m.GetFloat32S(); len(singles) > 0 {
		return singles, 4
	}
	return m.GetFloat64S(), 8
}

// SetPacked is the inverse of Packed.
func SetPacked(m *concordv1.Rows, numbers []byte, precision int) {
	if precision == 4 {
		m.Float32S = numbers
	} else {
		m.Float64S = numbers
	}
}
