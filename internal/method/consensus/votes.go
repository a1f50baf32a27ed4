package consensus

// Votes holds, for each base cluster, the shares of its members' weight that lie
// in each final cluster. Base cluster b owns entries Starts[b] to Starts[b+1]-1.
type Votes struct {
	K        int
	Starts   []int32
	Clusters []int32
	Shares   []float32
}

// NewVotes tabulates labels below k against the base clusters. Items set Aside do not count.
func NewVotes(members Members, weights []float64, labels []int32, k int) *Votes {
	v := &Votes{K: k, Starts: make([]int32, 1, members.Len()+1)}
	totals := make([]float64, k)
	for base := range members.Len() {
		first, whole, items := len(v.Clusters), 0.0, members.Of(base)
		if unanimous(items, labels) { // one member then speaks for all
			items = items[:min(1, len(items))]
		}
		for _, item := range items {
			if label := labels[item]; label != Aside {
				if totals[label] == 0 {
					v.Clusters = append(v.Clusters, label)
				}
				totals[label] += weights[item]
				whole += weights[item]
			}
		}
		for _, label := range v.Clusters[first:] {
			v.Shares, totals[label] = append(v.Shares, float32(totals[label]/whole)), 0
		}
		v.Starts = append(v.Starts, int32(len(v.Clusters)))
	}
	return v
}

func unanimous(items, labels []int32) bool {
	for _, item := range items {
		if labels[item] != labels[items[0]] {
			return false
		}
	}
	return true
}

// Ballot adds up the votes for one item at a time.
type Ballot struct {
	votes  *Votes
	totals []float32
	named  []int32 // the clusters that have a total
	cast   int
}

// Ballot returns an empty ballot.
func (v *Votes) Ballot() *Ballot { return &Ballot{votes: v, totals: make([]float32, v.K)} }

// Count replaces the totals with the votes of an item's base clusters in the first runs.
func (b *Ballot) Count(labels []uint16, offsets []int) {
	for _, cluster := range b.named {
		b.totals[cluster] = 0
	}
	b.named, b.cast = b.named[:0], 0
	for run, label := range labels {
		if label == Missing {
			continue
		}
		b.cast++
		base := offsets[run] + int(label)
		for entry := b.votes.Starts[base]; entry < b.votes.Starts[base+1]; entry++ {
			cluster := b.votes.Clusters[entry]
			if b.totals[cluster] == 0 {
				b.named = append(b.named, cluster)
			}
			b.totals[cluster] += b.votes.Shares[entry]
		}
	}
}

// Winner returns the cluster with most votes, or Aside if none has any, and its
// lead over the next. A tie goes to the one voted for first.
func (b *Ballot) Winner() (cluster int32, lead float32) {
	cluster = Aside
	var most, next float32
	for _, named := range b.named {
		if total := b.totals[named]; total > most {
			cluster, most, next = named, total, most
		} else {
			next = max(next, total)
		}
	}
	return cluster, most - next
}

// WinnerAmong returns the allowed cluster with most votes or, if none has any, the first. There must be one.
func (b *Ballot) WinnerAmong(allowed func(cluster int32) bool) int32 {
	winner, most := int32(Aside), float32(0)
	for _, named := range b.named {
		if b.totals[named] > most && allowed(named) {
			winner, most = named, b.totals[named]
		}
	}
	for cluster := int32(0); winner == Aside; cluster++ {
		if allowed(cluster) {
			winner = cluster
		}
	}
	return winner
}

// Share returns a cluster's share of the votes: the item's confidence in it.
func (b *Ballot) Share(cluster int32) float32 {
	return min(1, b.totals[cluster]/float32(max(1, b.cast)))
}

// Named returns the clusters that have votes.
func (b *Ballot) Named() []int32 { return b.named }
