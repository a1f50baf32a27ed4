// Package ensemble has what the jobs that make or take many runs share: the base, the resampling,
// the space that runs draw from, labelling, the co-association matrix and the report's view.
package ensemble

import (
	"cmp"

	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/data/dataset"
	"github.com/concord/concord/internal/data/prepare"
	"github.com/concord/concord/internal/job/input"
	"github.com/concord/concord/internal/job/plan"
	"github.com/concord/concord/internal/method/base"
	"github.com/concord/concord/internal/num/distance"
	"github.com/concord/concord/internal/num/hierarchy"
	"github.com/concord/concord/internal/num/pam"
	nodev1 "github.com/concord/concord/proto/concord/node/v1"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

// The limits of the jobs that make an ensemble.
const (
	MaxRuns   = 10_000
	MaxK      = 20_000
	MaxNulls  = 500
	MaxSample = 2_000_000
	// maxPairItems is the most items of a base that holds the distance of every pair.
	maxPairItems = 10_000
	// MaxTreeItems is the most items, copies included, whose tree is an output.
	MaxTreeItems = 200_000
)

// Base is the algorithm of each run, as a cluster or a stability job names it.
type Base struct {
	base.Base
	linkage string
	Metric  distance.Metric
}

// baseOptions is the options of any job that makes runs.
type baseOptions interface {
	input.MetricOptions
	GetResampling() *concordv1.Resampling
	GetLinkage() string
}

// BaseOf returns the base that the options name, by default K-means.
func BaseOf(o baseOptions) Base {
	found, _ := base.Named(cmp.Or(o.GetResampling().GetBase(), base.KMeans)) // Check refuses a wrong name
	return Base{found, o.GetLinkage(), input.MetricOf(o)}
}

// Check also refuses a k above the items, where the rows plainly are the items.
func (b Base) Check(work *nodev1.Work, k int) error {
	_, unknown := base.Named(b.Name)
	_, err := b.Algorithm(0)
	if err := cmp.Or(unknown, b.Metric.Check(), err); err != nil {
		return err
	}
	observations := cmp.Or(work.GetSpec().GetPreparation().GetInput(), dataset.Observations) == dataset.Observations
	switch metric := b.Metric.Canonical(); {
	case b.linkage != "" && !b.Linkage:
		return fault.Invalidf("--linkage belongs to --base hclust, but the base is %s", b.Name)
	case !b.Distances && !observations:
		return fault.Invalidf("K-means needs observations; --base hclust and --base pam take %s", work.GetSpec().GetPreparation().GetInput())
	case !b.Distances && metric != prepare.Euclidean && metric != prepare.Cosine && metric != prepare.Correlation:
		return fault.Invalidf("K-means takes the euclidean, cosine and correlation metrics; --base hclust and --base pam take %s", metric)
	case observations:
		return input.CheckRowsForK(work, k)
	}
	return nil
}

// Algorithm returns how a run clusters its draw, in at most so many steps.
func (b Base) Algorithm(steps int) (base.Algorithm, error) {
	linkage, err := hierarchy.MethodNamed(cmp.Or(b.linkage, hierarchy.Average.Name))
	return base.Algorithm{Name: b.Name, Linkage: linkage, Steps: steps}, err
}

// RunMemory returns the most bytes that runs into at most k clusters hold, with their inputs.
func (b Base) RunMemory(space input.Prepared, k int) int64 {
	n, width := int64(space.Points), int64(space.Width)
	if !b.Distances {
		return 16<<20 + n*(16*width+int64(k)/8+96)
	}
	return 16<<20 + 40*n*width + 2*plan.MatrixBytes(space.Points) + pam.Memory(space.Points, k)
}

// RunsPerTask makes tasks of some tens of milliseconds, and several of them.
// A run makes so many fits, with so many clusters in all.
func (b Base) RunsPerTask(space input.Prepared, runs, fits, clusters int) int {
	const nanosecondsPerTask, minTasks = 5e7, 16
	n := float64(space.Points)
	cost := n * float64(fits*100+clusters*space.Width)
	if b.Distances {
		cost = n * n * float64(5*fits)
	}
	return max(1, min(int(nanosecondsPerTask/cost), runs/minTasks), runs/1000)
}
