package stability

import (
	"github.com/concord/concord/internal/consensus"
	"github.com/concord/concord/internal/matrix"
)

// poll finds the consensus of further items with the clusters of a sample, without
// visiting pairs: the summed counts, over the summed divisors.
type poll struct {
	offsets            []int
	members            matrix.Dense[float32] // by base cluster and cluster
	labelled           matrix.Dense[float32] // by run and cluster: the members that count in a divisor
	pairwise           bool
	together, divisors []float32
}

func newPoll(e *consensus.Ensemble, copies []float64, labels []int32, k int) *poll {
	p := &poll{offsets: e.Offsets(), pairwise: e.Pairwise, labelled: matrix.New[float32](e.Runs(), k), together: make([]float32, k), divisors: make([]float32, k)}
	p.members = matrix.New[float32](p.offsets[e.Runs()], k)
	for i, cluster := range labels {
		for run, label := range e.Labels.Row(i) {
			if label != consensus.Missing {
				p.members.Row(p.offsets[run] + int(label))[cluster] += float32(copies[i])
			}
			if label != consensus.Missing || !e.Pairwise {
				p.labelled.Row(run)[cluster] += float32(copies[i])
			}
		}
	}
	return p
}

// ask sets dst to the consensus of an item with each cluster, and returns the first with most.
func (p *poll) ask(dst []float32, labels []uint16) (best int32) {
	together, divisors := p.together[:len(dst)], p.divisors[:len(dst)]
	clear(together)
	clear(divisors)
	for run, label := range labels {
		if label != consensus.Missing {
			for c, count := range p.members.Row(p.offsets[run] + int(label))[:len(dst)] {
				together[c] += count
			}
		}
		if label != consensus.Missing || !p.pairwise {
			for c, count := range p.labelled.Row(run)[:len(dst)] {
				divisors[c] += count
			}
		}
	}
	for c := range dst {
		if dst[c] = together[c] / max(divisors[c], 1); dst[c] > dst[best] {
			best = int32(c)
		}
	}
	return best
}
