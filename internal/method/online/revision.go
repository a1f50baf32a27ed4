package online

import (
	"slices"

	"github.com/concord/concord/internal/method/choose"
	"github.com/concord/concord/internal/method/consensus"
	"github.com/concord/concord/internal/num/matrix"
	"github.com/concord/concord/internal/num/numbering"
	"github.com/concord/concord/internal/num/score"
)

// What it takes to change a previous cut. On the same data two ensembles differ by much less.
const (
	// A group of items is new if this share of them, and at least so many, are novel.
	novelShare, minNovel = 0.25, 5
	// So is a fresh cluster if this share of its items, and at least so many, are remote.
	remoteShare, minRemote = 0.6, 10
	// A border with less mixing is a gap, or is clear.
	gapMixing, clearMixing = 0.005, 0.05
	// A cluster has vanished once it has under this share of the items that it had.
	vanishedShare = 0.25
	// Fewer items are strays, unless they are known to have been a cluster.
	minItems = 3
	// The previous cut is given up if it scores under this share of the fresh one's score.
	minScoreShare = 0.5
	// Whether there is any structure counts as changed only this many times past the test's level.
	testMargin = 5
)

// Previous is what the model of an earlier job makes of the items of a problem.
type Previous struct {
	IDs    []int32 // of its clusters
	LastID int32
	Shares []float32 // of its own items in each; may be nil
	// Escapes are its clusters' escape probabilities when they were formed; may be nil.
	Escapes []float32
	// Intake counts the novel items that each has taken in since then; may be nil.
	Intake []int32

	Old   []int32 // each item's cluster, or -1
	Novel []bool
	// Remote marks the items that lie over halfway from the median item to the fence of novelty.
	Remote []bool
	// Runs has the items' labels in its RunsToCompare, which have so many Clusters.
	Runs     matrix.Dense[uint16]
	Clusters []int
}

// Revision is a consensus that follows a previous one.
type Revision struct {
	*choose.Verdict
	Succession
	// Kept says that the clusters are the previous ones, but for the events, and not those of the fresh cut.
	Kept bool
	// These are for the next Previous.
	Escapes []float32
	Intake  []int32
}

// Revise keeps the previous clusters, and takes over from a fresh cut of the problem only what the data shows to have
// changed. Adopt makes a verdict of labels, as Verdict.Adopt does.
func (p Previous) Revise(problem consensus.Problem, fresh *choose.Verdict, adopt func([]int32) (*choose.Verdict, error)) (Revision, error) {
	p.Novel = p.withRemoteClusters(fresh)
	e := newEditor(p, problem, fresh)
	e.addClusters()
	e.addNovelParts()
	e.dropClusters()
	labels, k := e.compacted()

	r := Revision{Verdict: fresh}
	if k > 0 && (problem.K == 0 && !structureChanged(fresh, k) || problem.K == k) && !sameClusters(labels, fresh.Labels) {
		kept, err := adopt(labels)
		if err != nil {
			return r, err
		}
		if kept.Score() == 0 || kept.Score() >= minScoreShare*fresh.Score() {
			r.Verdict, r.Kept = kept, true
		}
	}
	r.Succession = e.succeed(r.Labels, r.Votes.K)
	e.handOn(&r)
	return r, nil
}

// withRemoteClusters returns Novel with the remote items of the fresh clusters that are mostly remote. Few items of a new
// topic near an old one are novel on their own, and the topic would otherwise join the old one or take its number.
// An old cluster with few items in the other fresh clusters has moved or split, and its items stay familiar.
func (p Previous) withRemoteClusters(fresh *choose.Verdict) []bool {
	members := numbering.Group(fresh.Labels, fresh.Votes.K)
	var candidates []int32
	stayed := make([]int, len(p.IDs))
	for c := range fresh.Votes.K {
		items := members.Of(c)
		remote := slices.DeleteFunc(slices.Clone(items), func(item int32) bool { return !p.Remote[item] })
		if float64(len(remote)) >= max(minRemote, remoteShare*float64(len(items))) {
			candidates = append(candidates, remote...)
			continue
		}
		for old, n := range numbering.Count(matrix.Pick(p.Old, items), 0).Sizes {
			stayed[old] += n
		}
	}
	novel := slices.Clone(p.Novel)
	for _, item := range candidates {
		novel[item] = novel[item] || stayed[p.Old[item]] >= minRemote
	}
	return novel
}

// structureChanged reports whether the test clearly contradicts k clusters.
func structureChanged(fresh *choose.Verdict, k int) bool {
	switch {
	case fresh.Structure == nil || (k == 1) == (fresh.Votes.K == 1):
		return false
	case k == 1:
		return fresh.Structure.PValue < choose.Significance/testMargin
	default:
		return fresh.Structure.PValue > choose.Significance*testMargin
	}
}

// sameClusters reports whether two clusterings differ only in their names, on the items that both label.
func sameClusters(a, b []int32) bool {
	table := score.Cross(a, b, nil)
	return len(table.Cells) == len(table.Rows) && len(table.Cells) == len(table.Cols) && !slices.Contains(table.Rows, 0) && !slices.Contains(table.Cols, 0)
}

// editor changes the previous clusters one at a time.
type editor struct {
	Previous
	problem consensus.Problem
	fresh   *choose.Verdict
	lineage *Lineage
	today   matrix.Dense[uint16] // the problem's runs that are like the previous Runs
	old     numbering.Members
	// heirs has the fresh cluster that continues each old one, and parents the inverse, with -1 for none.
	heirs, parents []int32

	labels []int32 // an old cluster, a new one after those, or Aside
	k      int
}

func newEditor(p Previous, problem consensus.Problem, fresh *choose.Verdict) *editor {
	e := &editor{Previous: p, problem: problem, fresh: fresh, lineage: Borrow(p.IDs, p.LastID), labels: slices.Clone(p.Old), k: len(p.IDs)}
	e.today, e.old = runsLike(problem.Ensemble, p.Clusters), numbering.Group(p.Old, e.k)
	for i, novel := range p.Novel {
		if novel {
			e.labels[i] = consensus.Aside
		} else {
			e.lineage.Rows++
		}
	}
	for c, share := range p.Shares {
		e.lineage.Clusters[c].Rows = int(share * float32(e.lineage.Rows))
	}
	e.heirs, e.parents = slices.Repeat([]int32{-1}, e.k), make([]int32, fresh.Votes.K)
	for c, cluster := range e.succeed(fresh.Labels, fresh.Votes.K).Clusters {
		e.parents[c] = int32(slices.Index(p.IDs, cluster.ID))
		if parent := e.parents[c]; parent >= 0 {
			e.heirs[parent] = int32(c)
		}
	}
	return e
}

func (e *editor) succeed(labels []int32, k int) Succession {
	s := e.lineage.Succeed(Comparison{Old: e.Old, Novel: e.Novel, New: labels, K: k})
	s.Events = slices.DeleteFunc(s.Events, func(event Event) bool { return event.Kind == Drift })
	return s
}

// addClusters takes over each fresh cluster that continues no old one, if its items or its border are new, or a gap sets it off.
func (e *editor) addClusters() {
	members := numbering.Group(e.fresh.Labels, len(e.parents))
	for c, parent := range e.parents {
		items := members.Of(c)
		if parent >= 0 || len(items) == 0 {
			continue
		}
		source, part, rest := e.divide(int32(c), items)
		if e.areNew(items) || e.areNew(rest) || e.haveParted(source, part, rest) {
			e.add(items)
		}
	}
}

// divide finds the old cluster that has most of a fresh one's items. It also returns those
// items, and the others of the old cluster: only those in its heir, if it has one.
func (e *editor) divide(fresh int32, items []int32) (source int, part, rest []int32) {
	sizes := numbering.Count(matrix.Pick(e.Old, items), 0).Sizes
	if len(sizes) == 0 {
		return 0, nil, nil
	}
	source = slices.Index(sizes, slices.Max(sizes))
	for _, item := range e.old.Of(source) {
		if label := e.fresh.Labels[item]; label == fresh {
			part = append(part, item)
		} else if label == e.heirs[source] || e.heirs[source] < 0 {
			rest = append(rest, item)
		}
	}
	return source, part, rest
}

func (e *editor) countNovel(items []int32) (n int) {
	for _, item := range items {
		if e.Novel[item] {
			n++
		}
	}
	return n
}

func (e *editor) areNew(items []int32) bool {
	return float64(e.countNovel(items)) >= max(minNovel, novelShare*float64(len(items)))
}

// haveParted reports whether the border between two parts of an old cluster is new. A gap that the previous runs see too
// may have opened slowly, but only in a cluster that has taken in novel items. In any other it was there from the start.
func (e *editor) haveParted(source int, part, rest []int32) bool {
	smaller := min(len(part), len(rest))
	if smaller < minItems {
		return false
	}
	intake := e.countNovel(e.old.Of(source))
	if e.Intake != nil {
		intake += int(e.Intake[source])
	}
	now := mixing(e.today, part, rest)
	return now < gapMixing && intake >= minNovel || clearlyAbove(mixing(e.Runs, part, rest), now, smaller)
}

// addNovelParts finds new items that the fresh cut leaves in an old cluster's heir, and only its finest level sets apart.
func (e *editor) addNovelParts() {
	if e.fresh.Finer == nil {
		return
	}
	finest := numbering.Group(e.fresh.Finest, len(e.fresh.Finer.Within))
	novel, others := make([][]int32, len(e.parents)), make([][]int32, len(e.parents))
	for c, within := range e.fresh.Finer.Within {
		if items := finest.Of(c); 2*e.countNovel(items) > len(items) {
			novel[within] = append(novel[within], items...)
		} else {
			others[within] = append(others[within], items...)
		}
	}
	for c, items := range novel {
		if e.parents[c] >= 0 && e.areNew(items) && len(others[c]) > 0 && mixing(e.today, items, others[c]) < clearMixing {
			e.add(items)
		}
	}
}

func (e *editor) add(items []int32) {
	for _, item := range items {
		e.labels[item] = int32(e.k)
	}
	e.k++
}

// dropClusters gives up each old cluster that no fresh one continues, if it has vanished or the runs now mix it
// with others, and any that is under the size floor. Its items go where the fresh cut has them.
func (e *editor) dropClusters() {
	left := numbering.Group(e.labels, e.k)
	before, now := e.Escapes, escapes(e.today, e.labels, e.k)
	if before == nil {
		before = escapes(e.Runs, e.labels, e.k)
	}
	dropped := make([]bool, len(e.heirs))
	for c, heir := range e.heirs {
		items, had := left.Of(c), max(e.lineage.Clusters[c].Rows, len(e.old.Of(c))-e.countNovel(e.old.Of(c)))
		vanished := float64(len(items)) < vanishedShare*float64(had) || e.Shares == nil && len(items) < minItems
		mixed := clearlyAbove(now[c], before[c], len(items))
		dropped[c] = heir < 0 && (vanished || mixed) || matrix.Sum(matrix.Pick(e.problem.Weights, items)) < e.problem.MinSize
	}
	for c := range dropped {
		for _, item := range left.Of(c) {
			if parent := e.parents[e.fresh.Labels[item]]; dropped[c] && parent >= 0 && !dropped[parent] {
				e.labels[item] = parent
			} else if dropped[c] {
				e.labels[item] = consensus.Aside
			}
		}
	}
}

// compacted returns the labels without the clusters that have no items, and how many are left.
func (e *editor) compacted() (labels []int32, k int) {
	labels, sizes := numbering.All(e.labels)
	for i := range labels {
		labels[i]--
	}
	return labels, len(sizes)
}

// handOn sets the revision's Escapes and Intake. A cluster that nothing has split from or merged into keeps
// its first escape probability and adds to its intake, so that slow changes add up.
func (e *editor) handOn(r *Revision) {
	r.Escapes, r.Intake = Escapes(e.problem.Ensemble, r.Labels, r.Votes.K), make([]int32, r.Votes.K)
	members := numbering.Group(r.Labels, r.Votes.K)
	for c, cluster := range r.Clusters {
		old := slices.Index(e.IDs, cluster.ID)
		if old < 0 || slices.ContainsFunc(r.Events, func(event Event) bool { return event.Other == cluster.ID }) {
			continue
		}
		r.Intake[c] = int32(e.countNovel(members.Of(c)))
		if e.Intake != nil {
			r.Intake[c] += e.Intake[old]
		}
		if e.Escapes != nil {
			r.Escapes[c] = e.Escapes[old]
		}
	}
}
