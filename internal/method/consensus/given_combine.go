package consensus

import (
	"context"
	"slices"
	"sync"

	"github.com/concord/concord/internal/core/parallel"
	"github.com/concord/concord/internal/num/matrix"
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

// Auto finds the method with the highest average NMI, the first among equals, and
// returns its result. On a large input the methods compete on a smaller sample.
func (g *Given) Auto(ctx context.Context, p Problem, limit int) (*Combined, error) {
	const allTried, trialRows = 5000, 3000
	methods, trial := Methods(), min(limit, g.Items())
	if trial > allTried {
		trial = min(trial, max(trialRows, 10*g.TypicalK(), 20*p.K))
		// Spectral wins ties, as the quickest. Complete and Ward hold every pair, and seldom win.
		methods = slices.DeleteFunc(methods, func(m Method) bool { return m.Coarse && m.Linkage != nil })
		at := slices.IndexFunc(methods, func(m Method) bool { return m.Name == "spectral" })
		methods[0], methods[at] = methods[at], methods[0]
	}
	tried, rows := g.problem(p, trial)
	results, candidates := make([]*Result, len(methods)), make([]Candidate, len(methods))
	var oneMatrix sync.Mutex
	err := parallel.Try(ctx, len(methods), func(m int) (err error) {
		if linkage := methods[m].Linkage; linkage != nil && NeedsMatrix(linkage, tried.dividesByPair()) {
			oneMatrix.Lock()
			defer oneMatrix.Unlock()
		}
		if results[m], err = Combine(ctx, tried, methods[m], trial, tried.Ensemble); err != nil {
			return err
		}
		agreement, err := tried.Agree(ctx, results[m].Labels)
		candidates[m] = Candidate{methods[m].Name, agreement.ANMI}
		return err
	})
	if err != nil {
		return nil, err
	}
	best := 0
	for m, candidate := range candidates {
		if candidate.ANMI > candidates[best].ANMI+1e-12 {
			best = m
		}
	}
	c := &Combined{Method: methods[best].Name, Sample: rows}
	if trial == min(limit, g.Items()) {
		err = g.extend(ctx, c, results[best])
	} else {
		c, err = g.Combine(ctx, p, methods[best], limit)
	}
	if err != nil {
		return nil, err
	}
	c.Candidates = candidates
	return c, nil
}

// Combine runs a method on at most limit rows, and lets the others join by vote.
// It takes the options from p, whose K is at most the rows and the limit.
func (g *Given) Combine(ctx context.Context, p Problem, method Method, limit int) (*Combined, error) {
	p, rows := g.problem(p, limit)
	result, err := Combine(ctx, p, method, limit, p.Ensemble)
	if err != nil {
		return nil, err
	}
	c := &Combined{Method: method.Name, Sample: rows}
	return c, g.extend(ctx, c, result)
}

// problem gives p a sample of the rows as its ensemble.
func (g *Given) problem(p Problem, limit int) (Problem, []int32) {
	rows, weights := g.sample(limit, p.Seed)
	p.Ensemble = g.rows(rows)
	p.Weights = weights
	if p.MinSize == 0 && g.TypicalK() <= 2*p.K {
		p.MinSize = 1 // in clusterings this coarse, small clusters are intended
	}
	return p, rows
}

// extend carries the sample's result to every row.
func (g *Given) extend(ctx context.Context, c *Combined, result *Result) error {
	c.Labels, c.Confidences = slices.Repeat([]int32{Aside}, g.Items()), make([]float32, g.Items())
	for i, row := range c.Sample {
		c.Labels[row], c.Confidences[row] = result.Labels[i], result.Confidences[i]
	}
	newVoter := result.Votes.voter(g.Offsets())
	err := parallel.Spans(ctx, g.Items(), 4096, func(lo, hi int) {
		vote := newVoter()
		for i := lo; i < hi; i++ {
			if c.Labels[i] == Aside {
				c.Labels[i], c.Confidences[i] = vote(g.Labels.Row(i))
			}
		}
	})
	if err == nil && slices.Contains(c.Labels, Aside) { // their base clusters missed the sample
		newElectorate(g.Ensemble, matrix.Dense[float32]{}).settle(c.Labels, result.Votes.K)
	}
	return err
}
