package matrix

import (
	"slices"
	"testing"
)

func TestNonZerosDoNotDependOnTheStorage(t *testing.T) {
	dense := Dense[float64]{Rows: 1, Cols: 4, Data: []float64{0, 2, 0, -3}}.Stream()
	sparse := Stream[float64]{Rows: 1, Cols: 4, Sparse: func(int) SparseRow { return SparseRow{[]uint32{1, 2, 3}, []float32{2, 0, -3}} }}
	for _, s := range []Stream[float64]{dense, sparse} {
		if columns, values := NonZeros(s)(0); !slices.Equal(columns, []int32{1, 3}) || !slices.Equal(values, []float64{2, -3}) {
			t.Errorf("got %v in columns %v", values, columns)
		}
	}
}
