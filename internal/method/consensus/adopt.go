package consensus

// Adopt returns the consensus that has the given labels, which are below K and become
// its own. Items that are Aside, of which not all may be, join by vote.
func (p Problem) Adopt(labels []int32) *Result {
	electorate := newElectorate(p.Ensemble, p.Points)
	electorate.settle(labels, p.K)
	electorate.revote(labels, p.K)
	return electorate.conclude(Partition{Labels: labels}, p.K, Groups{})
}
