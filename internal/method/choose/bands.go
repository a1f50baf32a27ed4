package choose

import (
	"github.com/concord/concord/internal/method/consensus"
)

// band is a fifth of the runs, with similar numbers of clusters, laid out for voting.
type band struct {
	*consensus.Ensemble
	offsets []int
	members consensus.Members
}

func newBands(e *consensus.Ensemble) []band {
	all := make([]band, bands)
	for i := range all {
		runs := e.Select(runsAt(e, Scale{i, i + 1}))
		all[i] = band{runs, runs.Offsets(), runs.Members()}
	}
	return all
}

// smooth straightens the borders of k clusters. An item on a border moves to the cluster with the highest product,
// over the bands, of (its share of the votes + a pseudocount). Coarse bands place a border well, and fine ones prevent
// a move across a gap. No cluster loses more than half its items.
func smooth(all []band, labels []int32, k int) {
	const pseudocount = 1e-3
	spare := make([]int, k)
	for _, label := range labels {
		spare[label]++
	}
	for cluster := range spare {
		spare[cluster] /= 2
	}
	ballots, finest := make([]*consensus.Ballot, len(all)), len(all)-1
	for range smoothingRounds {
		var border []int32
		for i, p := range all {
			votes := consensus.NewVotes(p.members, p.Weights, labels, k)
			ballots[i] = votes.Ballot()
			if i == finest {
				border = p.border(votes)
			}
		}
		moved := false
		for _, item := range border {
			for i, p := range all {
				ballots[i].Count(p.Labels.Row(int(item)), p.offsets)
			}
			own, most := labels[item], float32(0)
			best := own
			for _, cluster := range ballots[finest].Named() {
				product := float32(1)
				for _, ballot := range ballots {
					product *= ballot.Share(cluster) + pseudocount
				}
				if product > most {
					best, most = cluster, product
				}
			}
			if best != own && spare[own] > 0 {
				labels[item], moved = best, true
				spare[own]--
				spare[best]++
			}
		}
		if !moved {
			return
		}
	}
}

// border returns the members of the base clusters that span several clusters.
func (p band) border(votes *consensus.Votes) (items []int32) {
	on := make([]bool, p.Items())
	for base := range p.members.Len() {
		if votes.Starts[base+1]-votes.Starts[base] > 1 {
			for _, item := range p.members.Of(base) {
				on[item] = true
			}
		}
	}
	for item := range on {
		if on[item] {
			items = append(items, int32(item))
		}
	}
	return items
}

// escapes returns each cluster's escape probability: the chance that a random step from one of its items to a base
// cluster, and on to a member of that, leaves the cluster. Their sum is the normalised cut (Meilă and Shi 2001). Each
// has 0.1/size added, which decides among cuts that nothing crosses.
func (p band) escapes(labels []int32, k int) []float64 {
	votes := consensus.NewVotes(p.members, p.Weights, labels, k)
	leaving, weights, sizes := make([]float64, k), make([]float64, k), make([]float64, k)
	for base := range p.members.Len() {
		lo, hi := votes.Starts[base], votes.Starts[base+1]
		if hi-lo < 2 {
			continue
		}
		whole := 0.0
		for _, item := range p.members.Of(base) {
			whole += p.Weights[item]
		}
		for entry := lo; entry < hi; entry++ {
			share := float64(votes.Shares[entry])
			leaving[votes.Clusters[entry]] += float64(whole * share * (1 - share))
		}
	}
	for item, label := range labels {
		weights[label] += p.Weights[item]
		sizes[label]++
	}
	for cluster := range k {
		leaving[cluster] = leaving[cluster]/weights[cluster]/float64(p.Runs()) + 0.1/sizes[cluster]
	}
	return leaving
}
