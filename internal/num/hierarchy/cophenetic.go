package hierarchy

import (
	"context"
	"math"

	"github.com/concord/concord/internal/core/parallel"
	"github.com/concord/concord/internal/num/distance"
)

// Cophenetic gives the heights at which leaves first share a cluster. Each goroutine needs its own.
type Cophenetic struct {
	tree    Tree
	places  []int32   // of each leaf in the order
	joins   []int     // the merge between places p and p+1
	byPlace []float64 // scratch
}

// NewCophenetic prepares to read the cophenetic distances of t.
func NewCophenetic(t Tree) *Cophenetic {
	starts := t.Starts()
	c := &Cophenetic{t, starts[:t.Leaves()], make([]int, len(t)), make([]float64, t.Leaves())}
	for i, merge := range t {
		c.joins[starts[merge.Right]-1] = i
	}
	return c
}

// Row sets dst to the distances from leaf to leaves first, first+1, …
func (c *Cophenetic) Row(dst []float64, leaf, first int) {
	// Two places meet in the latest of the merges between them.
	own, byPlace := int(c.places[leaf]), c.byPlace
	byPlace[own] = 0
	for p, latest, height := own, -1, 0.0; p < len(c.joins); p++ {
		if c.joins[p] > latest {
			latest, height = c.joins[p], c.tree[c.joins[p]].Height
		}
		byPlace[p+1] = height
	}
	for p, latest, height := own-1, -1, 0.0; p >= 0; p-- {
		if c.joins[p] > latest {
			latest, height = c.joins[p], c.tree[c.joins[p]].Height
		}
		byPlace[p] = height
	}
	for j, place := range c.places[first : first+len(dst)] {
		dst[j] = byPlace[place]
	}
}

// Condense writes the given rows of the condensed matrix of distances into dst.
func (c *Cophenetic) Condense(dst []float64, rows distance.Span) {
	for i := rows.Lo; i < rows.Hi; i++ {
		later := len(c.places) - i - 1
		c.Row(dst[:later], i, i+1)
		dst = dst[later:]
	}
}

// Square writes the given rows of the square matrix of distances into dst.
func (c *Cophenetic) Square(dst []float64, rows distance.Span) {
	for i, n := rows.Lo, len(c.places); i < rows.Hi; i++ {
		c.Row(dst[(i-rows.Lo)*n:][:n], i, 0)
	}
}

// CopheneticCorrelation returns Pearson's correlation, over all pairs, between the
// tree's distances and the source's. It is NaN if either kind is constant.
func (t Tree) CopheneticCorrelation(ctx context.Context, source distance.Source) (float64, error) {
	n := t.Leaves()
	parts := make([]moments, (n+distance.TileRows-1)/distance.TileRows)
	err := parallel.With(ctx, len(parts), func() func(int) error {
		scanner, cophenetic := distance.NewScanner(source), NewCophenetic(t)
		given, implied := make([]float64, distance.TileRows*n), make([]float64, distance.TileRows*n)
		return func(part int) error {
			rows := distance.Span{Lo: part * distance.TileRows, Hi: min(n, (part+1)*distance.TileRows)}
			scanner.Condense(given, rows)
			cophenetic.Condense(implied, rows)
			parts[part] = momentsOf(given[:distance.Start(n, rows.Hi)-distance.Start(n, rows.Lo)], implied)
			return nil
		}
	})
	var all moments
	for _, part := range parts {
		all.add(part)
	}
	return max(-1, min(1, all.xy/(math.Sqrt(all.xx)*math.Sqrt(all.yy)))), err
}

// moments are the means of pairs (x, y), and the sums of products about those means.
type moments struct{ count, x, y, xx, yy, xy float64 }

func momentsOf(xs, ys []float64) moments {
	if len(xs) == 0 {
		return moments{}
	}
	var sumX, sumY, xx, yy, xy float64
	for i, x := range xs {
		sumX += x - xs[0] // exact for constant values
		sumY += ys[i] - ys[0]
	}
	count := float64(len(xs))
	meanX, meanY := xs[0]+sumX/count, ys[0]+sumY/count
	for i, x := range xs {
		dx, dy := x-meanX, ys[i]-meanY
		xx, yy, xy = xx+dx*dx, yy+dy*dy, xy+dx*dy
	}
	return moments{count, meanX, meanY, xx, yy, xy}
}

// add pools two sets of pairs (Chan, Golub and LeVeque 1979).
func (m *moments) add(other moments) {
	if other.count == 0 {
		return
	}
	dx, dy, share := other.x-m.x, other.y-m.y, other.count/(m.count+other.count)
	m.xx += other.xx + m.count*share*dx*dx
	m.yy += other.yy + m.count*share*dy*dy
	m.xy += other.xy + m.count*share*dx*dy
	m.count, m.x, m.y = m.count+other.count, m.x+share*dx, m.y+share*dy
}
