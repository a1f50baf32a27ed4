package toolbox

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"

	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/job/input"
	"github.com/concord/concord/internal/job/plan"
	"github.com/concord/concord/internal/num/distance"
	"github.com/concord/concord/internal/num/hierarchy"
	nodev1 "github.com/concord/concord/proto/concord/node/v1"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

// Divisive is the one method of linkage that divides, and so is no row of hierarchy's table.
const Divisive = "diana"

const (
	maxLinkedItems  = 2_000_000
	maxOrderedItems = 30_000
)

// Linkage is the job that builds a hierarchy.
var Linkage = plan.Kind{Check: checkLinkage, Plan: planLinkage, Roles: []string{Monocrit}}

// linkageMethod returns nil for the divisive method.
func linkageMethod(o *concordv1.LinkageOptions) (*hierarchy.Method, error) {
	switch c := o.GetCoefficients(); {
	case len(c) == 0 && strings.EqualFold(o.GetMethod(), Divisive):
		return nil, nil //nolint:nilnil // no row of the table
	case len(c) == 0:
		method, err := hierarchy.MethodNamed(cmp.Or(o.GetMethod(), hierarchy.Single.Name))
		if err != nil {
			return nil, fault.Invalidf("%w, %s", err, Divisive)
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
		return fault.Invalidf("the method %s takes no --weights", Divisive)
	}
	return cmp.Or(err, input.MetricOf(o).Check(), checkCut(work, o.GetCut()), input.CheckPreparation(work))
}

// orderingMemory returns what the optimal leaf order needs beyond the proximities.
func orderingMemory(items int) (int64, error) {
	if items > maxOrderedItems {
		return 0, fault.TooLargef("the optimal leaf order takes time as the cube of the items, and is limited to %d; the data has %d", maxOrderedItems, items)
	}
	return 3 * plan.MatrixBytes(items), nil
}

func planLinkage(p *plan.Planner) (*nodev1.Outcome, error) {
	o := p.Work.GetSpec().GetLinkage()
	shape, err := input.PlanProximities(p, plan.Main)
	if err != nil {
		return nil, err
	}
	if shape.Items > maxLinkedItems {
		return nil, fault.TooLargef("linkage compares every two items, and is limited to %d; the data has %d, which the cluster command can take", maxLinkedItems, shape.Items)
	}
	if k := int(o.GetCut().GetK()); k > shape.Items {
		return nil, input.TooFewItems(k, shape.Items, "items", plan.RowCount(p.Work.GetDatasets()[plan.Main]), plan.ColumnCount(p.Work.GetDatasets()[plan.Main]))
	}
	method, _ := linkageMethod(o)         // checked
	if method == nil || !method.Squared { // else centroids may be dense
		shape = shape.Under(input.MetricOf(o), p.Work, plan.Main)
	}
	matrices := float64(min(1, shape.Features))
	if method != nil {
		matrices = hierarchy.Matrices(method, shape.Items, shape.Features)
	}
	if shape.Borrowed && method != hierarchy.Single {
		matrices = max(1, matrices)
	}
	shape.Memory += int64(matrices * float64(plan.MatrixBytes(shape.Items)))
	if o.GetOptimalOrder() {
		more, err := orderingMemory(shape.Items)
		if err != nil {
			return nil, err
		}
		shape.Memory += more
	}
	summary, blobs, err := plan.RunOne(p, "linkage", stepLinkage.Call(plan.None{}, plan.Needs{Datasets: p.Work.GetDatasets(), Memory: shape.Memory, Extra: shape.Extra}))
	if err != nil {
		return nil, err
	}
	return plan.Outcome(&concordv1.Summary{Kind: &concordv1.Summary_Linkage{Linkage: summary}}, blobs, "labels", "tree"), nil
}

var stepLinkage = plan.NewStep("linkage", runLinkage)

func runLinkage(ctx context.Context, t *plan.Task, _ plan.None) (*concordv1.LinkageSummary, error) {
	o := t.Spec().GetLinkage()
	p, err := loadPairs(ctx, t, plan.Main, input.MetricOf(o))
	if err != nil {
		return nil, err
	}
	method, _ := linkageMethod(o) // checked
	tree, err := link(ctx, p, method, o.GetOptimalOrder())
	if err != nil {
		return nil, err
	}
	summary := &concordv1.LinkageSummary{
		Items: int32(p.Len()), Features: int32(p.Table.Cols), Method: Divisive, Metric: p.Metric,
		Height: tree.Height(tree.Root()), Preparation: p.Summary(),
	}
	if method != nil {
		summary.Method = method.Name
	}
	if isCut(o.GetCut()) {
		cut, err := cutTree(ctx, t, tree, o.GetCut())
		if err != nil {
			return nil, err
		}
		summary.K, summary.Warnings = cut.k, cut.warnings
		if err := t.WriteLabels(ctx, "labels", &concordv1.Labels{Ids: p.Items.IDs, Clusters: p.Spread(cut.clusters)}); err != nil {
			return nil, err
		}
	}
	return summary, t.WriteTree(ctx, "tree", tree)
}

// link builds the tree by a method, or divisively for nil. It may destroy p's matrix.
func link(ctx context.Context, p *input.Proximities, method *hierarchy.Method, optimalOrder bool) (tree hierarchy.Tree, err error) {
	source := p.Source
	if d, stored := source.(distance.Matrix[float64]); stored && optimalOrder {
		source = distance.Matrix[float64]{N: d.N, Cells: slices.Clone(d.Cells)}
	}
	if i := slices.Index(p.Table.Weights, 0); i >= 0 {
		return nil, input.NamePlace(&distance.PlaceError{Row: i, Column: distance.Whole, Problem: "has weight 0, and linkage needs weights above 0"}, p.Table.Kept, p.Items.IDs, nil)
	}
	if method == nil {
		tree, err = hierarchy.Divide(ctx, source)
	} else {
		tree, err = hierarchy.Build(ctx, source, method, p.Table.Weights)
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
