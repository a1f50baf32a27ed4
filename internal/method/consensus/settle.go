package consensus

import (
	"slices"

	"github.com/concord/concord/internal/num/kernel"
	"github.com/concord/concord/internal/num/kmeans"
	"github.com/concord/concord/internal/num/matrix"
)

// electorate is an ensemble laid out for voting.
type electorate struct {
	*Ensemble
	offsets []int
	members Members
	points  matrix.Dense[float32] // may be empty
}

func newElectorate(e *Ensemble, points matrix.Dense[float32]) *electorate {
	return &electorate{e, e.Offsets(), e.Members(), points}
}

func (e *electorate) votes(labels []int32, k int) *Votes {
	return NewVotes(e.members, e.Weights, labels, k)
}

// settle gives each item that is Aside the cluster that its base clusters vote
// for. One that gets no vote joins its nearest labelled point or, without points,
// the heaviest cluster.
func (e *electorate) settle(labels []int32, k int) {
	for progress := true; progress && slices.Contains(labels, Aside); {
		progress = false
		ballot := e.votes(labels, k).Ballot()
		for i, label := range labels {
			if label == Aside {
				ballot.Count(e.Labels.Row(i), e.offsets)
				labels[i], _ = ballot.Winner()
				progress = progress || labels[i] != Aside
			}
		}
	}
	var placed, left []int32
	totals := make([]float64, k)
	for i, label := range labels {
		if label == Aside {
			left = append(left, int32(i))
		} else {
			placed = append(placed, int32(i))
			totals[label] += e.Weights[i]
		}
	}
	if e.points.Rows == 0 || len(left) == 0 {
		for _, i := range left {
			labels[i] = int32(slices.Index(totals, slices.Max(totals)))
		}
		return
	}
	nearest := make([]int32, len(left))
	kmeans.Assign(kernel.NewTiles(e.points.Select(left)), e.points.Select(placed), nearest, make([]float32, len(left)))
	for j, i := range left {
		labels[i] = labels[placed[nearest[j]]]
	}
}

// revote moves each item to the cluster that its base clusters vote for, unless
// that would leave a cluster empty.
func (e *electorate) revote(labels []int32, k int) {
	sizes := make([]int, k)
	for _, label := range labels {
		sizes[label]++
	}
	ballot := e.votes(labels, k).Ballot()
	for i, label := range labels {
		ballot.Count(e.Labels.Row(i), e.offsets)
		if winner, _ := ballot.Winner(); winner != Aside && sizes[label] > 1 {
			labels[i] = winner
			sizes[label]--
			sizes[winner]++
		}
	}
}

// confidences returns each item's share of the votes for its own cluster.
func (e *electorate) confidences(votes *Votes, labels []int32) []float32 {
	shares, ballot := make([]float32, len(labels)), votes.Ballot()
	for i, label := range labels {
		ballot.Count(e.Labels.Row(i), e.offsets)
		shares[i] = ballot.Share(label)
	}
	return shares
}
