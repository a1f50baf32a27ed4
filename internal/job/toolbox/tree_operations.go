package toolbox

import (
	"bytes"
	"cmp"
	"context"
	"math"
	"slices"
	"strconv"

	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/data/prepare"
	"github.com/concord/concord/internal/job/input"
	"github.com/concord/concord/internal/job/plan"
	"github.com/concord/concord/internal/num/hierarchy"
	"github.com/concord/concord/internal/num/matrix"
	"github.com/concord/concord/internal/num/numbering"
	"github.com/concord/concord/internal/render/dendrogram"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

func treeOperations() map[string]func(*treeTask, context.Context) error {
	return map[string]func(*treeTask, context.Context) error{
		"cut":          (*treeTask).labels,
		"inconsistent": (*treeTask).inconsistent,
		"cophenet":     (*treeTask).cophenet,
		"order":        (*treeTask).order,
		"leaders":      (*treeTask).leaders,
		"newick":       (*treeTask).newick,
		"draw":         (*treeTask).draw,
	}
}

func (t *treeTask) labels(ctx context.Context) error {
	labels := &concordv1.Labels{Clusters: t.clusters}
	if t.data != nil {
		labels.Ids, labels.Clusters = t.data.Items.IDs, t.data.Spread(t.clusters)
	}
	return t.WriteLabels(ctx, "labels", labels)
}

func (t *treeTask) inconsistent(ctx context.Context) error {
	rows, err := t.tree.Inconsistency(ctx, int(cmp.Or(t.options.GetDepth(), defaultDepth)))
	if err != nil {
		return err
	}
	return t.WriteColumns(ctx, "inconsistency", rows, inconsistencyColumns()...)
}

// cophenet leaves the distances to be derived.
func (t *treeTask) cophenet(ctx context.Context) error {
	if t.data == nil {
		return nil
	}
	correlation, err := t.tree.CopheneticCorrelation(ctx, t.data.Source)
	if t.summary.Correlation = &correlation; math.IsNaN(correlation) {
		t.summary.Correlation = nil
		t.summary.Warnings = append(t.summary.Warnings, "there is no correlation, because the tree's distances or the data's are all equal")
	}
	if err != nil || !t.options.GetSquare() {
		return err
	}
	return nameSquare(ctx, t.Task, t.data)
}

func deriveCophenet(ctx context.Context, t *plan.Task) (plan.Listing, error) {
	tree, err := givenTree(ctx, t)
	return plan.Listing{Items: tree.Leaves(), Square: t.Spec().GetTree().GetSquare(), Rows: func() plan.DistanceRows { return hierarchy.NewCophenetic(tree) }}, err
}

func (t *treeTask) order(ctx context.Context) error {
	order, leaves := t.tree.Order(), matrix.New[float64](t.tree.Leaves(), 1)
	for place, leaf := range order {
		leaves.Data[place] = float64(leaf)
	}
	if t.ids != nil {
		if err := t.WriteIDs(ctx, "order", matrix.Pick(t.ids, order), int64(len(order))); err != nil {
			return err
		}
	}
	return t.WriteColumns(ctx, "order", leaves, "leaf")
}

func (t *treeTask) leaders(ctx context.Context) (err error) {
	if t.clusters == nil {
		if t.clusters, err = t.givenClusters(ctx); err != nil {
			return err
		}
	}
	leaders, err := t.tree.Leaders(t.clusters)
	if err != nil {
		return err
	}
	t.summary.K = int32(len(leaders))
	rows := matrix.New[float64](len(leaders), 2)
	for i, leader := range leaders {
		copy(rows.Row(i), []float64{float64(leader.Node), float64(leader.Cluster)})
	}
	return t.WriteColumns(ctx, "leaders", rows, "node", "cluster")
}

// givenClusters reads a label for each leaf. Whole numbers stand for themselves.
func (t *treeTask) givenClusters(ctx context.Context) ([]int32, error) {
	source, err := t.Source(ctx, Labels)
	if err != nil {
		return nil, err
	}
	column, err := prepare.LabelColumn(source.Schema, "column", t.options.GetColumn())
	if err != nil {
		return nil, err
	}
	labels, err := prepare.LoadLabels[int32](ctx, source, []int{column})
	if err != nil {
		return nil, err
	}
	clusters, err := t.byLeaf(labels.Codes.Data, input.ItemList{What: "the labels", Rows: source.Rows(), IDs: labels.IDs})
	if err != nil {
		return nil, err
	}
	if len(clusters) != t.tree.Leaves() {
		return nil, fault.Invalidf("the tree has %d leaves, but there are %d labels", t.tree.Leaves(), len(clusters))
	}
	if gap := slices.Index(clusters, -1); gap >= 0 {
		return nil, fault.Invalidf("item %.60q has no cluster in the labels", t.leafName(gap))
	}
	numbers := make([]int32, labels.Counts[0])
	for code, name := range labels.Spellings(0) {
		number, err := strconv.ParseInt(name, 10, 32)
		if numbers[code] = int32(number); err != nil || strconv.FormatInt(number, 10) != name {
			t.summary.Warnings = append(t.summary.Warnings, "the labels are not whole numbers, so clusters are counted from 1 as they first appear")
			for code := range numbers {
				numbers[code] = int32(code + 1)
			}
			break
		}
	}
	return numbering.Apply(numbers, clusters), nil
}

// byLeaf pairs the labels of a table's rows with the items of the tree's data, if it is given.
func (t *treeTask) byLeaf(labels []int32, items input.ItemList) ([]int32, error) {
	if t.data == nil {
		return labels, nil
	}
	labels, warning, err := t.data.Take(labels, items)
	if warning != "" {
		t.summary.Warnings = append(t.summary.Warnings, warning)
	}
	return labels, err
}

func (t *treeTask) newick(ctx context.Context) error {
	return t.WriteFile(ctx, "tree.nwk", t.tree.Newick(t.leafName))
}

func (t *treeTask) draw(ctx context.Context) error {
	layout := dendrogram.Lay(t.tree, int(cmp.Or(t.options.GetBranches(), defaultBranches)), t.clusters)
	var file bytes.Buffer
	if err := layout.Figure(t.leafName).Write(&file, imageFormat(t.options)); err != nil {
		return err
	}
	return t.WriteFile(ctx, "dendrogram."+imageFormat(t.options), file.Bytes())
}

func imageFormat(o *concordv1.TreeOptions) string { return cmp.Or(o.GetImage(), "svg") }
