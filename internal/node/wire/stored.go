package wire

import (
	"google.golang.org/protobuf/proto"

	concordv1 "github.com/concord/concord/proto/concord/v1"
)

// MarshalRows returns the blob of a stored chunk. Packed numbers with nothing beside them are their
// own blob, and precision is the bytes of each. Any other blob is the message, and its precision is 0.
func MarshalRows(m *concordv1.Rows) (data []byte, precision int, err error) {
	numbers, precision := m.GetFloat64S(), 8
	if len(numbers) == 0 {
		numbers, precision = m.GetFloat32S(), 4
	}
	if len(numbers) > 0 && proto.Size(m) == proto.Size(packedRows(numbers, precision, m.GetCount())) {
		return numbers, precision, nil
	}
	data, err = proto.MarshalOptions{Deterministic: true}.Marshal(m)
	return data, 0, err
}

// UnmarshalRows is the inverse of MarshalRows.
func UnmarshalRows(data []byte, precision int, count int32) (*concordv1.Rows, error) {
	if precision != 0 {
		return packedRows(data, precision, count), nil
	}
	m := new(concordv1.Rows)
	return m, proto.Unmarshal(data, m)
}

func packedRows(numbers []byte, precision int, count int32) *concordv1.Rows {
	if precision == 4 {
		return &concordv1.Rows{Count: count, Float32S: numbers}
	}
	return &concordv1.Rows{Count: count, Float64S: numbers}
}
