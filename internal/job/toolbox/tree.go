package toolbox

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/data/dataset"
	"github.com/concord/concord/internal/data/prepare"
	"github.com/concord/concord/internal/job/input"
	"github.com/concord/concord/internal/job/plan"
	"github.com/concord/concord/internal/node/wire"
	"github.com/concord/concord/internal/num/hierarchy"
	"github.com/concord/concord/internal/render/figure"
	nodev1 "github.com/concord/concord/proto/concord/node/v1"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

// Labels is the role of the dataset whose clusters' leaders a tree job finds.
const Labels = "labels"

const (
	defaultBranches = 100
	maxBranches     = 2000
)

// Tree is the job that cuts, measures or draws a hierarchy.
var Tree = plan.Kind{Check: checkTree, Plan: planTree, Derive: deriveCophenet, Roles: []string{Features, Labels, Monocrit}}

func checkTree(work *nodev1.Work) error {
	o, datasets := work.GetSpec().GetTree(), work.GetDatasets()
	switch operation, cut := o.GetOperation(), isCut(o.GetCut()); {
	case treeOperations()[operation] == nil:
		return fault.Invalidf("the operation must be one of %s, not %q", strings.Join(slices.Sorted(maps.Keys(treeOperations())), ", "), operation)
	case plan.RowCount(datasets[plan.Main]) == 0:
		return fault.Invalidf("the tree has no merges")
	case operation == "cut" && !cut && (o.GetCut() == nil || o.GetCut().Threshold == nil):
		return fault.Invalidf("say where to cut: -k N, or --criterion C -t T")
	case operation == "leaders" && cut == (datasets[Labels] != nil):
		return fault.Invalidf("leaders needs either a file of labels, or a cut: -k N, or --criterion C -t T")
	case o.GetOptimalOrder() && datasets[Features] == nil:
		return fault.Invalidf("the optimal leaf order needs the tree's data: give --data (dataset %q)", Features)
	case o.GetDepth() < 0:
		return fault.Invalidf("--depth must be at least 1, not %d", o.GetDepth())
	case o.GetBranches() < 0 || o.GetBranches() == 1 || o.GetBranches() > maxBranches:
		return fault.Invalidf("--branches must be from 2 to %d, not %d", maxBranches, o.GetBranches())
	case operation == "cophenet" && datasets[Features] == nil:
		if err := plan.CheckListable(plan.RowCount(datasets[plan.Main]) + 1); err != nil {
			return err
		}
	}
	return cmp.Or(input.MetricOf(o).Check(), figure.CheckFormat(imageFormat(o)), checkCut(work, o.GetCut()), wire.DecodePreparation(work.GetSpec().GetPreparation()).Check())
}

func planTree(p *plan.Planner) (*nodev1.Outcome, error) {
	const bytesPerLeaf, picture = 400, 64 << 20
	leaves := plan.RowCount(p.Work.GetDatasets()[plan.Main]) + 1
	memory, extra := picture+bytesPerLeaf*int64(leaves), int64(0)
	if p.Work.GetDatasets()[Features] != nil {
		shape, err := input.PlanProximities(p, Features)
		if err != nil {
			return nil, err
		}
		memory, extra = memory+shape.Memory, shape.Extra
	}
	if p.Work.GetSpec().GetTree().GetOptimalOrder() {
		more, err := orderingMemory(leaves)
		if err != nil {
			return nil, err
		}
		memory += more
	}
	summary, blobs, err := plan.RunOne(p, "tree", stepTree.Call(plan.None{}, plan.Needs{Datasets: p.Work.GetDatasets(), Memory: memory, Extra: extra}))
	if err != nil {
		return nil, err
	}
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(blobs)), func(name string) bool { return name == "tree" || name == plan.OutputDistances })
	result := plan.Outcome(&concordv1.Summary{Kind: &concordv1.Summary_Tree{Tree: summary}}, blobs, append(names, "tree")...)
	if o := p.Work.GetSpec().GetTree(); o.GetOperation() == "cophenet" && leaves <= plan.MaxListedItems {
		tree := p.MainData()
		result.Outputs = slices.Insert(result.Outputs, 0, plan.Listing{Items: leaves, Square: o.GetSquare()}.DerivedOutput(blobs[plan.OutputDistances], p.Work.GetSpec(), tree, bytesPerLeaf*int64(leaves)))
	}
	return result, nil
}

// givenTree reads the tree that the main dataset holds.
func givenTree(ctx context.Context, t *plan.Task) (hierarchy.Tree, error) {
	source, err := t.Source(ctx, plan.Main)
	if err != nil {
		return nil, err
	}
	rows, _ := input.NumberTable(ctx, source)
	return hierarchy.FromRows(ctx, rows)
}

// treeTask is a tree job under way.
type treeTask struct {
	*plan.Task
	options  *concordv1.TreeOptions
	tree     hierarchy.Tree
	data     *input.Proximities // nil without Features; it has a Source only if the operation needs one
	ids      []string           // of the leaves; nil if they count from 1
	clusters []int32            // of the cut, if there is one
	summary  *concordv1.TreeSummary
}

var stepTree = plan.NewStep("tree", runTree)

func runTree(ctx context.Context, running *plan.Task, _ plan.None) (*concordv1.TreeSummary, error) {
	t := &treeTask{Task: running, options: running.Spec().GetTree()}
	var err error
	if t.tree, err = givenTree(ctx, t.Task); err != nil {
		return nil, err
	}
	t.summary = &concordv1.TreeSummary{Items: int32(t.tree.Leaves()), Height: t.tree.Height(t.tree.Root())}
	if t.GetWork().GetDatasets()[Features] != nil {
		if err := t.loadData(ctx); err != nil {
			return nil, err
		}
		t.ids = t.data.IDs()
	}
	if t.options.GetOptimalOrder() {
		if t.tree, err = t.tree.OptimalOrder(ctx, t.data.Source); err != nil {
			return nil, err
		}
		if err := t.WriteTree(ctx, "tree", t.tree); err != nil {
			return nil, err
		}
	}
	if isCut(t.options.GetCut()) {
		cut, err := cutTree(ctx, t.Task, t.tree, t.options.GetCut())
		if err != nil {
			return nil, err
		}
		t.clusters, t.summary.K, t.summary.Warnings = cut.clusters, cut.k, cut.warnings
	}
	return t.summary, treeOperations()[t.options.GetOperation()](t, ctx)
}

// loadData reads only the ids, if the rows are plainly the leaves and no distance is needed.
func (t *treeTask) loadData(ctx context.Context) error {
	source, err := t.Source(ctx, Features)
	if err != nil {
		return err
	}
	measures := t.options.GetOptimalOrder() || t.options.GetOperation() == "cophenet"
	if !measures && source.Rows() == t.tree.Leaves() && input.Preparation(t.Task).Holds(source.Schema) == dataset.Observations {
		t.data = &input.Proximities{Table: &prepare.Table{}}
		t.data.Items, err = input.ListItems(ctx, "the data", source)
		return err
	}
	if t.data, err = input.LoadProximities(ctx, t.Task, Features, input.MetricOf(t.options)); err == nil && t.data.Len() != t.tree.Leaves() {
		return fault.Invalidf("the tree has %d leaves, but the data has %d items", t.tree.Leaves(), t.data.Len())
	}
	return err
}

// leafName returns the id of a leaf's item.
func (t *treeTask) leafName(leaf int) string {
	if t.ids != nil {
		return t.ids[leaf]
	}
	return strconv.Itoa(leaf + 1)
}
