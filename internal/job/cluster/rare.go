package cluster

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"

	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/data/prepare"
	"github.com/concord/concord/internal/job/ensemble"
	"github.com/concord/concord/internal/job/input"
	"github.com/concord/concord/internal/job/plan"
	"github.com/concord/concord/internal/method/model"
	"github.com/concord/concord/internal/method/rare"
	"github.com/concord/concord/internal/num/kmeans"
	"github.com/concord/concord/internal/num/matrix"
)

// A sample misses the clusters that are very rare. So each block keeps the rows that the model explains
// worst, and if some of those form groups, they join the sample and the job is fitted a second time.
const blobUnexplained = "unexplained"

// secondLook says whether the blocks of a job of so many items keep such rows. Without items they do not.
type secondLook struct{ Items int }

func (c *clusterPlan) secondLook() secondLook {
	if c.refitted || c.prepared.Points == c.prepared.Distinct || c.options.GetK() == 1 {
		return secondLook{}
	}
	return secondLook{c.prepared.Items}
}

// maxUnexplained is the most rows that are searched for groups.
const maxUnexplained = 4000

// limit returns how many a block of so many rows keeps. It is more than its share, as a cluster may lie in one block.
func (s secondLook) limit(rows int) int {
	const inAll, minKept = 200_000, 300
	if s.Items == 0 {
		return 0
	}
	return min(max(inAll*rows/s.Items, minKept), maxUnexplained)
}

// unexplained is some novel rows that were not fitted.
type unexplained struct {
	Points prepare.Points
	Whole  matrix.Dense[float32] // the points before projection; empty without one
	Fits   []rare.Fit
	Reach  float32 // the model's
}

// gather adds the novel rows of a chunk, and keeps at least the limit that lie furthest out.
func (u *unexplained) gather(l *ensemble.Labeller, chunk ensemble.MatchedChunk, labels model.Labels, limit int) error {
	if limit == 0 {
		return nil
	}
	var rows []int32
	for _, row := range chunk.Others {
		if labels.Novelties[row] > 1 {
			rows = append(rows, row)
		}
	}
	if len(rows) == 0 {
		return nil
	}
	m, err := l.Model()
	if err != nil {
		return err
	}
	all := prepare.Points{Dense: chunk.Dense, Keys: chunk.Keys, Residuals: chunk.Residuals, Weights: make([]float64, chunk.Rows)}
	more := unexplained{Points: all.Reorder(rows), Reach: m.Reach()}
	for _, row := range rows {
		more.Fits = append(more.Fits, rare.Fit{Distance: more.Reach * labels.Novelties[row], Cluster: labels.Clusters[row], Confidence: labels.Confidences[row]})
	}
	if chunk.Residuals != nil {
		more.Whole, err = l.Unprojected(chunk, rows)
	}
	u.add(more, limit)
	return err
}

func (u *unexplained) add(more unexplained, limit int) {
	u.Points.Append(more.Points)
	u.Whole = matrix.Dense[float32]{Rows: u.Whole.Rows + more.Whole.Rows, Cols: more.Whole.Cols, Data: append(u.Whole.Data, more.Whole.Data...)}
	u.Fits, u.Reach = append(u.Fits, more.Fits...), more.Reach
	if u.Points.Rows > 2*limit {
		u.keep(limit)
	}
}

// keep leaves the limit distinct rows that lie furthest out, in the order of their keys, which is as good as random.
func (u *unexplained) keep(limit int) {
	keys, rows := u.Points.Keys, matrix.Count(u.Points.Rows)
	byKey := func(a, b int32) int { return cmp.Compare(keys[a], keys[b]) }
	slices.SortFunc(rows, func(a, b int32) int { return cmp.Or(cmp.Compare(u.Fits[b].Distance, u.Fits[a].Distance), byKey(a, b)) })
	rows = slices.CompactFunc(rows, func(a, b int32) bool { return keys[a] == keys[b] })
	rows = rows[:min(len(rows), limit)]
	slices.SortFunc(rows, byKey)
	u.Points, u.Fits = u.Points.Reorder(rows), matrix.Pick(u.Fits, rows)
	if u.Whole.Rows > 0 {
		u.Whole = u.Whole.Select(rows)
	}
}

// refitWithRare looks for groups among the unexplained rows. If it finds a new one, it fits the job again with them.
func (c *clusterPlan) refitWithRare(all labelNote, labelled plan.Inputs) (found bool, err error) {
	rows := all.Unexplained
	if rows < rare.MinSize {
		return false, nil
	}
	inputs := plan.Inputs{input.BlobPoints: c.blobs[input.BlobPoints], blobUnexplained: labelled[blobUnexplained]}
	perRow := plan.TotalSize(inputs[blobUnexplained]) / int64(rows)
	looked, err := plan.Run(c.Planner, "label", stepRare.Call(all.Sizes, plan.Needs{
		Inputs: inputs, Memory: 16<<20 + 5*plan.TotalSize(inputs[input.BlobPoints]) + 8*perRow*int64(min(rows, maxUnexplained)),
	}))
	if err != nil || looked.Notes[0].Groups == 0 {
		return false, err
	}
	c.summary, c.refitted = c.unfitted, true
	c.reasonf("fitted a second time, as the items that the sample explained worst formed %s", fault.Counted(looked.Notes[0].Groups, "rare group"))
	c.prepared.Points += looked.Notes[0].Points
	c.prepared.Distinct = max(c.prepared.Distinct, c.prepared.Points)
	for _, name := range []string{BlobPartitions, ensemble.BlobFit, plan.OutputModel, blobPrevious} {
		delete(c.blobs, name)
	}
	maps.Copy(c.blobs, looked.Blobs)
	if err := c.recall(); err != nil {
		return true, err
	}
	return true, c.fit()
}

type rareNote struct{ Groups, Points int }

var stepRare = plan.NewStep("rare", addRareGroups)

// addRareGroups writes the points with those of the groups that it finds, if there are any. Sizes are the clusters'.
func addRareGroups(ctx context.Context, t *plan.Task, sizes []int) (rareNote, error) {
	const maxOperations = 4e9 // of comparing every two rows
	var worst unexplained
	for _, blob := range t.Input(blobUnexplained) {
		var more unexplained
		if err := t.ReadOnce(ctx, blob, &more); err != nil {
			return rareNote{}, err
		}
		worst.add(more, maxUnexplained)
	}
	worst.keep(min(maxUnexplained, int(math.Sqrt(maxOperations/float64(max(worst.Whole.Cols, worst.Points.Cols))))))
	if worst.Whole.Rows == 0 {
		worst.Whole = worst.Points.Dense
	}
	members, groups, err := rare.Find(ctx, worst.Whole, worst.Fits, worst.Reach, sizes)
	if err != nil || groups == 0 {
		return rareNote{}, err
	}
	sample, err := input.ReadPoints(ctx, t, input.BlobPoints)
	if err != nil {
		return rareNote{}, err
	}
	// Each weighs as much as a sampled point does, or no run would draw it.
	added := worst.Points.Reorder(members)
	added.Weights = slices.Repeat([]float64{matrix.Sum(sample.Weights) / float64(sample.Rows)}, added.Rows)
	added.Append(*sample)
	order, err := kmeans.Arrange(ctx, added.Dense)
	if err != nil {
		return rareNote{}, err
	}
	return rareNote{groups, len(members)}, input.WritePoints(ctx, t, input.BlobPoints, added.Reorder(order))
}
