package consensus

import (
	"github.com/concord/concord/internal/num/kernel"
	"github.com/concord/concord/internal/num/matrix"
)

// VoteTable holds each base cluster's vote for each of k clusters, zeros included.
// It is several times as quick to count as Votes, unless most of them are zeros.
type VoteTable struct {
	offsets []int
	strips  matrix.Dense[kernel.Strip] // by strip of clusters, then base cluster
}

// NewVoteTable returns zeros for the base clusters that some Offsets number.
func NewVoteTable(offsets []int, k int) *VoteTable {
	return &VoteTable{offsets, matrix.New[kernel.Strip]((k+kernel.StripWidth-1)/kernel.StripWidth, offsets[len(offsets)-1])}
}

// Add adds to the vote of a base cluster for a cluster.
func (t *VoteTable) Add(base int, cluster int32, vote float32) {
	t.strips.Row(int(cluster) / kernel.StripWidth)[base][cluster%kernel.StripWidth] += vote
}

// Counter returns a function, for one goroutine, that sets dst to the mean vote
// of an item's base clusters for each cluster, and returns the first with most.
func (t *VoteTable) Counter() func(dst []float32, labels []uint16) (winner int32) {
	bases, sums := make([]int32, len(t.offsets)), new(kernel.Strip)
	return func(dst []float32, labels []uint16) (winner int32) {
		cast := 0
		for run, label := range labels {
			if label != Missing {
				bases[cast] = int32(t.offsets[run]) + int32(label)
				cast++
			}
		}
		for strip := range t.strips.Rows {
			kernel.SumRows(sums, t.strips.Row(strip), bases[:cast], 1)
			copy(dst[strip*kernel.StripWidth:], sums[:])
		}
		var most float32
		for cluster, sum := range dst {
			dst[cluster] = min(1, sum/float32(max(1, cast)))
			if sum > most {
				winner, most = int32(cluster), sum
			}
		}
		return winner
	}
}

// voter returns a maker of functions, each for one goroutine, that give an item
// its cluster, or Aside, and its confidence.
func (v *Votes) voter(offsets []int) func() func(labels []uint16) (int32, float32) {
	if bases := len(v.Starts) - 1; v.K*bases > kernel.StripWidth*len(v.Clusters) {
		return func() func([]uint16) (int32, float32) {
			ballot := v.Ballot()
			return func(labels []uint16) (int32, float32) {
				ballot.Count(labels, offsets)
				winner, _ := ballot.Winner()
				if winner == Aside {
					return Aside, 0
				}
				return winner, ballot.Share(winner)
			}
		}
	}
	table := NewVoteTable(offsets, v.K)
	for base, end := range v.Starts[1:] {
		for entry := v.Starts[base]; entry < end; entry++ {
			table.Add(base, v.Clusters[entry], v.Shares[entry])
		}
	}
	return func() func([]uint16) (int32, float32) {
		count, shares := table.Counter(), make([]float32, v.K)
		return func(labels []uint16) (int32, float32) {
			if winner := count(shares, labels); shares[winner] > 0 {
				return winner, shares[winner]
			}
			return Aside, 0
		}
	}
}
