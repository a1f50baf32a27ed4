package choose

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sync"

	"github.com/concord/concord/internal/core/parallel"
	"github.com/concord/concord/internal/method/consensus"
	"github.com/concord/concord/internal/num/score"
)

// Candidate is the clusters that one method makes of the runs of one scale.
type Candidate struct {
	Method    string
	Low, High int // the fewest and the most clusters in its runs
	// Score is its mean ARI with all candidates, the better ones counting for more.
	Score float64

	scale   *scaleRuns
	labels  []int32
	quality float64
}

// candidateSet makes and compares the candidates that an ensemble's trees give.
type candidateSet struct {
	problem consensus.Problem
	scales  []*scaleRuns
	bands   func() []band
}

// scaleRuns is a scale's trees with its runs.
type scaleRuns struct {
	ScaleTree
	ensemble *consensus.Ensemble
}

func newCandidateSet(p consensus.Problem, trees ...ScaleTree) *candidateSet {
	f := &candidateSet{problem: p, bands: sync.OnceValue(func() []band { return newBands(p.Ensemble) })}
	for _, t := range trees {
		f.scales = append(f.scales, &scaleRuns{t, p.Select(runsAt(p.Ensemble, t.Scale))})
	}
	return f
}

// candidates builds k clusters by a method at every scale, and returns them best first.
// Valleys is the number of clusters that the valleys alone would give.
func (f *candidateSet) candidates(ctx context.Context, k, valleys int, method string) ([]Candidate, error) {
	var all []Candidate
	for _, s := range f.scales {
		methods := []string{method}
		if method == Auto || method == Communities {
			methods = []string{Average, Valley}
			if s.Scale == fine && !lowDimensional(f.problem) && k >= manyClusters && valleys >= manyValleys {
				methods = append(methods, Mixture)
			}
		}
		for _, m := range methods {
			all = append(all, Candidate{Method: m, Low: slices.Min(s.ensemble.Clusters), High: slices.Max(s.ensemble.Clusters), scale: s})
		}
	}
	err := parallel.For(ctx, len(all), func(i int) {
		all[i].labels = f.partition(all[i].scale, k, all[i].Method)
		all[i].quality = f.quality(all[i], k)
	})
	if err != nil {
		return nil, err
	}
	rankCandidates(all, f.problem.Weights)
	i := slices.IndexFunc(all, func(c Candidate) bool { return c.Method == Mixture })
	if i > 0 && all[i].quality > all[0].quality-mixtureAllowance {
		all = slices.Concat(all[i:i+1], all[:i], all[i+1:])
	}
	return all, nil
}

// rankCandidates sorts by Score, a candidate's mean ARI with all candidates, weighted by the softmax of quality /
// qualityScale. Ranking by quality alone would favour whichever had best fitted the chance gaps of the sample.
func rankCandidates(all []Candidate, weights []float64) {
	best := slices.MaxFunc(all, func(a, b Candidate) int { return cmp.Compare(a.quality, b.quality) }).quality
	votes, total := make([]float64, len(all)), 0.0
	for i, c := range all {
		votes[i] = math.Exp2((c.quality - best) / qualityScale * math.Log2E)
		total += votes[i]
	}
	for i := range all {
		for j := range all {
			all[i].Score += score.ARI(all[i].labels, all[j].labels, weights) * votes[j] / total
		}
	}
	slices.SortStableFunc(all, func(a, b Candidate) int { return cmp.Compare(b.Score, a.Score) })
}

// completed makes a candidate again if its tree started from fewer groups than it may.
func (f *candidateSet) completed(ctx context.Context, c Candidate, k, leaves int) (Candidate, error) {
	if c.scale.Exact || c.scale.Leaves >= leaves {
		return c, nil
	}
	tree, err := newScaleTree(ctx, f.problem, leaves, c.scale.Scale, c.Method)
	if err != nil {
		return c, err
	}
	c.scale = &scaleRuns{tree, c.scale.ensemble}
	c.labels = f.partition(c.scale, k, c.Method)
	return c, nil
}

func (f *candidateSet) partition(s *scaleRuns, k int, method string) (labels []int32) {
	p := f.problem
	p.Ensemble, p.K = s.ensemble, k
	switch t := s.Valleys; {
	case method == Average || k > len(t.Weights):
		labels = consensus.Cut(s.itemTree(), p.Weights, k, p.Floor(), nil)
	case method == Valley:
		labels = t.cut(p)
	default:
		tree := newMixture(p, t.Of, len(t.Weights)).link(t.regionGraph(f.problem.Ensemble, s.itemTree()))
		labels = t.spread(consensus.Cut(tree, t.Weights, k, p.MinSize, nil))
	}
	p.Settle(labels)
	// In a few dimensions even a coarse base cluster is a compact patch; in more, it mixes what is far apart.
	if lowDimensional(p) {
		smooth(f.bands()[:bands-1], labels, k)
	} else {
		smooth(f.bands()[min(s.Scale.Low, 2):][:3], labels, k)
	}
	return labels
}

// lowDimensional reports whether the points vary in so few dimensions that density is easy to measure.
func lowDimensional(p consensus.Problem) bool {
	varying := 0
	for j := 0; j < p.Points.Cols && varying <= fewDimensions; j++ {
		for i := range p.Points.Rows {
			if p.Points.Row(i)[j] != p.Points.Row(0)[j] {
				varying++
				break
			}
		}
	}
	return varying <= fewDimensions
}

// quality is minus the mean log of the normalised cut on the three finer bands. A Valley candidate gains
// valleyBonus · log(the evidence of its last split / that of the next), taken between 0 and 1.
func (f *candidateSet) quality(c Candidate, k int) (quality float64) {
	finer := f.bands()[2:]
	for _, band := range finer {
		cut := 0.0
		for _, escape := range band.escapes(c.labels, k) {
			cut += escape
		}
		quality -= math.Log(cut) / float64(len(finer))
	}
	if c.Method == Valley && k > 1 {
		last, next := max(1, c.scale.Valleys.split(k)), max(1, c.scale.Valleys.split(k+1))
		quality += float64(valleyBonus * min(max(math.Log(last/next), 0), 1))
		if !lowDimensional(f.problem) {
			quality -= valleyPenalty
		}
	}
	return quality
}

// voters returns a candidate's runs and those of the coarser bands, which show doubt that finer ones cannot. A band is
// added while no cluster's escape probability in it is over maxEscape, and no cluster is smaller than minBaseShare
// of a base cluster.
func (f *candidateSet) voters(c Candidate, k int) []int {
	shares, total := make([]float64, k), 0.0
	for item, weight := range f.problem.Weights {
		shares[c.labels[item]] += weight
		total += weight
	}
	at, smallest := c.scale.Scale, slices.Min(shares)/total
	for ; at.Low > 0; at.Low-- {
		band := f.bands()[at.Low-1]
		if smallest*float64(slices.Min(band.Clusters)) < minBaseShare || slices.Max(band.escapes(c.labels, k)) > maxEscape {
			break
		}
	}
	return runsAt(f.problem.Ensemble, at)
}
