package parquet

import (
	"encoding/binary"
	"encoding/hex"
	"math/big"
	"strconv"
	"time"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"

	"github.com/concord/concord/internal/data/table/scan"
)

// parquetType converts the values of a column. Text is nil for what cannot be shown, such as images.
type parquetType struct {
	number func(*parquet.Value) float64 // nil unless the values are numbers
	text   func(*parquet.Value) string
	single bool // a float32 holds any value
	plain  bool // the numbers, or else the texts, are stored as they are
}

// typeOf takes the logical type that the file declares, since the library's type forgets
// half precision; or else the one that the library infers from an older annotation.
func typeOf(t parquet.Type, logical format.LogicalTypeValue) parquetType {
	if l := t.LogicalType(); logical == nil && l != nil {
		logical = l.Value
	}
	switch logical := logical.(type) {
	case *format.StringType, *format.EnumType, *format.JsonType:
		return parquetType{text: func(v *parquet.Value) string { return scan.CloneText(scan.AsString(v.ByteArray())) }, plain: true}
	case *format.UUIDType:
		return parquetType{text: func(v *parquet.Value) string {
			digits := hex.EncodeToString(v.ByteArray())
			return digits[:8] + "-" + digits[8:12] + "-" + digits[12:16] + "-" + digits[16:20] + "-" + digits[20:]
		}}
	case *format.DateType:
		return timeType(24*time.Hour, time.DateOnly)
	case *format.TimestampType:
		return timeType(logical.Unit.Value.Duration(), time.DateTime+".999999999")
	case *format.TimeType:
		return timeType(logical.Unit.Value.Duration(), time.TimeOnly+".999999999")
	case *format.Float16Type:
		return numberType(true, func(v *parquet.Value) float64 {
			return float64(scan.FromHalf(binary.LittleEndian.Uint16(v.ByteArray())))
		})
	case *format.DecimalType:
		exponent := "e" + strconv.Itoa(-int(logical.Scale))
		return numberType(false, func(v *parquet.Value) float64 { return scan.ParseSlowly(wholeText(v) + exponent) })
	case *format.IntType:
		if !logical.IsSigned {
			return unsignedType(t.Kind())
		}
	}
	switch t.Kind() {
	case parquet.Float, parquet.Double:
		float := numberType(t.Kind() == parquet.Float, func(v *parquet.Value) float64 {
			if v.Kind() == parquet.Float {
				return float64(v.Float())
			}
			return v.Double()
		})
		float.plain = true
		return float
	case parquet.Int32, parquet.Int64:
		return parquetType{number: func(v *parquet.Value) float64 { return float64(signed(v)) }, text: wholeText, plain: true}
	case parquet.Boolean:
		return parquetType{text: func(v *parquet.Value) string { return strconv.FormatBool(v.Boolean()) }}
	case parquet.Int96, parquet.ByteArray, parquet.FixedLenByteArray:
	}
	return parquetType{}
}

func numberType(single bool, number func(*parquet.Value) float64) parquetType {
	return parquetType{number: number, text: func(v *parquet.Value) string { return scan.NumberText(number(v)) }, single: single}
}

func unsignedType(kind parquet.Kind) parquetType {
	unsigned := func(v *parquet.Value) uint64 {
		if kind == parquet.Int32 {
			return uint64(v.Uint32())
		}
		return v.Uint64()
	}
	return parquetType{
		number: func(v *parquet.Value) float64 { return float64(unsigned(v)) },
		text:   func(v *parquet.Value) string { return strconv.FormatUint(unsigned(v), 10) },
	}
}

// timeType shows a count of units since 1970.
func timeType(unit time.Duration, layout string) parquetType {
	seconds, perSecond := max(1, int64(unit/time.Second)), max(1, int64(time.Second/unit))
	return parquetType{text: func(v *parquet.Value) string {
		n := signed(v)
		return time.Unix(n/perSecond*seconds, n%perSecond*int64(unit)).UTC().Format(layout)
	}}
}

func signed(v *parquet.Value) int64 {
	if v.Kind() == parquet.Int32 {
		return int64(v.Int32())
	}
	return v.Int64()
}

// wholeText shows an integer, which if held in bytes is big-endian two's complement.
func wholeText(v *parquet.Value) string {
	if v.Kind() == parquet.Int32 || v.Kind() == parquet.Int64 {
		return strconv.FormatInt(signed(v), 10)
	}
	raw := v.ByteArray()
	n := new(big.Int).SetBytes(raw)
	if len(raw) > 0 && raw[0] >= 0x80 {
		n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(8*len(raw))))
	}
	return n.String()
}
