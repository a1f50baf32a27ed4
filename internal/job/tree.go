package job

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
	"github.com/concord/concord/internal/node/wire"
	"github.com/concord/concord/internal/num/hierarchy"
	"github.com/concord/concord/internal/render/figure"
	nodev1 "github.com/concord/concord/proto/concord/node/v1"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

// Labels is the role of the dataset whose clusters' leaders a tree job finds.
const Labels = "labels"

const (
	stepTree        = "tree"
	defaultBranches = 100
	mostBranches    = 2000
)

func treeKind() kind {
	return kind{
		check: checkTree, plan: planTree, derive: deriveCophenet, roles: []string{Features, Labels, Monocrit},
		steps: map[string]step{stepHolds: holdsStep(), stepTree: stepOf(runTree)},
	}
}

func checkTree(work *nodev1.Work) error {
	o, datasets := work.GetSpec().GetTree(), work.GetDatasets()
	switch operation, cut := o.GetOperation(), isCut(o.GetCut()); {
	case treeOperations()[operation] == nil:
		return fault.Invalidf("the operation must be one of %s, not %q", strings.Join(slices.Sorted(maps.Keys(treeOperations())), ", "), operation)
	case rowCount(datasets[Main]) == 0:
		return fault.Invalidf("the tree has no merges")
	case operation == "cut" && !cut && (o.GetCut() == nil || o.GetCut().Threshold == nil):
		return fault.Invalidf("say where to cut: -k N, or --criterion C -t T")
	case operation == "leaders" && cut == (datasets[Labels] != nil):
		return fault.Invalidf("leaders needs either a file of labels, or a cut: -k N, or --criterion C -t T")
	case o.GetOptimalOrder() && datasets[Features] == nil:
		return fault.Invalidf("the optimal leaf order needs the tree's data: give --data (dataset %q)", Features)
	case o.GetDepth() < 0:
		return fault.Invalidf("--depth must be at least 1, not %d", o.GetDepth())
	case o.GetBranches() < 0 || o.GetBranches() == 1 || o.GetBranches() > mostBranches:
		return fault.Invalidf("--branches must be from 2 to %d, not %d", mostBranches, o.GetBranches())
	case operation == "cophenet" && datasets[Features] == nil:
		if err := checkListable(rowCount(datasets[Main]) + 1); err != nil {
			return err
		}
	}
	return cmp.Or(metricOf(o).Check(), figure.CheckFormat(imageFormat(o)), checkCut(work, o.GetCut()), wire.DecodePreparation(work.GetSpec().GetPreparation()).Check())
}

func planTree(p *planner) (*nodev1.Outcome, error) {
	const bytesPerLeaf, picture = 400, 64 << 20
	leaves := rowCount(p.work.GetDatasets()[Main]) + 1
	memory, extra := picture+bytesPerLeaf*int64(leaves), int64(0)
	if p.work.GetDatasets()[Features] != nil {
		shape, err := planProximities(p, Features)
		if err != nil {
			return nil, err
		}
		memory, extra = memory+shape.memory, shape.extra
	}
	if p.work.GetSpec().GetTree().GetOptimalOrder() {
		more, err := orderingMemory(leaves)
		if err != nil {
			return nil, err
		}
		memory += more
	}
	summary, blobs, err := runSerial[*concordv1.TreeSummary](p, "tree", taskPlan{step: stepTree, datasets: p.work.GetDatasets(), memory: memory, extra: extra})
	if err != nil {
		return nil, err
	}
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(blobs)), func(name string) bool { return name == "tree" || name == outputDistances })
	result := outcome(&concordv1.Summary{Kind: &concordv1.Summary_Tree{Tree: summary}}, blobs, append(names, "tree")...)
	if o := p.work.GetSpec().GetTree(); o.GetOperation() == "cophenet" && leaves <= mostListedItems {
		tree := map[string]*nodev1.StoredDataset{Main: p.work.GetDatasets()[Main]}
		result.Outputs = slices.Insert(result.Outputs, 0, listing{items: leaves, square: o.GetSquare()}.derivedOutput(blobs[outputDistances], p.work.GetSpec(), tree, bytesPerLeaf*int64(leaves)))
	}
	return result, nil
}

// givenTree reads the tree that the main dataset holds.
func (t *task) givenTree(ctx context.Context) (hierarchy.Tree, error) {
	source, err := t.source(ctx, Main)
	if err != nil {
		return nil, err
	}
	rows, _ := numberTable(ctx, source)
	return hierarchy.FromRows(ctx, rows)
}

// treeTask is a tree job under way.
type treeTask struct {
	*task
	options  *concordv1.TreeOptions
	tree     hierarchy.Tree
	data     *proximities // nil without Features; it has a Source only if the operation needs one
	ids      []string     // of the leaves; nil if they count from 1
	clusters []int32      // of the cut, if there is one
	summary  *concordv1.TreeSummary
}

func runTree(ctx context.Context, running *task, _ none) (*concordv1.TreeSummary, error) {
	t := &treeTask{task: running, options: running.spec().GetTree()}
	var err error
	if t.tree, err = t.givenTree(ctx); err != nil {
		return nil, err
	}
	t.summary = &concordv1.TreeSummary{Items: int32(t.tree.Leaves()), Height: t.tree.Height(t.tree.Root())}
	if t.GetWork().GetDatasets()[Features] != nil {
		if err := t.loadData(ctx); err != nil {
			return nil, err
		}
		t.ids = t.data.ids()
	}
	if t.options.GetOptimalOrder() {
		if t.tree, err = t.tree.OptimalOrder(ctx, t.data.Source); err != nil {
			return nil, err
		}
		if err := t.writeTree(ctx, "tree", t.tree); err != nil {
			return nil, err
		}
	}
	if isCut(t.options.GetCut()) {
		cut, err := t.cut(ctx, t.tree, t.options.GetCut())
		if err != nil {
			return nil, err
		}
		t.clusters, t.summary.K, t.summary.Warnings = cut.clusters, cut.k, cut.warnings
	}
	return t.summary, treeOperations()[t.options.GetOperation()](t, ctx)
}

// loadData reads only the ids, if the rows are plainly the leaves and no distance is needed.
func (t *treeTask) loadData(ctx context.Context) error {
	source, err := t.source(ctx, Features)
	if err != nil {
		return err
	}
	measures := t.options.GetOptimalOrder() || t.options.GetOperation() == "cophenet"
	if !measures && source.Rows() == t.tree.Leaves() && t.preparation().Holds(source.Schema) == dataset.Observations {
		t.data = &proximities{table: &prepare.Table{}}
		t.data.items, err = listItems(ctx, "the data", source)
		return err
	}
	if t.data, err = t.proximities(ctx, Features, metricOf(t.options)); err == nil && t.data.Len() != t.tree.Leaves() {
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
