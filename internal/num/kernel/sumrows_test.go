package kernel

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestSumRows(t *testing.T) {
	onEveryKernel(t, func(t *testing.T) {
		r := rand.New(rand.NewPCG(6, 6))
		values, table := randomMatrix(r, 20, StripWidth, false), make([]Strip, 20)
		for i := range table {
			table[i] = Strip(values.Row(i))
		}
		for rows := []int32{}; len(rows) < 23; rows = append(rows, int32(r.IntN(len(table)))) {
			got, reference := table[0], table[1]
			SumRows(&got, table, rows, 0.3)
			sumRowsGo(&reference, table, rows, 0.3)
			for j := range got {
				plain := 0.0
				for _, row := range rows {
					plain += 0.3 * float64(table[row][j])
				}
				if got[j] != reference[j] || math.Abs(float64(got[j])-plain) > 1e-4 {
					t.Fatalf("%d rows: got %v, want %v, or nearly %v", len(rows), got[j], reference[j], plain)
				}
			}
		}
	})
}
