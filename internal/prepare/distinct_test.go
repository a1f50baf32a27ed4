package prepare

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/concord/concord/internal/random"
)

func TestDistinctMergesCopiesInTheOrderOfTheirKeys(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	table, weights := &Table{}, map[uint64]float64{}
	for range 30_000 {
		key, weight := random.Mix(uint64(r.IntN(1+r.IntN(20_000)))), float64(r.IntN(3))
		table.keys, table.Weights = append(table.keys, key), append(table.Weights, weight)
		weights[key] += weight
	}
	d, err := table.Distinct(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	for row, key := range table.keys {
		place := d.Of[row]
		if (place < 0) != (weights[key] == 0) {
			t.Fatalf("row %d has place %d and weight %g", row, place, weights[key])
		}
		if place >= 0 && (table.keys[d.Rows[place]] != key || int(d.Rows[place]) > row || d.Weights[place] != weights[key]) {
			t.Fatalf("row %d is stood for by row %d with weight %g, want %g", row, d.Rows[place], d.Weights[place], weights[key])
		}
	}
	if !slices.IsSortedFunc(d.Rows, func(a, b int32) int { return int(table.keys[a]>>1) - int(table.keys[b]>>1) }) {
		t.Error("the rows are not in the order of their keys")
	}
}
