package plan

import (
	"math"
	"reflect"

	"github.com/fxamacker/cbor/v2"
	"google.golang.org/protobuf/proto"

	"github.com/concord/concord/internal/core/memory"
)

// Arguments, notes and blobs are all written by Encode. A message keeps its own bytes, as
// results and models outlive the job. Any other value is CBOR, and only the same build reads it.
var (
	// An optional field of a message inside a value keeps its zero, and users' text need not be UTF-8.
	encoder, _ = cbor.EncOptions{Sort: cbor.SortBytewiseLexical, OmitEmpty: cbor.OmitEmptyGoValue}.EncMode()
	decoder, _ = cbor.DecOptions{MaxArrayElements: math.MaxInt32, MaxMapPairs: math.MaxInt32, UTF8: cbor.UTF8DecodeInvalid}.DecMode()
)

// Encode gives equal values equal bytes.
func Encode(value any) ([]byte, error) {
	message, ok := value.(proto.Message)
	if !ok {
		return encoder.Marshal(value)
	}
	if err := memory.Expect(int64(proto.Size(message))); err != nil {
		return nil, err
	}
	return proto.MarshalOptions{Deterministic: true, UseCachedSize: true}.Marshal(message)
}

// Decode is the inverse of Encode. It takes a pointer to the value, or a message.
func Decode(data []byte, pointer any) error {
	if value := reflect.ValueOf(pointer).Elem(); value.Type().Implements(reflect.TypeFor[proto.Message]()) {
		value.Set(reflect.New(value.Type().Elem()))
		pointer = value.Interface()
	}
	if message, ok := pointer.(proto.Message); ok {
		return proto.Unmarshal(data, message)
	}
	return decoder.Unmarshal(data, pointer)
}
