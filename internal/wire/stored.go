package wire

import (
	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"

	concordv1 "github.com/concord/concord/proto/concord/v1"
)

// Lent is the option of a call whose numbers need not be copied if the server is in the same
// process: those sent stay unchanged while it needs them, and those received are not kept.
type Lent struct{ grpc.EmptyCallOption }

// MarshalRows returns the blob of a stored chunk. Packed numbers with nothing beside them
// are their own blob, which neither side need copy; precision is 0 for any other.
func MarshalRows(m *concordv1.Rows) (data []byte, precision int, err error) {
	if data, precision = Packed(m); len(data) > 0 && len(m.GetIds()) == 0 && len(m.GetTexts()) == 0 {
		return data, precision, nil
	}
	data, err = proto.MarshalOptions{Deterministic: true}.Marshal(m)
	return data, 0, err
}

// UnmarshalRows is the inverse of MarshalRows.
func UnmarshalRows(data []byte, precision int, count int32) (*concordv1.Rows, error) {
	m := &concordv1.Rows{Count: count}
	if precision == 0 {
		return m, proto.Unmarshal(data, m)
	}
	SetPacked(m, data, precision)
	return m, nil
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
