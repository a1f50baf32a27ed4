package cluster

import (
	"cmp"
	"math"

	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/job/ensemble"
	"github.com/concord/concord/internal/job/input"
	"github.com/concord/concord/internal/job/plan"
	"github.com/concord/concord/internal/method/choose"
	"github.com/concord/concord/internal/method/consensus"
	"github.com/concord/concord/internal/method/resample"
	"github.com/concord/concord/internal/num/distance"
	nodev1 "github.com/concord/concord/proto/concord/node/v1"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

const (
	defaultIters = 10
	// exactItems is the most distinct items that get the exact tree unasked.
	exactItems = 20_000
	// samplePerCluster makes the sample grow with k.
	samplePerCluster = 50
	// matrixGroups is where a tree that needs every pair starts, past exactItems.
	matrixGroups = 4_000

	maxIters = 10_000
	// maxTreeBytes is what an exact tree may need.
	maxTreeBytes = 16 << 30
)

func resamplingOf(o *concordv1.ClusterOptions) ensemble.Resampling {
	return ensemble.ResamplingOf(o.GetResampling(), resample.Bootstrap, ensemble.UnsampledAssign)
}

// MethodOf gives only a name for the methods of package choose.
// They need every item in every run; without that, auto means average.
func MethodOf(o *concordv1.ClusterOptions) (consensus.Method, error) {
	name, whole := cmp.Or(o.GetMethod(), choose.Auto), resamplingOf(o).Unsampled == ensemble.UnsampledAssign
	switch {
	case choose.IsOwn(name) && whole:
		return consensus.Method{Name: name}, nil
	case name == choose.Auto:
		name = choose.Average
	case choose.IsOwn(name):
		return consensus.Method{}, fault.Invalidf("method %s needs --unsampled assign", name)
	}
	return consensus.MethodNamed(name, choose.Methods()...)
}

func checkCluster(work *nodev1.Work) error {
	o := work.GetSpec().GetCluster()
	_, err := MethodOf(o)
	if err := cmp.Or(
		err, input.CheckPreparation(work), resamplingOf(o).Check(),
		ensemble.BaseOf(o).Check(work, int(o.GetK())),
		plan.CheckChoice("noise", cmp.Or(o.GetNoise(), NoiseLeave), NoiseLeave, NoiseAssign),
		plan.CheckCount("k", o.GetK(), ensemble.MaxK), plan.CheckCount("nulls", o.GetNulls(), ensemble.MaxNulls),
		plan.CheckCount("runs", o.GetRuns(), ensemble.MaxRuns), plan.CheckCount("iters", o.GetIters(), maxIters),
		plan.CheckCount("min-size", o.GetMinSize(), math.MaxInt32), plan.CheckCount("sample", o.GetSample(), ensemble.MaxSample),
		plan.CheckCount("base-k", o.GetBaseK().GetHigh(), consensus.MaxClusters),
	); err != nil {
		return err
	}
	rows := plan.RowCount(work.GetDatasets()[plan.Main])
	switch baseK := o.GetBaseK(); {
	case baseK != nil && (baseK.GetLow() < 1 || baseK.GetLow() > baseK.GetHigh()):
		return fault.Invalidf("base-k is %d:%d, but must be LO:HI with 1 ≤ LO ≤ HI", baseK.GetLow(), baseK.GetHigh())
	case len(work.GetModel()) > 0 && !ensemble.BaseOf(o).Centroids:
		return fault.Invalidf("--previous carries the numbers from model to model, and only --base kmeans makes one")
	case o.GetExact() && o.GetSample() > 0:
		return fault.Invalidf("exact fits every item, so it cannot go with sample")
	case o.GetSample() > 0 && o.GetSample() < o.GetK():
		return fault.Invalidf("k = %d exceeds the sample of %d items", o.GetK(), o.GetSample())
	case int(o.GetMinSize())*int(o.GetK()) > rows && work.GetSpec().GetPreparation().GetWeights() == "":
		return fault.Invalidf("%d clusters of min-size %d need more than the %d items that there are", o.GetK(), o.GetMinSize(), rows)
	case o.GetMatrix():
		return ensemble.CheckMatrixItems(rows)
	}
	return nil
}

// sampleLimit returns the most distinct items to fit on.
func sampleLimit(o *concordv1.ClusterOptions) int {
	if o.GetExact() {
		return ensemble.MaxSample
	}
	return cmp.Or(int(o.GetSample()), max(exactItems, samplePerCluster*int(o.GetK())))
}

// BaseRangeOf gives many small base clusters, √m to 4√m for m points, or to a method
// that collapses on those, k to √m. Either way there are more than k, of several points each.
func BaseRangeOf(o *concordv1.ClusterOptions, method consensus.Method, prepared input.Prepared) (choose.Range, error) {
	if given := o.GetBaseK(); given != nil {
		if high := int(given.GetHigh()); high > prepared.Points {
			return choose.Range{}, fault.Invalidf("base-k goes up to %d, but only %d distinct items are fitted", high, prepared.Points)
		}
		return choose.Range{Low: int(given.GetLow()), High: int(given.GetHigh())}, nil
	}
	if choose.IsOwn(method.Name) {
		return choose.NewBaseRange(prepared.Points, prepared.Width, int(o.GetK())), nil
	}
	k, root := max(int(o.GetK()), min(2, prepared.Points)), int(math.Sqrt(float64(prepared.Points)))
	low, high := max(root, 3*k/2), max(4*root, 3*k)
	if method.Coarse {
		low, high = k, max(root, 2*k)
	}
	most := max(k, prepared.Points/4)
	return choose.Range{Low: min(low, most), High: min(high, most)}, nil
}

// TreeLeaves returns the most groups that the tree starts from, and the bytes it needs.
func TreeLeaves(o *concordv1.ClusterOptions, method consensus.Method, prepared input.Prepared, runs int) (leaves int, memory int64, err error) {
	everyPair := method.Linkage != nil && consensus.NeedsMatrix(method.Linkage, resamplingOf(o).Unsampled == ensemble.UnsampledSkip)
	leaves = min(prepared.Points, max(exactItems, samplePerCluster*int(o.GetK())))
	if o.GetExact() {
		leaves = prepared.Distinct
	} else if everyPair && prepared.Distinct > exactItems {
		leaves = min(leaves, max(matrixGroups, 4*int(o.GetK())))
	}
	// A sparse tree's rows have a few hundred entries for each leaf, at most.
	memory = int64(max(leaves, prepared.Points))*int64(32*runs+8*prepared.Width) + 8<<10*int64(leaves)
	if everyPair {
		memory += 4 * int64(distance.Pairs(leaves))
	}
	if o.GetExact() && (memory > maxTreeBytes || leaves > prepared.Points) {
		return 0, 0, fault.TooLargef("the exact %s tree of %d distinct items needs %.0f GiB, and the limit is %d GiB; leave out --exact to fit on a sample",
			method.Name, leaves, float64(memory)/(1<<30), maxTreeBytes>>30)
	}
	return leaves, memory, nil
}
