package cluster

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/data/prepare"
	"github.com/concord/concord/internal/job/ensemble"
	"github.com/concord/concord/internal/job/input"
	"github.com/concord/concord/internal/job/plan"
	"github.com/concord/concord/internal/method/choose"
	"github.com/concord/concord/internal/method/consensus"
	"github.com/concord/concord/internal/method/model"
	"github.com/concord/concord/internal/method/online"
	"github.com/concord/concord/internal/node/wire"
	"github.com/concord/concord/internal/num/matrix"
	nodev1 "github.com/concord/concord/proto/concord/node/v1"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

// blobPrevious holds a previousBlock for each block of the data.
const blobPrevious = "previous"

// previousBlock is what the previous model makes of the fitted points that a block has, which have these keys.
type previousBlock struct {
	online.Previous
	Keys []uint64
}

// successionNote is how a consensus follows the previous model.
type successionNote struct {
	Numbers []int32 // for each cluster
	Events  []online.Event
	Kept    bool
}

// recall has the job's model, if it has one, label the fitted points.
func (c *clusterPlan) recall() error {
	if len(c.Work.GetModel()) == 0 {
		return nil
	}
	inputs := c.blobs.Only(input.BlobPoints, plan.BlobRecipe)
	inputs[plan.OutputModel] = c.Work.GetModel()
	tasks := blockTasks(c.Planner, stepRecall, plan.None{}, inputs)
	for i := range tasks {
		tasks[i].Memory += plan.TotalSize(inputs[input.BlobPoints]) + 64*int64(c.prepared.Points)
	}
	recalled, err := plan.Run(c.Planner, "previous", tasks...)
	c.blobs.Add(recalled.Blobs)
	if !c.refitted {
		c.summary.Warnings = append(c.summary.Warnings, recalled.Notes[0]...)
	}
	return err
}

var stepRecall = plan.NewStep("recall", recallBlock)

// recallBlock returns any warnings.
func recallBlock(ctx context.Context, t *plan.Task, _ plan.None) ([]string, error) {
	points, err := input.ReadPoints(ctx, t, input.BlobPoints)
	if err != nil {
		return nil, err
	}
	l, err := ensemble.NewMatcher(ctx, t, points.Keys)
	if err != nil {
		return nil, err
	}
	m, err := ensemble.ReadAdapted(ctx, t, l.Source.Schema)
	if err != nil {
		return nil, fmt.Errorf("--previous: %w", err)
	}
	r, err := newRecaller(m, l)
	if err == nil {
		err = l.EachMatched(ctx, func(chunk ensemble.MatchedChunk, firstRow int) error { return r.add(ctx, chunk, firstRow) })
	}
	if err != nil {
		return nil, fmt.Errorf("--previous: %w", err)
	}
	return absenceWarnings(m, "the previous model"), t.Write(ctx, blobPrevious, r.block)
}

// recaller fills a previousBlock.
type recaller struct {
	model    *ensemble.Adapted
	compared model.Model
	binding  *prepare.Binding
	seen     []bool // by fitted point
	block    previousBlock
}

func newRecaller(m *ensemble.Adapted, l *ensemble.Labeller) (r *recaller, err error) {
	r = &recaller{model: m, seen: make([]bool, len(l.Fitted))}
	var clusters []int
	for _, run := range m.AllRuns {
		clusters = append(clusters, run.Centroids.Rows)
	}
	runs := online.RunsToCompare(clusters)
	r.compared.Runs = matrix.Pick(m.AllRuns, runs)
	r.block.Previous = online.Previous{IDs: m.Numbers, LastID: m.LastNumber, Shares: m.Shares, Escapes: m.Escapes, Intake: m.Intake, Clusters: matrix.Pick(clusters, runs)}
	r.block.Runs.Cols = len(runs)
	r.binding, err = m.Recipe.Bind(l.Source.Schema)
	return r, err
}

func (r *recaller) add(ctx context.Context, chunk ensemble.MatchedChunk, firstRow int) error {
	if slices.Max(chunk.Points) < 0 {
		return nil
	}
	prepared, err := r.binding.Prepare(chunk.Stored, firstRow)
	if err != nil {
		return err
	}
	var rows []int32
	for row, point := range chunk.Points {
		if point >= 0 && !r.seen[point] && prepared.Usable[row] {
			rows, r.seen[point] = append(rows, int32(row)), true
		}
	}
	if len(rows) == 0 {
		return nil
	}
	labels := model.NewLabels(chunk.Rows)
	if err := r.model.LabelRows(ctx, prepared, rows, labels); err != nil {
		return err
	}
	b := &r.block
	for _, row := range rows {
		_, known := r.model.Doubtful.Find(prepared.Keys[row])
		novel := !known && (labels.Novelties[row] > 1 || labels.Clusters[row] < 0)
		b.Keys, b.Old, b.Novel = append(b.Keys, chunk.Keys[row]), append(b.Old, labels.Clusters[row]), append(b.Novel, novel)
		b.Remote = append(b.Remote, novel || !known && r.model.IsRemote(labels.Novelties[row]))
	}
	b.Runs.Rows, b.Runs.Data = len(b.Keys), append(b.Runs.Data, r.compared.BaseLabels(prepared.Dense, rows).Data...)
	return nil
}

// readPrevious joins the input blobPrevious for the points with these keys. One that the model could not take is novel.
func readPrevious(ctx context.Context, t *plan.Task, keys []uint64) (all online.Previous, err error) {
	points := ensemble.PlaceByKey(keys)
	for i, blob := range slices.Backward(t.Input(blobPrevious)) { // of equal points, the first row counts
		var block previousBlock
		if err := t.Read(ctx, blob, &block); err != nil {
			return all, err
		}
		if i == len(t.Input(blobPrevious))-1 {
			all = block.Previous
			all.Old, all.Novel = slices.Repeat([]int32{-1}, len(keys)), slices.Repeat([]bool{true}, len(keys))
			all.Remote = make([]bool, len(keys))
			all.Runs = matrix.New[uint16](len(keys), block.Runs.Cols)
		}
		for row, key := range block.Keys {
			if point, fitted := points[key]; fitted {
				all.Old[point], all.Novel[point], all.Remote[point] = block.Old[row], block.Novel[row], block.Remote[row]
				copy(all.Runs.Row(int(point)), block.Runs.Row(row))
			}
		}
	}
	return all, nil
}

// followPrevious revises a fresh verdict on the points with these keys, numbers its clusters, and writes what the next job needs of them.
func followPrevious(ctx context.Context, t *plan.Task, keys []uint64, p consensus.Problem, fresh *choose.Verdict, adopt func([]int32) (*choose.Verdict, error)) (*choose.Verdict, *successionNote, error) {
	previous, err := readPrevious(ctx, t, keys)
	if err != nil {
		return nil, nil, err
	}
	r, err := previous.Revise(p, fresh, adopt)
	if err != nil {
		return nil, nil, err
	}
	note := &successionNote{Numbers: r.IDs(), Events: r.Events, Kept: r.Kept}
	for c, number := range note.Numbers {
		if number == 0 { // it is empty
			r.LastID++
			note.Numbers[c] = r.LastID
		}
	}
	if r.LastID > wire.MaxClusterNumber {
		return nil, nil, fault.TooLargef("the chain of models has used all %d cluster numbers: leave --previous out, to start again from 1", wire.MaxClusterNumber)
	}
	return r.Verdict, note, ensemble.WriteModelPart(ctx, t, plan.OutputModel, &nodev1.Model{LastNumber: r.LastID, Escapes: r.Escapes, Intake: r.Intake})
}

// describeSuccession puts the events into the summary, also in words.
func (c *clusterPlan) describeSuccession() {
	const maxWorded = 20
	events := c.fitted.Succession.Events
	var words []string
	for _, e := range events {
		c.summary.Events = append(c.summary.Events, &concordv1.ClusterEvent{Kind: e.Kind, Cluster: e.Cluster, Other: e.Other})
		switch e.Kind {
		case online.Born:
			words = append(words, fmt.Sprintf("cluster %d was born", e.Cluster))
		case online.Split:
			words = append(words, fmt.Sprintf("cluster %d split from %d", e.Cluster, e.Other))
		case online.Merged:
			words = append(words, fmt.Sprintf("cluster %d merged into %d", e.Cluster, e.Other))
		default:
			words = append(words, fmt.Sprintf("cluster %d is gone", e.Cluster))
		}
	}
	switch {
	case len(words) == 0:
		words = []string{"no cluster was born, merged, split or gone"}
	case len(words) > maxWorded:
		words = append(words[:maxWorded], fmt.Sprintf("and %d more events", len(events)-maxWorded))
	}
	c.reasonf("since the previous result: %s", strings.Join(words, "; "))
}
