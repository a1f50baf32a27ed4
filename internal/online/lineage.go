package online

import (
	"slices"

	"github.com/concord/concord/internal/matrix"
)

const (
	// Each refit replaces one in so many runs.
	generations = 4
	// oldestRecipe is how many refits may share a preparation: data that moves too
	// slowly to be noticed still leaves a projection behind.
	oldestRecipe = 16
	// While the data is steady, k is chosen afresh at one refit in recheckEvery, and
	// changed once that has given another at mostDissent refits in a row.
	recheckEvery = 8
	mostDissent  = 8
)

// Lineage goes with a model: the ids of its clusters, and what its refit tells the next.
type Lineage struct {
	Clusters []Cluster // in the model's order
	Rows     int       // that it was trained on and could label; 0 if it is borrowed
	Outliers int       // among them
	LastID   int32

	Runs      int  // how many the stream has ever trained
	Age       int  // the refits since all runs were replaced
	FirstRows int  // the sample's size then
	Unsettled bool // its refit saw the data change
	Dissent   int  // the refits in a row that would have chosen another k
}

// Cluster is one of a model's clusters.
type Cluster struct {
	ID   int32 // 0 if it is empty
	Rows int
	// Center is the mean of its points, unless the clusters' centers would take too much room.
	Center []float32 `json:",omitempty"`
	// Drifted is the stream's offset at its last drift event, or 0.
	Drifted int64 `json:",omitempty"`
}

// Borrow returns the lineage of a model from elsewhere, whose clusters have these ids.
func Borrow(ids []int32) *Lineage {
	l := &Lineage{LastID: slices.Max(ids)}
	for _, id := range ids {
		l.Clusters = append(l.Clusters, Cluster{ID: id})
	}
	return l
}

// IDs returns the id of each cluster.
func (l *Lineage) IDs() []int32 {
	ids := make([]int32, len(l.Clusters))
	for i, c := range l.Clusters {
		ids[i] = c.ID
	}
	return ids
}

// Locate sets the clusters' centers, from each row's point and each point's cluster.
func (l *Lineage) Locate(points matrix.Dense[float32], pointOf, clusterOf []int32) {
	const mostCells = 1 << 13
	if len(l.Clusters)*points.Cols > mostCells {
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

// Renewal is how much a refit changes.
type Renewal struct {
	// Rebuild replaces every run, and the preparation. Old runs have no centroids
	// among items that are new to them, and would tie those to their neighbours.
	Rebuild bool
	NewRuns int
	// Changed says that the data is not what the model was trained on.
	Changed bool
}

// Renew plans the refit of an ensemble of runs on a sample of rows. The model
// has held runs, and may see the items through a projection, which hides new ones.
func (l *Lineage) Renew(review Review, rows, runs, held int, projected bool) Renewal {
	resized := l.Rows > 0 && (rows >= 2*l.FirstRows || 2*rows <= l.FirstRows)
	r := Renewal{Changed: held == 0 || resized || review.Changed()}
	r.Rebuild = held == 0 || resized || review.Unfamiliar || r.Changed && projected || l.Age >= oldestRecipe
	if r.NewRuns = max(runs-held, (runs+generations-1)/generations); r.Rebuild {
		r.NewRuns = runs
	}
	return r
}

// Record notes a renewal, in the lineage that Succeed has made for it.
func (l *Lineage) Record(r Renewal, rows int) {
	l.Runs, l.Age, l.Unsettled = l.Runs+r.NewRuns, l.Age+1, r.Changed
	if r.Rebuild || l.FirstRows == 0 {
		l.Age, l.FirstRows = 0, rows
	}
}

// Candidate is a consensus, matched to the model before it.
type Candidate[T any] struct {
	Consensus T
	Succession
}

// Settle finds a consensus whose k follows the data and does not flap. find gives
// one with k clusters or, for 0, with as many as it chooses. That choice is taken
// when the data has changed, when the old k no longer finds the old clusters, or
// when it has long disagreed.
func Settle[T any](l *Lineage, r Renewal, find func(k int) (Candidate[T], error)) (Candidate[T], error) {
	if r.Changed || l.Unsettled {
		return find(0)
	}
	kept, err := find(len(l.Clusters))
	if err != nil || kept.intact() && l.Dissent == 0 && (l.Age+1)%recheckEvery != 0 {
		return kept, err
	}
	chosen, err := find(0)
	if err != nil || !kept.intact() {
		return chosen, err
	}
	if len(chosen.Clusters) != len(l.Clusters) {
		kept.Dissent = l.Dissent + 1
	}
	if kept.Dissent < mostDissent {
		return kept, nil
	}
	return chosen, nil
}
