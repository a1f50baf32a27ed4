// Package cluster is the main job, which finds clusters by the consensus of many runs, and predict.
package cluster

import (
	"fmt"

	"github.com/concord/concord/internal/job/describe"
	"github.com/concord/concord/internal/job/ensemble"
	"github.com/concord/concord/internal/job/input"
	"github.com/concord/concord/internal/job/plan"
	nodev1 "github.com/concord/concord/proto/concord/node/v1"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

// Kind is the cluster job.
var Kind = plan.Kind{Check: checkCluster, Plan: planCluster}

// clusterPlan is prepare → runs → consensus → label blocks. Each stage adds to
// the blobs and to the summary.
type clusterPlan struct {
	*plan.Planner
	options  *concordv1.ClusterOptions
	prepared input.Prepared
	fitted   consensusNote
	blobs    plan.Inputs
	summary  *concordv1.ClusterSummary
	// unfitted is the summary before a fit was described in it, and refitted says that a second fit has replaced that one.
	unfitted *concordv1.ClusterSummary
	refitted bool
}

func planCluster(p *plan.Planner) (*nodev1.Outcome, error) {
	c := &clusterPlan{Planner: p, options: p.Work.GetSpec().GetCluster(), summary: &concordv1.ClusterSummary{}}
	stages := []func() error{c.prepare, c.recall, c.fit, c.label, c.validate}
	if !ensemble.BaseOf(c.options).Centroids {
		stages = []func() error{c.fitDirectly}
	}
	for _, stage := range append(stages, c.describe, c.view, c.export) {
		if err := stage(); err != nil {
			return nil, err
		}
	}
	summary := &concordv1.Summary{Kind: &concordv1.Summary_Cluster{Cluster: c.summary}}
	return plan.Outcome(summary, c.blobs, plan.OutputLabels, outputLevels, plan.OutputTree, plan.OutputModel, outputOutliers,
		describe.OutputMarkers, describe.OutputExemplars, ensemble.OutputMatrix, ensemble.OutputMap, ensemble.OutputView), nil
}

func (c *clusterPlan) prepare() (err error) {
	metric := c.options.GetMetric()
	if metric == "euclidean" {
		metric = ""
	}
	c.prepared, c.blobs, err = input.PlanPrepare(c.Planner, input.PrepareArguments{
		Limit: sampleLimit(c.options), Metric: metric, Clusters: int(c.options.GetK()), Arrange: true,
		KeepFeatures: resamplingOf(c.options).FeatureFraction < 1,
	})
	if err != nil {
		return err
	}
	c.summary.Items, c.summary.Features, c.summary.Preparation = int32(c.prepared.Items), int32(c.prepared.Features), c.prepared.Summary()
	return c.prepared.CheckK(int(c.options.GetK()))
}

func (c *clusterPlan) label() error {
	blocks := blockTasks(c.Planner, stepLabel, c.secondLook(), c.blobs.Only(plan.BlobRecipe, ensemble.BlobFit, plan.OutputModel))
	labelled, err := plan.Run(c.Planner, "label", blocks...)
	if err != nil {
		return err
	}
	all := total(labelled.Notes)
	if found, err := c.refitWithRare(all, labelled.Blobs); err != nil {
		return err
	} else if found {
		return c.label()
	}
	numbers, sizes := all.Numbers()
	var steady []int32
	if c.fitted.Succession != nil {
		steady = c.fitted.Succession.Numbers
		numbers, sizes = steady, all.SizesUnder(steady)
	}
	c.summary.Outliers, c.summary.Noise = int32(all.Outliers), int32(all.Noise)
	c.describeSizes(sizes)
	for len(numbers) < c.fitted.K {
		numbers = append(numbers, int32(len(numbers)+1))
	}
	levels, described := numberLevels(c.fitted.Levels, all.Finest, steady)
	c.summary.Levels = described
	tasks := numberTasks(labelled.Blobs[blobBlock], numbers, levels)
	numbered, err := plan.Run(c.Planner, "label", append(tasks, c.itemizeTasks()...)...)
	c.blobs.Add(numbered.Blobs)
	return err
}

func (c *clusterPlan) describe() error {
	s := c.summary
	found, err := describe.Plan(c.Planner, describe.Clustering{K: int(s.GetK()), Width: c.prepared.Width, Blobs: c.blobs}, c.options.GetMarkers())
	s.Traits, s.Descriptions, s.Associations, s.MarkerSample = found.Traits, found.Descriptions, found.Associations, found.MarkerSample
	s.Warnings = append(s.Warnings, found.Warnings...)
	return err
}

func (c *clusterPlan) export() error {
	if !c.options.GetMatrix() {
		return nil
	}
	written, err := plan.Run(c.Planner, "matrix", ensemble.MatrixTasks(c.blobs, c.prepared.Items)...)
	c.blobs.Add(written.Blobs)
	return err
}

func (c *clusterPlan) warnf(format string, args ...any) {
	c.summary.Warnings = append(c.summary.Warnings, fmt.Sprintf(format, args...))
}
