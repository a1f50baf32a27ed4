package toolbox

import (
	"cmp"
	"math"

	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/data/prepare"
	"github.com/concord/concord/internal/job/input"
	"github.com/concord/concord/internal/job/plan"
	"github.com/concord/concord/internal/node/wire"
	"github.com/concord/concord/internal/num/distance"
	"github.com/concord/concord/internal/num/kmeans"
	nodev1 "github.com/concord/concord/proto/concord/node/v1"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

func checkKmeans(work *nodev1.Work) error {
	o := work.GetSpec().GetKmeans()
	labels, centroids := work.GetDatasets()[roleStart] != nil, work.GetDatasets()[roleCentroids] != nil
	if err := cmp.Or(
		input.CheckPreparation(work), input.MetricOf(o).Check(),
		plan.CheckChoice("init", cmp.Or(o.GetInit(), kmeans.InitMerge), kmeans.Inits()...),
		plan.CheckChoice("update", cmp.Or(o.GetUpdate(), "batch"), "batch", "lloyd", "forgy", updateMacQueen, updatePAM),
		plan.CheckCount("k", o.GetK(), kmeans.MaxClusters), plan.CheckCount("restarts", o.GetRestarts(), maxRestarts), plan.CheckCount("iters", o.GetIters(), math.MaxInt32),
	); err != nil {
		return err
	}
	for _, limit := range []struct {
		name  string
		value float64
	}{
		{"tolerance", o.GetTolerance()}, {"target-sse", o.GetTargetSse()}, {"spacing", o.GetSpacing()},
		{"split-above", o.GetSplitAbove()}, {"merge-below", o.GetMergeBelow()}, {"min-size", o.GetMinSize()},
		{"outlier-distance", o.GetOutlierDistance()},
	} {
		if !(limit.value >= 0) || math.IsInf(limit.value, 1) {
			return fault.Invalidf("%s must be a finite number from 0, not %v", limit.name, limit.value)
		}
	}
	switch {
	case labels && centroids || (labels || centroids) && o.GetInit() != "":
		return fault.Invalidf("give only one of --init, --start and --start-centroids")
	case o.GetK() == 0 && !labels && !centroids:
		return fault.Invalidf("give the number of clusters with -k; 'concord cluster' and 'concord stability' can choose it")
	case o.GetSpacing() > 0 && o.GetInit() != kmeans.InitSpaced:
		return fault.Invalidf("--spacing belongs to --init spaced")
	case o.GetUpdate() != updatePAM && (distance.Metric{Name: o.GetMetric()}).Canonical() != prepare.Euclidean:
		return fault.Invalidf("K-means has means only for the euclidean metric; --update pam takes %s", o.GetMetric())
	}
	if o.GetUpdate() == updatePAM {
		return checkMedoids(work)
	}
	return input.CheckRowsForK(work, int(o.GetK()))
}

// kmeansOptions lacks a given start, and the rules for stopping.
func kmeansOptions(spec *concordv1.JobSpec) kmeans.Options {
	o := spec.GetKmeans()
	return kmeans.Options{
		K: int(o.GetK()), Init: cmp.Or(o.GetInit(), kmeans.InitMerge), Spacing: o.GetSpacing(), ByItem: o.GetUpdate() == updateMacQueen,
		Isodata:  kmeans.Isodata{SplitAbove: o.GetSplitAbove(), MergeBelow: o.GetMergeBelow(), MinWeight: o.GetMinSize(), OutlierDistance: o.GetOutlierDistance()},
		Restarts: int(o.GetRestarts()), Seed: spec.GetSeed(),
	}
}

// kmeansStop goes on to stable labels, unless asked not to or the items are many.
func kmeansStop(o *concordv1.KmeansOptions, items int) kmeans.Stop {
	const fewItems, tolerance = 10_000, 1e-4
	stop := kmeans.Stop{Steps: int(cmp.Or(o.GetIters(), defaultSteps)), Tolerance: o.GetTolerance(), Target: o.GetTargetSse()}
	if o.Tolerance == nil && items > fewItems {
		stop.Tolerance = tolerance
	}
	return stop
}

// kmeansMemory counts the table as stored, the rows that a fit holds, and several copies of the centroids.
func kmeansMemory(work *nodev1.Work) int64 {
	const fixed, perRow, perHeldRow, perHeldCell, perCentroidCell = 64 << 20, 80, 100, 12, 80
	stored, o, preparation := work.GetDatasets()[plan.Main], work.GetSpec().GetKmeans(), wire.DecodePreparation(work.GetSpec().GetPreparation())
	rows, columns, size, options := plan.RowCount(stored), int64(plan.ColumnCount(stored)), plan.StoredSize(stored), kmeansOptions(work.GetSpec())
	if options.Stop = kmeansStop(o, rows); len(work.GetDatasets()) > 1 { // a given start, whose k may not be known yet
		options.Labels, options.K = []int32{}, cmp.Or(options.K, 100)
	}
	memory := fixed + size + perRow*int64(rows) + perCentroidCell*int64(options.K)*columns
	asRead := preparation.KeepsZeros()
	if !asRead {
		memory += input.PrepareMemory(stored, 0)
	}
	if components := preparation.Components(); components > 0 {
		columns = min(columns, int64(components))
	}
	if cmp.Or(preparation.PCA, prepare.Off) != prepare.Off {
		memory += 12 * int64(rows) * columns
	} else if o.GetValidate() {
		memory += 16 * int64(min(rows, input.ValidationSample)) * columns
	}
	sparse := asRead && size < 2*int64(rows)*columns
	if sparse {
		memory += size + perHeldCell*fewCells
	}
	held, width := options.HeldCells(rows, int(columns), sparse)
	return memory + int64(held)*(perHeldRow+perHeldCell*int64(width)) + min(256<<20, int64(held)*int64(options.K)/8)
}

// kmeansExtra is for the rows and the centroids of expanded categories, and for the distances between very many centroids.
func kmeansExtra(p *plan.Planner) int64 {
	stored, k := p.Work.GetDatasets()[plan.Main], int64(p.Work.GetSpec().GetKmeans().GetK())
	return p.TableMemory(stored, 20) + 80*k*(p.ExpandedWidth(stored)-int64(stored.GetNumberColumns())) + 4*k*k
}
