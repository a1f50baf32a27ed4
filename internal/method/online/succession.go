package online

import (
	"cmp"
	"slices"

	"github.com/concord/concord/internal/num/matrix"
	"github.com/concord/concord/internal/num/score"
)

// The kinds of event.
const (
	Born   = "born"
	Split  = "split"
	Merged = "merged"
	Gone   = "gone"
	Drift  = "drift"
)

// Event is something that has happened to a cluster. Other is the one that it split from or merged into.
type Event struct {
	Kind           string
	Cluster, Other int32
}

// Comparison is the same rows under an old model and a new one. A negative label is none.
type Comparison struct {
	Old, New []int32
	K        int    // the new model's
	Novel    []bool // the old model's outliers; may be nil
	Moved    []bool // by old cluster; may be nil
	// Items and Span are the stream's, if the rows are in order of arrival, and otherwise 0.
	Items, Span int64
}

// Succession is a new model's lineage, and the events that lead to it.
type Succession struct {
	Lineage
	Events []Event
	// reshaped says that a cluster has kept its id, and lost over a fifth of its rows to others.
	reshaped bool
}

func (s Succession) intact() bool {
	return !slices.ContainsFunc(s.Events, func(e Event) bool { return e.Kind != Drift })
}

// Succeed gives each new cluster the id of the old one that it continues, or an id that none has had. Old and new
// clusters are paired by the assignment that maximises their shared rows. An outlier of the old model counts only if
// its cluster is Young.
func (l *Lineage) Succeed(c Comparison) Succession {
	familiar := slices.Clone(c.Old)
	for i, novel := range c.Novel {
		if novel && (c.Old[i] < 0 || l.Clusters[c.Old[i]].Young == 0) {
			familiar[i] = -1
		}
	}
	table := score.Cross(familiar, c.New, nil)
	m := matching{Comparison: c, old: profiles(familiar, len(l.Clusters)), new: profiles(c.New, c.K)}
	s := Succession{Lineage: Lineage{Clusters: make([]Cluster, c.K), LastID: l.LastID, NextRun: l.NextRun, Age: l.Age, FirstRows: l.FirstRows}}
	heirs, inherited := table.Match(), make([]bool, len(l.Clusters))
	for _, cell := range table.Cells {
		from, to, shared := &m.old[cell.Row], &m.new[cell.Col], int(cell.Count)
		from.meet(cell.Col, shared)
		to.meet(cell.Row, shared)
		// A few strays that are left of a cluster do not make a new one its heir.
		parent := l.Clusters[cell.Row]
		strays := 4*shared < parent.Rows && (10*shared < to.rows || 2*cell.Count < table.Cols[cell.Col])
		if heirs[cell.Row] == cell.Col && parent.ID > 0 && 4*shared >= from.rows && !strays {
			s.Clusters[cell.Col], inherited[cell.Row] = Cluster{ID: parent.ID, Young: max(0, parent.Young-1), Drifted: parent.Drifted}, true
			s.reshaped = s.reshaped || 5*shared < 4*from.rows
			if m.drifts(parent, cell.Row, cell.Col, shared) {
				s.Clusters[cell.Col].Drifted = c.Items
				s.Events = append(s.Events, Event{Kind: Drift, Cluster: parent.ID})
			}
		}
	}
	s.name(m, l)
	for i, p := range m.old {
		switch id := l.Clusters[i].ID; {
		case inherited[i] || id == 0:
		case p.rows > 0 && (c.Span == 0 || 10*p.newest >= p.rows) && 4*p.rows >= l.Clusters[i].Rows:
			s.Events = append(s.Events, Event{Merged, id, s.Clusters[p.partner].ID})
		default:
			s.Events = append(s.Events, Event{Kind: Gone, Cluster: id})
		}
	}
	return s
}

// name counts each cluster's rows, and gives ids to those without, largest first.
func (s *Succession) name(m matching, parent *Lineage) {
	order := matrix.Count(m.K)
	slices.SortFunc(order, func(a, b int32) int {
		return cmp.Or(cmp.Compare(m.new[b].rows, m.new[a].rows), cmp.Compare(m.new[a].first, m.new[b].first))
	})
	for _, i := range order {
		p, cluster := m.new[i], &s.Clusters[i]
		cluster.Rows, s.Rows = p.rows, s.Rows+p.rows
		if cluster.ID > 0 || p.rows == 0 {
			continue
		}
		s.LastID++
		cluster.ID = s.LastID
		// A cluster that was too small to count at first was in another, but has no old rows.
		if 2*p.shared > p.rows && (m.Span == 0 || 10*p.oldest >= p.rows) {
			s.Events = append(s.Events, Event{Split, cluster.ID, parent.Clusters[p.partner].ID})
		} else {
			s.Events = append(s.Events, Event{Kind: Born, Cluster: cluster.ID})
			if len(parent.Clusters) > 0 {
				cluster.Young = generations
			}
		}
	}
}

type matching struct {
	Comparison
	old, new []profile
}

// drifts reports a cluster that has moved, or is mostly where the old model had
// nothing, but only once in a span.
func (m matching) drifts(parent Cluster, from, to int32, shared int) bool {
	const known = 50 // rows; a model of fewer says little about where the cluster was
	strange := m.Novel != nil && parent.Rows >= known && 2*m.new[to].met < m.new[to].rows && shared == m.new[to].shared
	moved := m.Moved != nil && m.Moved[from]
	return (moved || strange) && (parent.Drifted == 0 || m.Items-parent.Drifted >= m.Span)
}

// profile is a cluster's rows.
type profile struct {
	rows, first    int
	oldest, newest int   // in the first and in the last quarter of all rows
	met            int   // that have a cluster in the other model
	partner        int32 // the one there that has most of them
	shared         int   // how many it has
}

func profiles(labels []int32, k int) []profile {
	all := make([]profile, k)
	for i, label := range labels {
		if label < 0 {
			continue
		}
		p := &all[label]
		p.rows++
		if p.rows == 1 {
			p.first = i
		}
		switch 4 * i / len(labels) {
		case 0:
			p.oldest++
		case 3:
			p.newest++
		}
	}
	return all
}

func (p *profile) meet(other int32, rows int) {
	p.met += rows
	if rows > p.shared {
		p.partner, p.shared = other, rows
	}
}
