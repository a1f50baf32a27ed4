package choose

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/concord/concord/internal/consensus"
	"github.com/concord/concord/internal/parallel"
	"github.com/concord/concord/internal/score"
)

// The methods that a survey offers. Auto tries the others.
const (
	Auto    = "auto"
	Average = "average"
	Valley  = "valley"
	Mixture = "mixture"
)

// Candidate is one method at one scale.
type Candidate struct {
	Method    string
	Low, High int // the fewest and the most clusters in its runs
	// Score is its mean ARI with all candidates, the better ones counting for more.
	Score float64

	view   *view
	labels []int32
	merit  float64
}

// Among many clusters, no run has several base clusters for each. Co-association then
// holds slices of a large cluster further apart than two small ones, and Mixture does not.
const (
	manyClusters = 30
	// It is for data that comes in groups: at least so many with valleys between them.
	manyValleys = 10
	// Merit shares that fault, so Mixture wins unless it trails by this much.
	mixtureAllowance = 0.3
)

// candidates builds k clusters by a method at every scale, and returns them best first.
// Valleys is the number of clusters that those alone would give.
func (s *survey) candidates(ctx context.Context, k, valleys int, method string) ([]Candidate, error) {
	var all []Candidate
	for _, v := range s.views {
		methods := []string{method}
		if method == Auto {
			methods = []string{Average, Valley}
			if v.Scale == fine && !flat(s.problem) && k >= manyClusters && valleys >= manyValleys {
				methods = append(methods, Mixture)
			}
		}
		for _, m := range methods {
			all = append(all, Candidate{Method: m, Low: slices.Min(v.ensemble.Clusters), High: slices.Max(v.ensemble.Clusters), view: v})
		}
	}
	err := parallel.For(ctx, len(all), func(i int) {
		all[i].labels = s.partition(all[i].view, k, all[i].Method)
		all[i].merit = s.merit(all[i], k)
	})
	if err != nil {
		return nil, err
	}
	rank(all, s.problem.Weights)
	i := slices.IndexFunc(all, func(c Candidate) bool { return c.Method == Mixture })
	if i > 0 && all[i].merit > all[0].merit-mixtureAllowance {
		all = slices.Concat(all[i:i+1], all[:i], all[i+1:])
	}
	return all, nil
}

// rank puts first the candidate most like the good ones. Merit alone would favour
// whichever had best fitted the chance gaps of the sample; here it weighs the votes,
// e times as much for each 0.3, and breaks near ties.
func rank(all []Candidate, weights []float64) {
	best := slices.MaxFunc(all, func(a, b Candidate) int { return cmp.Compare(a.merit, b.merit) }).merit
	votes, total := make([]float64, len(all)), 0.0
	for i, c := range all {
		votes[i] = math.Exp2((c.merit - best) / 0.3 * math.Log2E)
		total += votes[i]
	}
	for i := range all {
		all[i].Score += votes[i]/total + float64(0.02*(all[i].merit-best))
		for j := range i {
			ari := score.ARI(all[i].labels, all[j].labels, weights)
			all[i].Score += ari * votes[j] / total
			all[j].Score += ari * votes[i] / total
		}
	}
	slices.SortStableFunc(all, func(a, b Candidate) int { return cmp.Compare(b.Score, a.Score) })
}

func (s *survey) partition(v *view, k int, method string) (labels []int32) {
	p := s.problem
	p.Ensemble, p.K = v.ensemble, k
	switch t := v.Terrain; {
	case method == Average || k > len(t.Weights):
		labels = consensus.Cut(v.itemTree(), p.Weights, k, p.Floor(), nil)
	case method == Valley:
		labels = t.cut(p)
	default:
		tree := newMixture(p, t.Of, len(t.Weights)).link(t.borders(s.problem.Ensemble, v.itemTree()))
		labels = t.spread(consensus.Cut(tree, t.Weights, k, p.MinSize, nil))
	}
	p.Settle(labels)
	s.polish(v, labels, k, 4)
	return labels
}

// flat reports whether the points have so few dimensions that density is easy to measure.
func flat(p consensus.Problem) bool { return p.Points.Cols <= 4 }

func (s *survey) polish(v *view, labels []int32, k, rounds int) {
	// In a few dimensions even a coarse base cluster is a compact patch; in more, it mixes what is far apart.
	if flat(s.problem) {
		polish(s.polls()[:rungs-1], labels, k, rounds)
	} else {
		polish(s.polls()[min(v.Scale.Low, 2):][:3], labels, k, rounds)
	}
}

// merit is minus the mean log of the normalised cut on the finer rungs. That
// measure likes to halve long clusters, so a cut that ends at a clear valley, with
// only far weaker ones left, gains up to 0.5. In many dimensions the order of faint
// valleys is largely chance, so there such a cut must also lead by 0.4.
func (s *survey) merit(c Candidate, k int) (merit float64) {
	judges := s.polls()[2:]
	for _, judge := range judges {
		cut := 0.0
		for _, leak := range judge.leaks(c.labels, k) {
			cut += leak
		}
		merit -= math.Log(cut) / float64(len(judges))
	}
	if c.Method == Valley && k > 1 {
		last, next := max(1, c.view.Terrain.split(k)), max(1, c.view.Terrain.split(k+1))
		merit += float64(0.5 * min(max(math.Log(last/next), 0), 1))
		if !flat(s.problem) {
			merit -= 0.4
		}
	}
	return merit
}

// voters returns a candidate's runs and the coarser rungs, which see doubts that the
// finer ones cannot. A rung must keep most of every cluster to itself, and have no
// cluster so far below its own size that it would take that for outliers.
func (s *survey) voters(c Candidate, k int) []int {
	const mostLeak, leastBases = 1.0 / 3, 0.5
	shares, total := make([]float64, k), 0.0
	for item, weight := range s.problem.Weights {
		shares[c.labels[item]], total = shares[c.labels[item]]+weight, total+weight
	}
	at, smallest := c.view.Scale, slices.Min(shares)/total
	for ; at.Low > 0; at.Low-- {
		rung := s.polls()[at.Low-1]
		if smallest*float64(slices.Min(rung.Clusters)) < leastBases || slices.Max(rung.leaks(c.labels, k)) > mostLeak {
			break
		}
	}
	return runsAt(s.problem.Ensemble, at)
}
