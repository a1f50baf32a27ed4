package prepare

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/concord/concord/internal/num/matrix"
)

// repeats returns a table of many copies, with weights of 0 to 2 and rows to drop.
func repeats(t *testing.T, shuffle uint64) *Table {
	numbers := generate(17_000, 2, func(r *rand.Rand, i, j int) float64 {
		switch {
		case j == 1:
			return float64(r.IntN(3))
		case i%100 == 0:
			return gap
		}
		return float64(r.IntN(1+r.IntN(20_000))) + 0.5
	})
	rand.New(rand.NewPCG(shuffle, 0)).Shuffle(len(numbers), func(i, j int) { numbers[i], numbers[j] = numbers[j], numbers[i] })
	table, err := Load(t.Context(), sheet{names: "x,w", numbers: numbers}.stored(double, 7000), Options{Weights: "w", Missing: Drop})
	if err != nil {
		t.Fatal(err)
	}
	return table
}

func TestDistinctMergesCopiesInAnOrderOfTheirOwn(t *testing.T) {
	var orders [2][]float64
	for shuffle := range orders {
		table, weights := repeats(t, uint64(shuffle)), map[float64]float64{}
		for row, x := range table.Data {
			weights[x] += table.Weights[row]
		}
		d, err := table.Distinct(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		for row, x := range table.Data {
			place := d.Of[row]
			if (place < 0) != (table.Weights[row] == 0) {
				t.Fatalf("row %d has place %d and weight %g", row, place, table.Weights[row])
			}
			if place >= 0 && (table.Data[d.Rows[place]] != x || int(d.Rows[place]) > row || d.Weights[place] != weights[x]) {
				t.Fatalf("row %d is stood for by row %d with weight %g, want %g", row, d.Rows[place], d.Weights[place], weights[x])
			}
		}
		rows, drawn, distinct, err := table.Sample(t.Context(), 2000, 1)
		if err != nil || len(rows) != 2000 || distinct != len(d.Rows) {
			t.Fatalf("drew %d rows of %d, and %d are distinct: %v", len(rows), distinct, len(d.Rows), err)
		}
		wantNear(t, "the sample's share of the weight", matrix.Sum(drawn)/matrix.Sum(table.Weights), 1, 0.05)
		orders[shuffle] = matrix.Pick(table.Data, append(d.Rows, rows...))
	}
	if !slices.Equal(orders[0], orders[1]) {
		t.Error("shuffling changed the order of the distinct rows, or the sample")
	}
}
