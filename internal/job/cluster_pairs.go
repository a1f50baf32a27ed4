package job

import (
	"cmp"
	"context"

	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/core/packed"
	"github.com/concord/concord/internal/core/random"
	"github.com/concord/concord/internal/data/prepare"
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

// clusterOnPairsKind is a cluster job whose base works on distances. It fits every item and makes no model.
func clusterOnPairsKind() kind {
	return kind{check: checkCluster, plan: planClusterOnPairs, steps: map[string]step{
		stepHolds:     holdsStep(),
		stepSpace:     stepOf(locateByPairs),
		stepRuns:      stepOf(runOnPairs),
		stepConsensus: stepOf(combineOnPairs),
		stepView:      stepOf(viewOnPairs),
		stepMatrix:    stepOf(writeMatrixRows),
	}}
}

func planClusterOnPairs(p *planner) (*nodev1.Outcome, error) {
	c := &clusterPlan{planner: p, options: p.work.GetSpec().GetCluster(), summary: &concordv1.ClusterSummary{}}
	if err := c.fitOnPairs(); err != nil {
		return nil, err
	}
	if err := c.view(); err != nil {
		return nil, err
	}
	if err := c.export(); err != nil {
		return nil, err
	}
	return outcome(&concordv1.Summary{Kind: &concordv1.Summary_Cluster{Cluster: c.summary}}, c.blobs, outputLabels, outputLevels, outputTree, outputMatrix, outputView), nil
}

func (c *clusterPlan) fitOnPairs() (err error) {
	b, k := baseOf(c.options), int(c.options.GetK())
	if c.options.GetSample() > 0 {
		return fault.Invalidf("--sample needs a model to label the other items, and only --base kmeans makes one")
	}
	if c.prepared, c.blobs, err = planSpace(c.planner, b, clusterResampling(c.options), k, func(int) error { return nil }); err != nil {
		return err
	}
	if err := c.prepared.checkK(k); err != nil {
		return err
	}
	err = c.fitWith(fitting{
		runTasks: func(runs runsArguments) (tasks []taskPlan) {
			for done, each := 0, b.runsPerTask(c.prepared, runs.Count, 1, runs.BaseK.High); done < runs.Count; done += each {
				part := runs
				part.First, part.Count = runs.First+done, min(each, runs.Count-done)
				tasks = append(tasks, taskPlan{step: stepRuns, inputs: c.blobs.only(blobSpace), memory: b.runMemory(c.prepared, runs.BaseK.High), arguments: part})
			}
			return tasks
		},
		runCost:   func(choose.Range) float64 { return 50 * float64(c.prepared.Points) * float64(c.prepared.Points) },
		consensus: []string{blobSpace, blobRows, blobPartitions},
	})
	if err != nil {
		return err
	}
	c.summary.Items, c.summary.Features, c.summary.Preparation = int32(c.prepared.Items), int32(c.prepared.Features), c.prepared.summary()
	c.summary.Warnings = append(c.summary.Warnings, validationWarnings(c.summary.GetValidation())...)
	c.describeSizes(c.summary.GetSizes())
	return nil
}

func runOnPairs(ctx context.Context, t *task, a runsArguments) (runsNote, error) {
	note, options := runsNote{Kernel: kernel.Name(), Errors: make([]float64, a.Count)}, t.spec().GetCluster()
	items, err := t.items(ctx)
	if err != nil {
		return note, err
	}
	runner := base.Runner{Space: items.Space, Assign: true}
	if runner.Algorithm, err = baseOf(options).algorithm(cmp.Or(int(options.GetIters()), defaultIters)); err != nil {
		return note, err
	}
	resampling, population, partitions := clusterResampling(options), resample.NewPopulation(items.Weights, a.Population), &nodev1.Partitions{}
	for run := a.First; run < a.First+a.Count; run++ {
		source := random.New(t.spec().GetSeed(), stepRuns, run)
		draw, features := resampling.draw(population, items.Features(), source)
		labels, err := runner.Run(ctx, draw, features, []int{a.BaseK.At(run)}, source)
		if err != nil {
			return note, err
		}
		partitions.Runs = append(partitions.Runs, &nodev1.Partition{Clusters: int32(a.BaseK.At(run)), Labels: packed.Bytes(labels[0]), Unsampled: packed.Bytes(draw.Others)})
	}
	return note, t.write(ctx, blobPartitions, partitions)
}

// combineOnPairs writes every result but the matrix, and adds the clusters' sizes and validation to the note.
func combineOnPairs(ctx context.Context, t *task, a consensusArguments) (note consensusNote, err error) {
	items, err := t.items(ctx)
	if err != nil {
		return note, err
	}
	rows, err := t.itemRows(ctx)
	if err != nil {
		return note, err
	}
	runs, err := t.trainedRuns(ctx, items.Weights)
	if err != nil {
		return note, err
	}
	points, err := items.Coordinates(ctx, base.ManyLandmarks)
	if err != nil {
		return note, err
	}
	result, note, err := t.decide(ctx, a, points, runs)
	if err != nil {
		return note, err
	}
	options := t.spec().GetCluster()
	if note.Tree {
		if err := t.writeTree(ctx, outputTree, consensus.SpreadTree(consensus.Edges(result.Tree), byRow(rows, result.Groups.Of, 1, -1).Data)); err != nil {
			return note, err
		}
	}
	if options.GetMatrix() {
		if result.Runs != nil {
			runs.counted = runs.counted.Select(result.Runs)
		}
		if err := t.write(ctx, blobEnsemble, wire.EncodeEnsemble(ensembleByRow(rows, runs.counted))); err != nil {
			return note, err
		}
	}
	clusters, sizes := numbering.All(byRow(rows, result.Labels, 1, -1).Data)
	note.Found.Sizes = sizes
	if result.Levels != nil {
		finest := byRow(rows, result.Finest, 1, -1).Data
		levels, described := numberLevels(result.Levels, numbering.Count(finest, 0))
		note.Found.Levels = described
		if err := t.writeLevels(ctx, rows.ids, finest, levels); err != nil {
			return note, err
		}
	}
	if options.GetValidate() {
		d, err := items.Measure(ctx, nil)
		if err != nil {
			return note, err
		}
		p := proximities{Source: d, table: &prepare.Table{Dense: items.Observations, Weights: items.Weights, Categorical: items.Metric.Categorical}}
		if note.Found.Validation, err = p.validate(ctx, result.Labels, validationSample, t.spec().GetSeed()); err != nil {
			return note, err
		}
	}
	return note, t.writeLabels(ctx, outputLabels, &concordv1.Labels{Ids: rows.ids, Clusters: clusters, Confidences: byRow(rows, result.Confidences, 1, 0).Data})
}

// ensembleByRow returns the labels of the rows, without weights.
func ensembleByRow(rows itemRows, e *consensus.Ensemble) *consensus.Ensemble {
	return &consensus.Ensemble{Labels: byRow(rows, e.Labels.Data, e.Runs(), consensus.Missing), Clusters: e.Clusters, Pairwise: e.Pairwise}
}
