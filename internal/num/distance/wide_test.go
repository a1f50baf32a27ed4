package distance

import (
	"math"
	"testing"
)

func TestRoughDistancesKeepSixDigits(t *testing.T) {
	x := randomRows(7, 1030, 2*slabFeatures+8)
	for i, v := range x.Data {
		x.Data[i] = float64(float32(1e4 + v))
	}
	exact, _ := Measure(t.Context(), x, Metric{})
	items := make([]int32, blockItems+9)
	for i := range items {
		items[i] = int32(3 * i)
	}
	if rough, _ := SinglePrecision(t.Context(), exact); rough == Source(exact) {
		t.Error("single-precision values are compared in double")
	} else {
		assertNear(t, rough, exact, items, 1e-6)
	}
	for _, v := range []float64{0.1, 0x1p70, 0x1p-70} {
		x.Data[0] = v
		if rough, _ := SinglePrecision(t.Context(), exact); rough != Source(exact) {
			t.Errorf("%v is compared in single precision", v)
		}
	}
}

func TestWideRowsAreFoldedInSlabs(t *testing.T) {
	x := randomRows(8, 11, 5*slabFeatures+3)
	for name, join := range map[string]func(sum, gap float64) float64{
		"cityblock": func(sum, gap float64) float64 { return sum + gap }, "chebyshev": math.Max,
	} {
		d := condensed(t, x, Metric{Name: name})
		for i := 1; i < x.Rows; i++ {
			want := 0.0
			for f, v := range x.Row(i) {
				want = join(want, math.Abs(v-x.Row(i - 1)[f]))
			}
			if got := d.At(i-1, i); !near(got, want) {
				t.Errorf("%s of rows %d and %d is %v, want %v", name, i-1, i, got, want)
			}
		}
	}
}
