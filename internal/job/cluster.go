package job

import (
	"fmt"

	nodev1 "github.com/concord/concord/proto/concord/node/v1"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

func clusterKind() kind {
	return kind{check: checkCluster, plan: planCluster, steps: map[string]step{
		stepPrepare:   prepareStep(),
		stepRuns:      stepOf(trainRuns),
		stepPart:      stepOf(makePart),
		stepAgreement: stepOf(measureAgreement),
		stepConsensus: stepOf(buildConsensus),
		stepLabel:     stepOf(labelBlock),
		stepNumber:    stepOf(numberBlock),
		stepItemize:   stepOf(itemize),
		stepValidate:  stepOf(validateFit),
		stepTraits:    stepOf(findTraits),
		stepView:      stepOf(viewCluster),
		stepMatrix:    stepOf(writeMatrixRows),
	}}
}

// clusterPlan is prepare → runs → consensus → label blocks. Each stage adds to
// the blobs and to the summary.
type clusterPlan struct {
	*planner
	options  *concordv1.ClusterOptions
	prepared prepareNote
	fitted   consensusNote
	numbers  []int32 // that users see, for each of the fit's clusters
	blobs    inputs
	summary  *concordv1.ClusterSummary
}

func planCluster(p *planner) (*nodev1.Outcome, error) {
	c := &clusterPlan{planner: p, options: p.work.GetSpec().GetCluster(), summary: &concordv1.ClusterSummary{}}
	for _, stage := range []func() error{c.prepare, c.fit, c.label, c.traits, c.validate, c.view, c.export} {
		if err := stage(); err != nil {
			return nil, err
		}
	}
	summary := &concordv1.Summary{Kind: &concordv1.Summary_Cluster{Cluster: c.summary}}
	return outcome(summary, c.blobs, outputLabels, outputLevels, outputTree, outputModel, outputOutliers, outputMatrix, outputView), nil
}

func (c *clusterPlan) prepare() (err error) {
	metric := c.options.GetMetric()
	if metric == "euclidean" {
		metric = ""
	}
	c.prepared, c.blobs, err = planPrepare(c.planner, prepareArguments{
		Limit: sampleLimit(c.options), Metric: metric, Clusters: int(c.options.GetK()), Arrange: true, Specimens: true,
		KeepFeatures: clusterResampling(c.options).featureFraction < 1,
	})
	if err != nil {
		return err
	}
	c.summary.Items, c.summary.Features, c.summary.Preparation = int32(c.prepared.Items), int32(c.prepared.Features), c.prepared.summary()
	return c.prepared.checkK(int(c.options.GetK()))
}

func (c *clusterPlan) label() error {
	blocks := blockTasks(c.planner, stepLabel, c.blobs.only(blobRecipe, blobFit, outputModel))
	labelled, err := runRound[labelNote](c.planner, "label", blocks...)
	if err != nil {
		return err
	}
	all := total(labelled.notes)
	numbers, sizes := all.Numbers()
	c.summary.Outliers = int32(all.Outliers)
	c.describeSizes(sizes)
	for len(numbers) < c.fitted.K {
		numbers = append(numbers, int32(len(numbers)+1))
	}
	c.numbers = numbers
	levels, described := numberLevels(c.fitted.Levels, all.Finest)
	c.summary.Levels = described
	tasks := numberTasks(labelled.blobs[blobBlock], numbers, levels)
	numbered, err := runRound[none](c.planner, "label", append(tasks, c.itemizeTasks()...)...)
	c.blobs.add(numbered.blobs)
	return err
}

func (c *clusterPlan) export() error {
	if !c.options.GetMatrix() {
		return nil
	}
	written, err := runRound[none](c.planner, "matrix", matrixTasks(c.blobs[blobEnsemble], c.prepared.Items)...)
	c.blobs.add(written.blobs)
	return err
}

func (c *clusterPlan) warnf(format string, args ...any) {
	c.summary.Warnings = append(c.summary.Warnings, fmt.Sprintf(format, args...))
}
