package job

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"

	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/num/distance"
	"github.com/concord/concord/internal/num/hierarchy"
	nodev1 "github.com/concord/concord/proto/concord/node/v1"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

const (
	stepLinkage      = "linkage"
	divisive         = "diana"
	mostLinkedItems  = 2_000_000
	mostOrderedItems = 30_000
)

func linkageKind() kind {
	return kind{
		check: checkLinkage, plan: planLinkage, roles: []string{Monocrit},
		steps: map[string]step{stepHolds: holdsStep(), stepLinkage: stepOf(runLinkage)},
	}
}

// linkageMethod returns nil for the divisive method.
func linkageMethod(o *concordv1.LinkageOptions) (*hierarchy.Method, error) {
	switch c := o.GetCoefficients(); {
	case len(c) == 0 && strings.EqualFold(o.GetMethod(), divisive):
		return nil, nil //nolint:nilnil // no row of the table
	case len(c) == 0:
		method, err := hierarchy.MethodNamed(cmp.Or(o.GetMethod(), hierarchy.Single.Name))
		if err != nil {
			return nil, fault.Invalidf("%w, %s", err, divisive)
		}
		return method, nil
	case o.GetMethod() != "":
		return nil, fault.Invalidf("give --method or --coefficients, not both")
	case len(c) != 4 || slices.ContainsFunc(c, func(v float64) bool { return math.IsNaN(v) || math.IsInf(v, 0) }):
		return nil, fault.Invalidf("--coefficients takes four finite numbers (alpha_i, alpha_j, beta, gamma), not %v", c)
	default:
		return hierarchy.Custom(hierarchy.Coefficients{AlphaI: c[0], AlphaJ: c[1], Beta: c[2], Gamma: c[3]}), nil
	}
}

func checkLinkage(work *nodev1.Work) error {
	o := work.GetSpec().GetLinkage()
	method, err := linkageMethod(o)
	if err == nil && method == nil && work.GetSpec().GetPreparation().GetWeights() != "" {
		return fault.Invalidf("the method %s takes no --weights", divisive)
	}
	return cmp.Or(err, metricOf(o).Check(), checkCut(work, o.GetCut()), checkPreparation(work))
}

// orderingMemory returns what the optimal leaf order needs beyond the proximities.
func orderingMemory(items int) (int64, error) {
	if items > mostOrderedItems {
		return 0, fault.TooLargef("the optimal leaf order takes time as the cube of the items, and is limited to %d; the data has %d", mostOrderedItems, items)
	}
	return 3 * matrixBytes(items), nil
}

func planLinkage(p *planner) (*nodev1.Outcome, error) {
	o := p.work.GetSpec().GetLinkage()
	shape, err := planProximities(p, Main)
	if err != nil {
		return nil, err
	}
	if shape.items > mostLinkedItems {
		return nil, fault.TooLargef("linkage compares every two items, and is limited to %d; the data has %d, which the cluster command can take", mostLinkedItems, shape.items)
	}
	if k := int(o.GetCut().GetK()); k > shape.items {
		return nil, tooFewItems(k, shape.items, "items", rowCount(p.work.GetDatasets()[Main]), columnCount(p.work.GetDatasets()[Main]))
	}
	method, _ := linkageMethod(o)         // checked
	if method == nil || !method.Squared { // else centroids may be dense
		shape = shape.under(metricOf(o), p.work, Main)
	}
	matrices := float64(min(1, shape.features))
	if method != nil {
		matrices = hierarchy.Matrices(method, shape.items, shape.features)
	}
	if shape.borrowed && method != hierarchy.Single {
		matrices = max(1, matrices)
	}
	shape.memory += int64(matrices * float64(matrixBytes(shape.items)))
	if o.GetOptimalOrder() {
		more, err := orderingMemory(shape.items)
		if err != nil {
			return nil, err
		}
		shape.memory += more
	}
	summary, blobs, err := runSerial[*concordv1.LinkageSummary](p, "linkage", taskPlan{step: stepLinkage, datasets: p.work.GetDatasets(), memory: shape.memory, extra: shape.extra})
	if err != nil {
		return nil, err
	}
	return outcome(&concordv1.Summary{Kind: &concordv1.Summary_Linkage{Linkage: summary}}, blobs, "labels", "tree"), nil
}

func runLinkage(ctx context.Context, t *task, _ none) (*concordv1.LinkageSummary, error) {
	o := t.spec().GetLinkage()
	p, err := t.pairs(ctx, Main, metricOf(o))
	if err != nil {
		return nil, err
	}
	method, _ := linkageMethod(o) // checked
	tree, err := p.link(ctx, method, o.GetOptimalOrder())
	if err != nil {
		return nil, err
	}
	summary := &concordv1.LinkageSummary{
		Items: int32(p.Len()), Features: int32(p.table.Cols), Method: divisive, Metric: p.metric,
		Height: tree.Height(tree.Root()), Preparation: p.summary(),
	}
	if method != nil {
		summary.Method = method.Name
	}
	if isCut(o.GetCut()) {
		cut, err := t.cut(ctx, tree, o.GetCut())
		if err != nil {
			return nil, err
		}
		summary.K, summary.Warnings = cut.k, cut.warnings
		if err := t.writeLabels(ctx, "labels", &concordv1.Labels{Ids: p.items.ids, Clusters: p.spread(cut.clusters)}); err != nil {
			return nil, err
		}
	}
	return summary, t.writeTree(ctx, "tree", tree)
}

// link builds the tree by a method, or divisively for nil. It may destroy p's matrix.
func (p *proximities) link(ctx context.Context, method *hierarchy.Method, optimalOrder bool) (tree hierarchy.Tree, err error) {
	source := p.Source
	if d, stored := source.(distance.Matrix[float64]); stored && optimalOrder {
		source = distance.Matrix[float64]{N: d.N, Cells: slices.Clone(d.Cells)}
	}
	if i := slices.Index(p.table.Weights, 0); i >= 0 {
		return nil, namePlace(&distance.PlaceError{Row: i, Column: distance.Whole, Problem: "has weight 0, and linkage needs weights above 0"}, p.table.Kept, p.items.ids, nil)
	}
	if method == nil {
		tree, err = hierarchy.Divide(ctx, source)
	} else {
		tree, err = hierarchy.Build(ctx, source, method, p.table.Weights)
	}
	if err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(tree, func(m hierarchy.Merge) bool { return !(m.Height >= 0 && m.Height <= hierarchy.Tallest) }); i >= 0 {
		return nil, fault.Invalidf("the coefficients give merge %d the height %v, which is no distance", i+1, tree[i].Height)
	}
	if optimalOrder {
		return tree.OptimalOrder(ctx, p.Source)
	}
	return tree, nil
}
