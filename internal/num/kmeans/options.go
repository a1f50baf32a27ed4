package kmeans

import (
	"slices"

	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/num/matrix"
)

// The values of Options.Init.
const (
	InitMerge    = "merge"
	InitPlusPlus = "kmeans++"
	InitRandom   = "random"
	InitFirst    = "first"
	InitFarthest = "farthest"
	InitSpaced   = "spaced"
	InitWard     = "ward"
)

// Inits returns the values of Options.Init, the default first.
func Inits() []string {
	return []string{InitMerge, InitPlusPlus, InitRandom, InitFirst, InitFarthest, InitSpaced, InitWard}
}

// Options says how Fit and Sweep work. Distances and errors are in the units of the data.
type Options struct {
	K    int // at most the number of distinct rows
	Init string
	// Either of these replaces Init. Labels has a cluster under K, or -1, for each row.
	Labels    []int32
	Centroids matrix.Dense[float64]
	Spacing   float64 // of InitSpaced
	ByItem    bool    // MacQueen's updates
	Restarts  int     // of a start that is random; 0 for up to 10, as many as cost little
	Stop      Stop
	Isodata   Isodata
	Seed      uint64

	minRestarts int // if Restarts is 0
}

// given reports whether the caller gave labels or centroids to start from.
func (o Options) given() bool { return o.Labels != nil || o.Centroids.Rows > 0 }

// givenCentroids returns those of a given start. ofLabels measures the clusters of Labels.
func (o Options) givenCentroids(ofLabels func() (Clusters, error)) (matrix.Dense[float64], error) {
	if o.Labels == nil {
		return o.Centroids, nil
	}
	c, err := ofLabels()
	if err == nil && slices.Contains(c.Masses, 0) {
		err = fault.Invalidf("a cluster of the start has no item that weighs anything")
	}
	return c.Centroids, err
}
