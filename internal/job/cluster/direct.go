package cluster

import (
	"cmp"
	"context"

	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/core/packed"
	"github.com/concord/concord/internal/core/random"
	"github.com/concord/concord/internal/data/prepare"
	"github.com/concord/concord/internal/job/ensemble"
	"github.com/concord/concord/internal/job/input"
	"github.com/concord/concord/internal/job/plan"
	"github.com/concord/concord/internal/method/base"
	"github.com/concord/concord/internal/method/choose"
	"github.com/concord/concord/internal/method/consensus"
	"github.com/concord/concord/internal/method/resample"
	"github.com/concord/concord/internal/node/wire"
	"github.com/concord/concord/internal/num/kernel"
	"github.com/concord/concord/internal/num/numbering"
	nodev1 "github.com/concord/concord/proto/concord/node/v1"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

// fitDirectly is for a base without centroids. No model can label other items, so the runs take them all.
func (c *clusterPlan) fitDirectly() (err error) {
	b, k := ensemble.BaseOf(c.options), int(c.options.GetK())
	if c.options.GetSample() > 0 {
		return fault.Invalidf("--sample needs a model to label the other items, and only --base kmeans makes one")
	}
	if c.prepared, c.blobs, err = ensemble.PlanSpace(c.Planner, b, resamplingOf(c.options), k, func(int) error { return nil }); err != nil {
		return err
	}
	if err := c.prepared.CheckK(k); err != nil {
		return err
	}
	err = c.fitWith(fitting{
		runTasks: func(runs RunsArguments) (tasks []plan.Call[runsNote]) {
			for done, each := 0, b.RunsPerTask(c.prepared, runs.Count, 1, runs.BaseK.High); done < runs.Count; done += each {
				part := runs
				part.First, part.Count = runs.First+done, min(each, runs.Count-done)
				tasks = append(tasks, stepDirectRuns.Call(part, plan.Needs{Inputs: c.blobs.Only(ensemble.BlobSpace), Memory: b.RunMemory(c.prepared, runs.BaseK.High)}))
			}
			return tasks
		},
		runCost:   func(choose.Range) float64 { return 50 * float64(c.prepared.Points) * float64(c.prepared.Points) },
		consensus: stepDirectConsensus,
		inputs:    []string{ensemble.BlobSpace, ensemble.BlobRows, BlobPartitions},
	})
	if err != nil {
		return err
	}
	c.summary.Items, c.summary.Features, c.summary.Preparation = int32(c.prepared.Items), int32(c.prepared.Features), c.prepared.Summary()
	c.summary.Warnings = append(c.summary.Warnings, input.ValidationWarnings(c.summary.GetValidation())...)
	c.describeSizes(c.summary.GetSizes())
	return nil
}

var stepDirectRuns = plan.NewStep("direct runs", runDirectly)

func runDirectly(ctx context.Context, t *plan.Task, a RunsArguments) (runsNote, error) {
	note, options := runsNote{Kernel: kernel.Name(), Errors: make([]float64, a.Count)}, t.Spec().GetCluster()
	items, err := ensemble.ReadItems(ctx, t)
	if err != nil {
		return note, err
	}
	runner := base.Runner{Space: items.Space, Assign: true}
	if runner.Algorithm, err = ensemble.BaseOf(options).Algorithm(cmp.Or(int(options.GetIters()), defaultIters)); err != nil {
		return note, err
	}
	resampling, population, partitions := resamplingOf(options), resample.NewPopulation(items.Weights, a.Population), &nodev1.Partitions{}
	for run := a.First; run < a.First+a.Count; run++ {
		source := random.New(t.Spec().GetSeed(), runSeeds, run)
		draw, features := resampling.Draw(population, items.Features(), source)
		labels, err := runner.Run(ctx, draw, features, []int{a.BaseK.At(run)}, source)
		if err != nil {
			return note, err
		}
		partitions.Runs = append(partitions.Runs, &nodev1.Partition{Clusters: int32(a.BaseK.At(run)), Labels: packed.Bytes(labels[0]), Unsampled: packed.Bytes(draw.Others)})
	}
	return note, t.Write(ctx, BlobPartitions, partitions)
}

var stepDirectConsensus = plan.NewStep("direct consensus", combineDirectly)

// combineDirectly writes every result but the matrix, and adds the clusters' sizes and validation to the note.
func combineDirectly(ctx context.Context, t *plan.Task, a consensusArguments) (note consensusNote, err error) {
	items, err := ensemble.ReadItems(ctx, t)
	if err != nil {
		return note, err
	}
	rows, err := ensemble.ReadItemRows(ctx, t)
	if err != nil {
		return note, err
	}
	runs, err := ReadRuns(ctx, t, items.Weights)
	if err != nil {
		return note, err
	}
	points, err := items.Coordinates(ctx, base.ManyLandmarks)
	if err != nil {
		return note, err
	}
	result, note, err := decide(ctx, t, a, points, nil, runs)
	if err != nil {
		return note, err
	}
	options := t.Spec().GetCluster()
	if note.Tree {
		if err := t.WriteTree(ctx, plan.OutputTree, consensus.SpreadTree(consensus.Edges(result.Tree), ensemble.ByRow(rows, result.Groups.Of, 1, -1).Data)); err != nil {
			return note, err
		}
	}
	if options.GetMatrix() {
		if result.Runs != nil {
			runs.counted = runs.counted.Select(result.Runs)
		}
		if err := t.Write(ctx, ensemble.BlobEnsemble, wire.EncodeEnsemble(ensembleByRow(rows, runs.counted))); err != nil {
			return note, err
		}
	}
	clusters, sizes := numbering.All(ensemble.ByRow(rows, result.Labels, 1, -1).Data)
	note.Found.Sizes = sizes
	if result.Levels != nil {
		finest := ensemble.ByRow(rows, result.Finest, 1, -1).Data
		levels, described := numberLevels(result.Levels, numbering.Count(finest, 0), nil)
		note.Found.Levels = described
		if err := writeLevels(ctx, t, rows.IDs, finest, levels); err != nil {
			return note, err
		}
	}
	if options.GetValidate() {
		d, err := items.Measure(ctx, nil)
		if err != nil {
			return note, err
		}
		p := input.Proximities{Source: d, Table: &prepare.Table{Dense: items.Observations, Weights: items.Weights, Categorical: items.Metric.Categorical}}
		if note.Found.Validation, err = p.Validate(ctx, result.Labels, input.ValidationSample, t.Spec().GetSeed()); err != nil {
			return note, err
		}
	}
	return note, t.WriteLabels(ctx, plan.OutputLabels, &concordv1.Labels{Ids: rows.IDs, Clusters: clusters, Confidences: ensemble.ByRow(rows, result.Confidences, 1, 0).Data})
}

// ensembleByRow returns the labels of the rows, without weights.
func ensembleByRow(rows ensemble.ItemRows, e *consensus.Ensemble) *consensus.Ensemble {
	return &consensus.Ensemble{Labels: ensemble.ByRow(rows, e.Labels.Data, e.Runs(), consensus.Missing), Clusters: e.Clusters, Pairwise: e.Pairwise}
}
