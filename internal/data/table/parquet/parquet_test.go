package parquet_test

import (
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"

	"github.com/concord/concord/internal/data/table"
	"github.com/concord/concord/internal/data/table/tabletest"
)

func TestParquetTypes(t *testing.T) {
	type row struct {
		ID    int64    `parquet:"id"`
		Price int64    `parquet:"price,decimal(2:10)"`
		Day   int32    `parquet:"day,date"`
		X     *float64 `parquet:"x,optional"`
		Big   uint32   `parquet:"big"`
		Image []byte   `parquet:"image"`
		OK    bool     `parquet:"ok"`
	}
	rows := []row{{1<<62 + 1, -1999, 19791, new(0.1), math.MaxUint32, []byte{0xff}, true}, {ID: 2}}
	tabletest.Expect(t, "price day x big ok / 4611686018427387905: -19.99 '2024-03-09' 0.1 4.294967295e+09 'true' / 2: 0 '1970-01-01' NaN 0 'false'",
		table.Options{}, tabletest.File(t, "a.parquet", tabletest.ParquetFile(t, rows)))
	rows[1].X = new(math.Inf(1))
	tabletest.Expect(t, `!row 2, column 4 ("x"): the value is infinite`, table.Options{}, tabletest.File(t, "a.parquet", tabletest.ParquetFile(t, rows)))
}

type embedding struct {
	Name   string    `parquet:"name"`
	Vector []float32 `parquet:"v,list"`
}

func TestParquetVectors(t *testing.T) {
	first, second := tabletest.ParquetFile(t, []embedding{{"a", nil}, {"b", []float32{1, 2}}}), tabletest.ParquetFile(t, []embedding{{"c", []float32{3, 4}}})
	tabletest.Expect(t, "v_1 v_2 / a: NaN NaN / b: 1 2 / c: 3 4", table.Options{}, tabletest.Folder(t, "0.parquet", first, "1.parquet", second))
	tabletest.Check(t, table.Options{Text: []string{"v"}}, []tabletest.Example{{"as text", first, "v / a: '' / b: '1 2'"}})
	tabletest.Check(t, table.Options{}, []tabletest.Example{
		{"ragged", tabletest.ParquetFile(t, []embedding{{"a", []float32{1, 2}}, {"b", []float32{3}}}), `!row 2 has 1 value in "v", but earlier rows have 2`},
		{"cut short", first[:len(first)-20], "!damaged or cut short"},
	})
}

func TestParquetAcrossPagesAndGroups(t *testing.T) {
	const length = 301
	var rows []embedding
	var want []float64
	for range 1500 {
		vector := make([]float32, length)
		for j := range vector {
			vector[j], want = float32(len(want)), append(want, float64(len(want)))
		}
		rows = append(rows, embedding{"same", vector})
	}
	_, all := tabletest.MustRead(t, table.Options{}, tabletest.File(t, "a.parquet", tabletest.ParquetFile(t, rows, parquet.MaxRowsPerRowGroup(700), parquet.PageBufferSize(50_000))))
	if !slices.Equal(all.Float64, want) || len(all.Texts[0]) != len(rows) {
		t.Errorf("read %d rows that differ from those written", all.Rows)
	}
}

// Pages go back to the library's pool while later ones are read, in any encoding.
func TestParquetColumnsWithGapsAcrossPages(t *testing.T) {
	type row struct {
		Kind  *string  `parquet:"kind,optional,dict"`
		X     *float64 `parquet:"x,optional"`
		Count *int32   `parquet:"count,optional,dict"`
		Price int64    `parquet:"price,decimal(1:10),dict"`
		Y     float32  `parquet:"y,split"`
	}
	rows, kinds, want := make([]row, 40_000), make([]string, 40_000), []float64(nil)
	for i := range rows {
		x, count := math.NaN(), math.NaN()
		if rows[i].Price, rows[i].Y = int64(i%50), float32(i); i%7 > 0 {
			x, count, kinds[i] = float64(i)/3, float64(i%90), strconv.Itoa(i%11)
			rows[i].X, rows[i].Count, rows[i].Kind = &x, new(int32(count)), &kinds[i]
		}
		want = append(want, x, count, float64(i%50)/10, float64(i))
	}
	for version := 1; version <= 2; version++ {
		content := tabletest.ParquetFile(t, rows, parquet.MaxRowsPerRowGroup(25_000), parquet.PageBufferSize(9000), parquet.DataPageVersion(version), parquet.Compression(&parquet.Snappy))
		_, all := tabletest.MustRead(t, table.Options{}, tabletest.File(t, "a.parquet", content))
		if slices.Compare(all.Float64, want) != 0 || !slices.Equal(all.Texts[0], kinds) {
			t.Errorf("version %d: read %d rows that differ from those written", version, all.Rows)
		}
	}
}

func TestParquetColumnsOfEveryRunBetweenTextsAndVectors(t *testing.T) {
	var fields []reflect.StructField
	for _, run := range []int{8, 3, 17, 0, 9} {
		for _, cell := range append(slices.Repeat([]any{0.0}, run), []any{"", []float64{}}[run%2]) {
			fields = append(fields, reflect.StructField{Name: "C" + strconv.Itoa(len(fields)), Type: reflect.TypeOf(cell)})
		}
	}
	var rows []any
	var want []float64
	next := func() float64 { want = append(want, float64(len(want))/2); return want[len(want)-1] }
	for range 5 {
		row := reflect.New(reflect.StructOf(fields)).Elem()
		for _, cell := range row.Fields() {
			if cell.Kind() == reflect.Float64 {
				cell.SetFloat(next())
			} else if cell.Kind() == reflect.Slice {
				cell.Set(reflect.ValueOf([]float64{next(), next()}))
			}
		}
		rows = append(rows, row.Interface())
	}
	if _, all := tabletest.MustRead(t, table.Options{}, tabletest.File(t, "a.parquet", tabletest.ParquetFile(t, rows, parquet.SchemaOf(rows[0])))); !slices.Equal(all.Float64, want) {
		t.Errorf("read %v", all.Float64)
	}
}

func TestPandasIndexNamesTheItems(t *testing.T) {
	type row struct {
		X    float64 `parquet:"x"`
		User int64   `parquet:"user"`
		Week int64   `parquet:"week"`
	}
	indexed := func(levels string) string {
		return tabletest.ParquetFile(t, []row{{1.5, 70, 1}, {2.5, 30, 1}}, parquet.KeyValueMetadata("pandas", `{"index_columns": [`+levels+`]}`))
	}
	const plain, named = "x user week / 1.5 70 1 / 2.5 30 1", `{"kind": "range", "name": "n", "start": 10, "stop": 20, "step": 5}`
	tabletest.Check(t, table.Options{}, []tabletest.Example{
		{"a column", indexed(`"user"`), "x week / 70: 1.5 1 / 30: 2.5 1"},
		{"two levels", indexed(`"user", "week"`), "x user week / 70_1: 1.5 '70' '1' / 30_1: 2.5 '30' '1'"},
		{"a named range", indexed(named), "x user week / 10: 1.5 70 1 / 15: 2.5 30 1"},
		{"the range of a slice", indexed(`{"kind": "range", "name": null, "start": 100, "stop": 102, "step": 1}`), "x user week / 100: 1.5 70 1 / 101: 2.5 30 1"},
		{"row numbers", indexed(`{"kind": "range", "name": null, "start": 0, "stop": 2, "step": 1}`), plain},
		{"the range of a longer table", indexed(`{"kind": "range", "name": "n", "start": 0, "stop": 9, "step": 1}`), plain},
	})
	tabletest.Check(t, table.Options{ID: "x"}, []tabletest.Example{{"other ids", indexed(`"user"`), "user week / 1.5: '70' 1 / 2.5: '30' 1"}})
	tabletest.Check(t, table.Options{ID: "none"}, []tabletest.Example{{"no ids", indexed(named), plain}})
	tabletest.Expect(t, "x user week"+strings.Repeat(" / 10: 1.5 70 1 / 15: 2.5 30 1", 2), table.Options{}, tabletest.Folder(t, "0.parquet", indexed(named), "1.parquet", indexed(named)))
}

func TestParquetMapsAreNotReadByPosition(t *testing.T) {
	type row struct {
		X float64            `parquet:"x"`
		M map[string]float64 `parquet:"m"`
	}
	content := tabletest.ParquetFile(t, []row{{1, map[string]float64{"a": 5}}, {2, map[string]float64{"b": 6}}})
	tabletest.Check(t, table.Options{}, []tabletest.Example{{"refused", content, `!the column "m" lists its values beside keys`}})
	type nested struct {
		M map[int32]struct{ A float64 } `parquet:"m"`
	}
	tabletest.Check(t, table.Options{}, []tabletest.Example{{"of structs", tabletest.ParquetFile(t, []nested{{map[int32]struct{ A float64 }{7: {1}}}}), `!the column "m" lists`}})
	tabletest.Check(t, table.Options{Text: []string{"m"}}, []tabletest.Example{{"dropped", content, "x m / 1 '5' / 2 '6'"}})
	tabletest.Check(t, table.Options{Used: []string{"x"}}, []tabletest.Example{{"not used", content, "x m / 1 '5' / 2 '6'"}})
}

func TestSparkVectorsAreReadByIndex(t *testing.T) {
	type vector struct {
		Type    int32     `parquet:"type"`
		Size    *int32    `parquet:"size,optional"`
		Indices []int32   `parquet:"indices,list"`
		Values  []float64 `parquet:"values,list"`
	}
	type row struct {
		V *vector `parquet:"v,optional"`
	}
	three := new(int32(3))
	sparse := row{&vector{0, three, []int32{0, 2}, []float64{5, 6}}}
	tabletest.Check(t, table.Options{}, []tabletest.Example{
		{"mixed", tabletest.ParquetFile(t, []row{sparse, {&vector{Type: 1, Values: []float64{7, 8, 9}}}, {&vector{Size: three}}, {}}),
			"v_1 v_2 v_3 / 5 0 6 / 7 8 9 / 0 0 0 / NaN NaN NaN"},
		{"outside", tabletest.ParquetFile(t, []row{sparse, {&vector{0, three, []int32{3}, []float64{1}}}}), "!do not fit its size"},
		{"huge", tabletest.ParquetFile(t, slices.Repeat([]row{{&vector{Size: new(int32(1 << 18))}}}, 1000)), "!which stays sparse"},
	})
}
