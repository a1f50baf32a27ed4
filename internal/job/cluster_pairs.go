package job

import (
	"cmp"
	"context"

	"github.com/concord/concord/internal/base"
	"github.com/concord/concord/internal/consensus"
	"github.com/concord/concord/internal/fault"
	"github.com/concord/concord/internal/kernel"
	"github.com/concord/concord/internal/numbering"
	"github.com/concord/concord/internal/packed"
	"github.com/concord/concord/internal/prepare"
	"github.com/concord/concord/internal/random"
	"github.com/concord/concord/internal/resample"
	"github.com/concord/concord/internal/wire"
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
	return outcome(&concordv1.Summary{Kind: &concordv1.Summary_Cluster{Cluster: c.summary}}, c.blobs, outputLabels, outputTree, outputMatrix, outputView), nil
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
	method, err := clusterMethod(c.options)
	if err != nil {
		return err
	}
	baseK, err := baseRangeOf(c.options, method, c.prepared)
	if err != nil {
		return err
	}
	runs := cmp.Or(int(c.options.GetRuns()), defaultRuns)
	leaves, memory, err := treeLeaves(c.options, method, c.prepared, runs)
	if err != nil {
		return err
	}
	var tasks []taskPlan
	for first, each := 0, b.runsPerTask(c.prepared, runs, 1, baseK.High); first < runs; first += each {
		tasks = append(tasks, taskPlan{
			step: stepRuns, inputs: c.blobs.only(blobSpace), memory: b.runMemory(c.prepared, baseK.High),
			arguments: runsArguments{First: first, Count: min(each, runs-first), BaseK: baseK, Population: c.prepared.population()},
		})
	}
	trained, err := runRound[runsNote](c.planner, "runs", tasks...)
	if err != nil {
		return err
	}
	c.blobs.add(trained.blobs)
	c.describeRuns(trained.notes, baseK)
	found, blobs, err := runSerial[*concordv1.ClusterSummary](c.planner, "consensus", taskPlan{
		step: stepConsensus, inputs: c.blobs.only(blobSpace, blobRows, blobPartitions), memory: memory + totalSize(c.blobs[blobSpace]),
		arguments: consensusArguments{Method: method.Name, K: k, Leaves: leaves},
	})
	if err != nil {
		return err
	}
	c.blobs.add(blobs)
	sizes := found.GetSizes()
	c.summary.Validation, c.summary.Warnings = found.GetValidation(), validationWarnings(found.GetValidation())
	c.summary.Items, c.summary.Features, c.summary.Preparation = int32(c.prepared.Items), int32(c.prepared.Features), c.prepared.summary()
	c.summary.Method, c.summary.K, c.summary.Sizes = method.Name, int32(len(sizes)), sizes
	if len(sizes) < k {
		c.warnf("%s ended with %d clusters, fewer than the %d asked for", method.Name, len(sizes), k)
	}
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
		labels, err := runner.Run(ctx, draw, features, []int{a.BaseK.at(run)}, source)
		if err != nil {
			return note, err
		}
		partitions.Runs = append(partitions.Runs, &nodev1.Partition{Clusters: int32(a.BaseK.at(run)), Labels: packed.Bytes(labels[0]), Unsampled: packed.Bytes(draw.Others)})
	}
	return note, t.write(ctx, blobPartitions, partitions)
}

// combineOnPairs writes every result but the matrix, and returns the clusters' sizes and validation.
func combineOnPairs(ctx context.Context, t *task, a consensusArguments) (*concordv1.ClusterSummary, error) {
	items, err := t.items(ctx)
	if err != nil {
		return nil, err
	}
	rows, err := t.itemRows(ctx)
	if err != nil {
		return nil, err
	}
	runs, err := t.trainedRuns(ctx, items.Weights)
	if err != nil {
		return nil, err
	}
	method, err := consensus.MethodNamed(a.Method)
	if err != nil {
		return nil, err
	}
	options := t.spec().GetCluster()
	problem := consensus.Problem{Ensemble: runs.counted, K: a.K, MinSize: float64(options.GetMinSize()), Seed: t.spec().GetSeed()}
	if problem.Points, err = items.Sketch(ctx); err != nil {
		return nil, err
	}
	result, err := consensus.Combine(ctx, problem, method, a.Leaves, runs.complete)
	if err != nil {
		return nil, err
	}
	if result.Tree != nil && result.Groups.Exact {
		if err := t.writeTree(ctx, outputTree, consensus.SpreadTree(consensus.Edges(result.Tree), byRow(rows, result.Groups.Of, 1, -1).Data)); err != nil {
			return nil, err
		}
	}
	if options.GetMatrix() {
		if err := t.write(ctx, blobEnsemble, wire.EncodeEnsemble(ensembleByRow(rows, runs.counted))); err != nil {
			return nil, err
		}
	}
	clusters, sizes := numbering.All(byRow(rows, result.Labels, 1, -1).Data)
	found := &concordv1.ClusterSummary{Sizes: sizes}
	if options.GetValidate() {
		d, err := items.Measure(ctx, nil)
		if err != nil {
			return nil, err
		}
		p := proximities{Source: d, table: &prepare.Table{Dense: items.Observations, Weights: items.Weights, Categorical: items.Metric.Categorical}}
		if found.Validation, err = p.validate(ctx, result.Labels, validationSample, problem.Seed); err != nil {
			return nil, err
		}
	}
	return found, t.writeLabels(ctx, outputLabels, &concordv1.Labels{Ids: rows.ids, Clusters: clusters, Confidences: byRow(rows, result.Confidences, 1, 0).Data})
}

// ensembleByRow returns the labels of the rows, without weights.
func ensembleByRow(rows itemRows, e *consensus.Ensemble) *consensus.Ensemble {
	return &consensus.Ensemble{Labels: byRow(rows, e.Labels.Data, e.Runs(), consensus.Missing), Clusters: e.Clusters, Pairwise: e.Pairwise}
}
