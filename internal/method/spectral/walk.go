package spectral

import (
	"context"

	"github.com/concord/concord/internal/core/parallel"
	"github.com/concord/concord/internal/num/kernel"
	"github.com/concord/concord/internal/num/numbering"
)

// Graph joins items to the sets that hold them.
type Graph struct {
	Members numbering.Members // the items of each set
	Sets    numbering.Members // the sets of each item
	Weights []float64         // of the items; positive
}

// walk is the random walk from an item to one of its d sets, and on to a member
// of that, by weight w. Its matrix is S = R B M⁻¹ Bᵀ, where B is the incidence,
// M the weights of the sets and R = diag(w/d). S is self-adjoint under the
// product xᵀR⁻¹y, and its eigenvalues lie in [0, 1].
type walk struct {
	Graph
	itemScales, setScales []float32 // R and M⁻¹
	atSets                []kernel.Strip
}

func newWalk(g Graph) *walk {
	w := &walk{Graph: g, atSets: make([]kernel.Strip, g.Members.Len())}
	mean := 0.0 // weights are taken relative to it, to stay within float32
	for _, weight := range g.Weights {
		mean += weight / float64(len(g.Weights))
	}
	for i, weight := range g.Weights {
		w.itemScales = append(w.itemScales, float32(weight/mean/float64(max(1, len(g.Sets.Of(i))))))
	}
	for set := range w.atSets {
		mass := 0.0
		for _, i := range g.Members.Of(set) {
			mass += g.Weights[i]
		}
		w.setScales = append(w.setScales, float32(mean/mass))
	}
	return w
}

// step sets y to a·Sx + b·x + c·y.
func (w *walk) step(ctx context.Context, y, x []kernel.Strip, a, b, c float32) error {
	const linksPerSpan = 1 << 16
	spans := 1 + len(w.Members.Items)/linksPerSpan
	err := parallel.Spans(ctx, len(w.atSets), 1+len(w.atSets)/spans, func(lo, hi int) {
		for set := lo; set < hi; set++ {
			kernel.SumRows(&w.atSets[set], x, w.Members.Of(set), w.setScales[set])
		}
	})
	if err != nil {
		return err
	}
	return parallel.Spans(ctx, len(x), 1+len(x)/spans, func(lo, hi int) {
		sum := new(kernel.Strip)
		for i := lo; i < hi; i++ {
			kernel.SumRows(sum, w.atSets, w.Sets.Of(i), a*w.itemScales[i])
			from, to := &x[i], &y[i]
			for j := range to {
				to[j] = sum[j] + float32(b*from[j]) + float32(c*to[j])
			}
		}
	})
}
