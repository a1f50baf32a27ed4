package job

import (
	"cmp"

	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/data/dataset"
	"github.com/concord/concord/internal/data/prepare"
	"github.com/concord/concord/internal/method/base"
	"github.com/concord/concord/internal/num/distance"
	"github.com/concord/concord/internal/num/hierarchy"
	"github.com/concord/concord/internal/num/pam"
	nodev1 "github.com/concord/concord/proto/concord/node/v1"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

// mostPairItems is the most items of a base that holds the distance of every pair.
const mostPairItems = 10_000

// runBase is the algorithm of each run, as a cluster or a stability job names it.
type runBase struct {
	name, linkage string
	metric        distance.Metric
}

func baseOf(o interface {
	GetResampling() *concordv1.Resampling
	GetLinkage() string
	GetMetric() string
	GetP() float64
},
) runBase {
	return runBase{cmp.Or(o.GetResampling().GetBase(), base.KMeans), o.GetLinkage(), metricOf(o)}
}

// byPairs reports whether the base works on distances, and not on points.
func (b runBase) byPairs() bool { return b.name != base.KMeans }

// check also refuses a k above the items, where the rows plainly are the items.
func (b runBase) check(work *nodev1.Work, k int) error {
	_, err := b.algorithm(0)
	if err := cmp.Or(checkChoice("base", b.name, base.KMeans, base.Hclust, base.PAM), b.metric.Check(), err); err != nil {
		return err
	}
	observations := cmp.Or(work.GetSpec().GetPreparation().GetInput(), dataset.Observations) == dataset.Observations
	switch metric := b.metric.Canonical(); {
	case b.linkage != "" && b.name != base.Hclust:
		return fault.Invalidf("--linkage belongs to --base hclust, but the base is %s", b.name)
	case !b.byPairs() && !observations:
		return fault.Invalidf("K-means needs observations; --base hclust and --base pam take %s", work.GetSpec().GetPreparation().GetInput())
	case !b.byPairs() && metric != prepare.Euclidean && metric != prepare.Cosine && metric != prepare.Correlation:
		return fault.Invalidf("K-means takes the euclidean, cosine and correlation metrics; --base hclust and --base pam take %s", metric)
	case observations:
		return checkRowsForK(work, k)
	}
	return nil
}

func (b runBase) algorithm(steps int) (base.Algorithm, error) {
	linkage, err := hierarchy.MethodNamed(cmp.Or(b.linkage, hierarchy.Average.Name))
	return base.Algorithm{Name: b.name, Linkage: linkage, Steps: steps}, err
}

// runMemory returns the most bytes that runs into at most k clusters hold, with their inputs.
func (b runBase) runMemory(space spaceNote, k int) int64 {
	n, width := int64(space.Points), int64(space.Width)
	if !b.byPairs() {
		return 16<<20 + n*(16*width+int64(k)/8+96)
	}
	return 16<<20 + 40*n*width + 2*matrixBytes(space.Points) + pam.Memory(space.Points, k)
}

// runsPerTask makes tasks of some tens of milliseconds, and several of them.
// A run makes so many fits, with so many clusters in all.
func (b runBase) runsPerTask(space spaceNote, runs, fits, clusters int) int {
	const nanosecondsPerTask, fewestTasks = 5e7, 16
	n := float64(space.Points)
	cost := n * float64(fits*100+clusters*space.Width)
	if b.byPairs() {
		cost = n * n * float64(5*fits)
	}
	return max(1, min(int(nanosecondsPerTask/cost), runs/fewestTasks), runs/1000)
}
