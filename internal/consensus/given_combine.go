package consensus

import (
	"context"
	"slices"

	"github.com/concord/concord/internal/matrix"
	"github.com/concord/concord/internal/parallel"
)

// Candidate is a method, and the average NMI that it reached.
type Candidate struct {
	Method string
	ANMI   float64
}

// Combined is the consensus of given clusterings, by row of Given.
type Combined struct {
	Method      string
	Labels      []int32
	Confidences []float32
	Sample      []int32 // the rows that the methods saw
	Candidates  []Candidate
}

// AutoMethods returns the methods worth trying on so many distinct rows. Complete
// and Ward linkage cost the square of that, and seldom win on large inputs.
func AutoMethods(rows int) []Method {
	const mostForMatrix = 4000
	return slices.DeleteFunc(Methods(), func(m Method) bool {
		return rows > mostForMatrix && m.Linkage != nil && NeedsMatrix(m.Linkage, false)
	})
}

// Combine runs each method on at most limit rows, keeps the result with the highest
// average NMI, the first among equals, and lets the other rows join it by vote. It
// takes the options from p, whose K is at most the rows and the limit.
func (g *Given) Combine(ctx context.Context, p Problem, methods []Method, limit int) (*Combined, error) {
	rows, weights := g.sample(limit, p.Seed)
	p.Ensemble = g.rows(rows)
	p.Weights = weights
	if p.MinSize == 0 && g.TypicalK() <= 2*p.K {
		p.MinSize = 1 // clusterings this coarse mean their small clusters
	}
	results := make([]*Result, len(methods))
	c := &Combined{Sample: rows, Candidates: make([]Candidate, len(methods))}
	turn := make(chan struct{}, 1) // one matrix at a time
	err := parallel.Try(ctx, len(methods), func(m int) (err error) {
		if linkage := methods[m].Linkage; linkage != nil && NeedsMatrix(linkage, p.dividesByPair()) {
			turn <- struct{}{}
			defer func() { <-turn }()
		}
		if results[m], err = Combine(ctx, p, methods[m], limit, p.Ensemble); err != nil {
			return err
		}
		agreement, err := p.Agree(ctx, results[m].Labels)
		c.Candidates[m] = Candidate{methods[m].Name, agreement.ANMI}
		return err
	})
	if err != nil {
		return nil, err
	}
	best := 0
	for m, candidate := range c.Candidates {
		if candidate.ANMI > c.Candidates[best].ANMI+1e-12 {
			best = m
		}
	}
	c.Method = methods[best].Name
	return c, g.extend(ctx, c, results[best])
}

// extend carries the sample's result to every row.
func (g *Given) extend(ctx context.Context, c *Combined, result *Result) error {
	c.Labels, c.Confidences = slices.Repeat([]int32{Aside}, g.Items()), make([]float32, g.Items())
	for i, row := range c.Sample {
		c.Labels[row], c.Confidences[row] = result.Labels[i], result.Confidences[i]
	}
	offsets := g.Offsets()
	err := parallel.Spans(ctx, g.Items(), 4096, func(lo, hi int) {
		ballot := result.Votes.Ballot()
		for i := lo; i < hi; i++ {
			if c.Labels[i] != Aside {
				continue
			}
			ballot.Count(g.Labels.Row(i), offsets)
			if c.Labels[i], _ = ballot.Winner(); c.Labels[i] != Aside {
				c.Confidences[i] = ballot.Share(c.Labels[i])
			}
		}
	})
	if err == nil && slices.Contains(c.Labels, Aside) { // their base clusters missed the sample
		newElectorate(g.Ensemble, matrix.Dense[float32]{}).settle(c.Labels, result.Votes.K)
	}
	return err
}
