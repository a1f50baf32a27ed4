package online

import (
	"slices"

	"github.com/concord/concord/internal/method/choose"
	"github.com/concord/concord/internal/method/consensus"
	"github.com/concord/concord/internal/num/matrix"
)

const (
	// While the data is steady, k is chosen afresh at one refit in recheckEvery, and
	// changed once that has given another at maxDissent refits in a row.
	recheckEvery = 8
	maxDissent   = 8
	// A cluster is Vague if 1 − the mean confidence of its items is above vagueDoubt.
	vagueDoubt = 0.15
)

// Refit is an ensemble, with what the stream's last model made of the same rows.
type Refit struct {
	Lineage *Lineage
	Renewal Renewal
	// Comparison lacks New and K.
	Comparison Comparison
	PointOf    []int32           // each row's item in the ensemble, or -1
	Problem    consensus.Problem // whose K is 0 if it is to be chosen
	// Cut returns a consensus of the problem, and chooses K if that is 0.
	Cut func(consensus.Problem) (*choose.Verdict, error)
}

// Candidate is a consensus, matched to the model before it.
type Candidate struct {
	*choose.Verdict
	Succession
	doubts []float64 // by cluster: the mean share of its items' votes that go to others
}

// Settle returns the consensus for the next model.
func (r Refit) Settle() (c Candidate, err error) {
	if r.Problem.K > 0 {
		c, err = r.steady(r.Problem.K)
	} else {
		c, err = r.follow()
	}
	if err == nil {
		c.locate(r.Problem.Points, r.PointOf, c.Labels)
		c.record(r.Renewal, len(r.PointOf))
	}
	return c, err
}

// follow lets k follow the data, with hysteresis. It chooses k again when the data has changed, when the old k no
// longer gives the old clusters, and at every recheckEvery-th refit.
func (r Refit) follow() (Candidate, error) {
	l, k := r.Lineage, len(r.Lineage.Clusters)
	if r.Renewal.Changed || l.Unsettled {
		chosen, err := r.steady(0)
		if err != nil || r.Renewal.Resized || len(chosen.Clusters) == k || chosen.beats(k) {
			return chosen, err
		}
		if kept, err := r.steady(k); err != nil || kept.intact() {
			return kept, err
		}
		return chosen, nil
	}
	kept, err := r.steady(k)
	if err != nil || kept.intact() && l.Dissent == 0 && (l.Age+1)%recheckEvery != 0 {
		return kept, err
	}
	chosen, err := r.cut(0)
	if err != nil || !kept.intact() {
		return chosen, err
	}
	if chosen.beats(k) {
		kept.Dissent = l.Dissent + 1
	}
	if kept.Dissent < maxDissent {
		return kept, nil
	}
	return chosen, nil
}

// beats reports whether a chosen number of clusters scores well above k. The margins are
// log-likelihood ratios, so a split needs three times the evidence that a batch job asks
// for, and is undone below two thirds of it.
func (c Candidate) beats(k int) bool {
	const toSplit, toMerge = 1.1, 0.4
	margin := toMerge
	if len(c.Clusters) > k {
		margin = toSplit
	}
	return len(c.Clusters) != k && c.Behind(k) >= margin
}

// steady returns what cut does, unless that would exchange the old clusters for as many others that are not clearly
// better. It then keeps the old ones, so that refits do not alternate between two equally good cuts.
func (r Refit) steady(k int) (Candidate, error) {
	const slack = 0.01
	tolerance := 3.0 // among many small clusters, chance alone can halve the doubts
	if r.Renewal.Changed {
		tolerance = 1.5
	}
	cut, err := r.cut(k)
	if err != nil || cut.intact() && !cut.reshaped || r.Renewal.Resized || len(cut.Clusters) != len(r.Lineage.Clusters) {
		return cut, err
	}
	labels := slices.Repeat([]int32{consensus.Aside}, r.Problem.Items())
	for row, point := range r.PointOf {
		if point >= 0 && !r.Comparison.Novel[row] {
			labels[point] = r.Comparison.Old[row]
		}
	}
	if slices.Max(labels) == consensus.Aside {
		return cut, nil
	}
	r.Problem.K = len(cut.Clusters)
	if cut.Runs != nil {
		r.Problem.Ensemble = r.Problem.Select(cut.Runs)
	}
	held := r.match(&choose.Verdict{Result: r.Problem.Adopt(labels), Runs: cut.Runs})
	if held.intact() && !held.dwindles(r.Lineage) && matrix.Sum(held.doubts) <= tolerance*matrix.Sum(cut.doubts)+slack {
		return held, nil
	}
	return cut, nil
}

// dwindles reports whether a cluster has lost half of its share since the parent, and is now very small.
func (c Candidate) dwindles(parent *Lineage) bool {
	const small = 0.15 // of the mean cluster
	for i, cluster := range c.Clusters {
		share, before := float64(cluster.Rows)/float64(c.Rows), float64(parent.Clusters[i].Rows)/float64(max(1, parent.Rows))
		if share <= before/2 && share < small/float64(len(c.Clusters)) {
			return true
		}
	}
	return false
}

func (r Refit) cut(k int) (Candidate, error) {
	r.Problem.K = min(k, r.Problem.Items())
	result, err := r.Cut(r.Problem)
	if err != nil {
		return Candidate{}, err
	}
	return r.match(result), nil
}

func (r Refit) match(result *choose.Verdict) Candidate {
	comparison, doubts := r.Comparison, make([]float64, result.Votes.K)
	comparison.New, comparison.K = make([]int32, len(r.PointOf)), result.Votes.K
	for row, point := range r.PointOf {
		comparison.New[row] = -1
		if point >= 0 {
			comparison.New[row] = result.Labels[point]
			doubts[result.Labels[point]] += 1 - float64(result.Confidences[point])
		}
	}
	c := Candidate{result, r.Lineage.Succeed(comparison), doubts}
	for i := range doubts {
		doubts[i] /= float64(max(1, c.Clusters[i].Rows))
		c.Clusters[i].Vague = doubts[i] > vagueDoubt
	}
	return c
}

// locate sets the clusters' centers, from each row's point and each point's cluster.
func (l *Lineage) locate(points matrix.Dense[float32], pointOf, clusterOf []int32) {
	const maxCells = 1 << 13
	if len(l.Clusters)*points.Cols > maxCells {
		return
	}
	sums := matrix.New[float64](len(l.Clusters), points.Cols)
	for _, point := range pointOf {
		if point >= 0 {
			sum := sums.Row(int(clusterOf[point]))
			for j, x := range points.Row(int(point)) {
				sum[j] += float64(x)
			}
		}
	}
	for c := range l.Clusters {
		for _, sum := range sums.Row(c) {
			l.Clusters[c].Center = append(l.Clusters[c].Center, float32(sum/float64(max(1, l.Clusters[c].Rows))))
		}
	}
}
