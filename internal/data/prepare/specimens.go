package prepare

import (
	"context"

	"github.com/concord/concord/internal/num/matrix"
)

// Specimens is a weighted sample of the points, with their features as Binding.Original gives them.
type Specimens struct {
	matrix.Dense[float64]
	Weights []float64
	Keys    []uint64 // of their points
}

// Specimens returns as many as are quick to describe clusters by.
func (f *Fitted) Specimens(ctx context.Context) (*Specimens, error) {
	width := f.Recipe.expanded()
	s := f.drawn.within(512<<10, width, 256)
	specimens := &Specimens{matrix.New[float64](len(s.rows), width), s.weights, f.drawnKeys[:len(s.rows)]}
	return specimens, eachRow(ctx, f.binding, len(s.rows), func(t *transformer, i int) error {
		t.show(specimens.Row(i), s.rows[i])
		return nil
	})
}
