package online

import "slices"

const (
	// Each refit replaces one in so many runs.
	generations = 4
	// maxPreparationAge is how many refits may share a preparation, since a drift too slow to be detected still
	// outdates a projection.
	maxPreparationAge = 16
)

// Lineage goes with a model: the ids of its clusters, and what its refit tells the next.
type Lineage struct {
	Clusters []Cluster // in the model's order
	Rows     int       // that it was trained on and could label; 0 if it is borrowed
	Outliers int       // among them
	From     int64     // it was trained on no item before this offset
	LastID   int32

	NextRun   int  // the number of runs that the stream has ever trained
	Age       int  // the refits since all runs were replaced
	FirstRows int  // the sample's size then
	Unsettled bool // its refit saw the data change, and not merely grow or shrink
	Dissent   int  // the refits in a row that would have chosen another k
}

// Cluster is one of a model's clusters.
type Cluster struct {
	ID   int32 // 0 if it is empty
	Rows int
	// Center is the mean of its points, unless the clusters' centers would take too much room.
	Center []float32 `json:",omitempty"`
	// Vague says that the runs disagree on its items. Its share and its center then
	// differ between the items that the model knows and new ones, and show no change.
	Vague bool `json:",omitempty"`
	// Young counts down the refits after its birth. Until then some runs saw so few
	// of its items that they take the rest for outliers.
	Young int `json:",omitempty"`
	// Drifted is the stream's offset at its last drift event, or 0.
	Drifted int64 `json:",omitempty"`
}

// Borrow returns the lineage of a model from elsewhere, whose clusters have these ids. Its forerunners used ids up to lastID.
func Borrow(ids []int32, lastID int32) *Lineage {
	l := &Lineage{LastID: max(slices.Max(ids), lastID)}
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

// Renewal is how much a refit changes.
type Renewal struct {
	// Rebuild replaces every run, and the preparation. Old runs have no centroids
	// among items that are new to them, and would tie those to their neighbours.
	Rebuild bool
	NewRuns int
	// Changed says that the data is not what the model was trained on.
	Changed bool
	// Resized says that the sample has doubled or halved, or is the first.
	Resized bool
	From    int64 // as TrainFrom gives it
}

// Renew plans the refit of an ensemble of runs on a sample of rows. The model
// has held runs, and may see the items through a projection, which hides new ones.
func (l *Lineage) Renew(review Review, from int64, rows, runs, held int, projected bool) Renewal {
	r := Renewal{Resized: held == 0 || l.Rows > 0 && (rows >= 2*l.FirstRows || 2*rows <= l.FirstRows)}
	r.From, r.Changed = from, r.Resized || review.Changed() || from > l.From
	r.Rebuild = r.Resized || review.Unfamiliar || r.Changed && projected || l.Age >= maxPreparationAge
	r.NewRuns = max(runs-held, (runs+generations-1)/generations)
	if r.Rebuild {
		r.NewRuns = runs
	}
	return r
}

// record notes a renewal, in the lineage that Succeed has made for it.
func (l *Lineage) record(r Renewal, rows int) {
	l.NextRun += r.NewRuns
	l.Age++
	l.Unsettled = r.Changed && !r.Resized
	l.From = r.From
	if r.Rebuild || l.FirstRows == 0 {
		l.Age, l.FirstRows = 0, rows
	}
}
