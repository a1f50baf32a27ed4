package prepare

import (
	"context"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestASpilledIndexDrawsWhatOneInMemoryDoes(t *testing.T) {
	for seed := range uint64(12) {
		r := rand.New(rand.NewPCG(seed, 0))
		table, values := sheet{names: "x,y,w"}, []int{3, 40, 10_000}[seed%3]
		for range 3000 {
			row := []float64{float64(r.IntN(values)), float64(r.IntN(values)), float64(r.IntN(8)) / 4}
			if r.IntN(50) == 0 {
				row[0] = gap
			}
			table.numbers = append(table.numbers, row)
		}
		source, options := table.stored(double, 1+r.IntN(200)), Options{Columns: []string{"x", "y"}, Missing: Drop}
		source.Spill = func(_ context.Context, data []byte) (func(context.Context) ([]byte, error), error) {
			return func(context.Context) ([]byte, error) { return data, nil }, nil
		}
		if seed%2 == 1 {
			options.Weights = "w"
		}
		f, err := newFitter(t.Context(), source, options.Or(clusteringDefaults), false)
		if err != nil {
			t.Fatal(err)
		}
		whole, err := indexRows(t.Context(), source, f.binding, f.weights, 2)
		if err != nil {
			t.Fatal(err)
		}
		spilled, err := spillRows(t.Context(), source, f.binding, f.weights, 100+r.IntN(900))
		if err != nil {
			t.Fatal(err)
		}
		want, distinct, _ := whole.draw(t.Context(), 300, seed)
		got, counted, err := spilled.draw(t.Context(), 300, seed)
		if err != nil || len(got) == 0 || !slices.Equal(got, want) || counted != distinct || spilled.rowCounts != whole.rowCounts {
			t.Errorf("seed %d: drew %d of %d rows (%+v), not the %d of %d (%+v): %v", seed, len(got), counted, spilled.rowCounts, len(want), distinct, whole.rowCounts, err)
		}
	}
}
