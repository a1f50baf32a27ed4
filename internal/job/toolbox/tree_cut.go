package toolbox

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/job/input"
	"github.com/concord/concord/internal/job/plan"
	"github.com/concord/concord/internal/num/hierarchy"
	"github.com/concord/concord/internal/num/numbering"
	nodev1 "github.com/concord/concord/proto/concord/node/v1"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

// Monocrit is the role of a dataset with a criterion's value for each merge of a tree.
const Monocrit = "monocrit"

const (
	defaultDepth    = 2
	heightStatistic = "height"
)

// criterion is a way to cut a tree, under SciPy's name.
type criterion struct {
	statistic string // empty if the user chooses it
	counts    bool   // whether the threshold is a number of clusters
}

func criteria() map[string]criterion {
	return map[string]criterion{
		"distance":          {heightStatistic, false},
		"maxclust":          {heightStatistic, true},
		"inconsistent":      {"coefficient", false},
		"monocrit":          {"", false},
		"maxclust_monocrit": {"", true},
	}
}

// inconsistencyColumns names the columns of hierarchy's inconsistency matrix.
func inconsistencyColumns() []string { return []string{"mean", "deviation", "count", "coefficient"} }

func isCut(o *concordv1.TreeCut) bool { return o.GetK() != 0 || o.GetCriterion() != "" }

func checkCut(work *nodev1.Work, o *concordv1.TreeCut) error {
	const names = "distance, maxclust, inconsistent, monocrit or maxclust_monocrit"
	c, known := criteria()[o.GetCriterion()]
	statistics := append([]string{heightStatistic}, inconsistencyColumns()...)
	hasThreshold, t := o != nil && o.Threshold != nil, o.GetThreshold()
	hasStatistic, hasValues := o.GetStatistic() != "", work.GetDatasets()[Monocrit] != nil
	switch chosen := known && c.statistic == ""; {
	case o.GetK() < 0 || o.GetDepth() < 0:
		return fault.Invalidf("-k and --depth must be at least 1")
	case o.GetK() > 0 && (o.GetCriterion() != "" || hasThreshold):
		return fault.Invalidf("give -k, or --criterion and -t, but not both")
	case o.GetCriterion() != "" && !known:
		return fault.Invalidf("--criterion must be %s, not %q", names, o.GetCriterion())
	case known != hasThreshold:
		return fault.Invalidf("--criterion (%s) and its threshold -t go together", names)
	case math.IsNaN(t):
		return fault.Invalidf("-t must be a number, not NaN")
	case c.counts && (t < 1 || t != math.Trunc(t)):
		return fault.Invalidf("for --criterion %s, -t is a number of clusters: a whole number from 1, not %v", o.GetCriterion(), t)
	case chosen && hasStatistic == hasValues:
		return fault.Invalidf("--criterion %s needs either --statistic (%s) or --monocrit, a value for each merge", o.GetCriterion(), strings.Join(statistics, ", "))
	case !chosen && (hasStatistic || hasValues):
		return fault.Invalidf("--statistic and --monocrit belong to the criteria monocrit and maxclust_monocrit")
	case hasStatistic && !slices.Contains(statistics, o.GetStatistic()):
		return fault.Invalidf("--statistic must be one of %s, not %q", strings.Join(statistics, ", "), o.GetStatistic())
	}
	return nil
}

// flatClusters is the result of a cut.
type flatClusters struct {
	clusters []int32 // of each leaf, from 1
	k        int32
	warnings []string
}

func cutTree(ctx context.Context, t *plan.Task, tree hierarchy.Tree, o *concordv1.TreeCut) (flatClusters, error) {
	n := tree.Leaves()
	if k := int(o.GetK()); k > n {
		return flatClusters{}, fault.Invalidf("k = %d exceeds the number of items in the tree, %d", k, n)
	} else if k > 0 {
		clusters, _ := numbering.All(tree.Cut(k))
		return flatClusters{clusters: clusters, k: o.GetK()}, nil
	}
	c := criteria()[o.GetCriterion()]
	values, err := monotoneValues(ctx, t, tree, cmp.Or(c.statistic, o.GetStatistic()), int(cmp.Or(o.GetDepth(), defaultDepth)))
	if err != nil {
		return flatClusters{}, err
	}
	var cut flatClusters
	if c.counts {
		cut.clusters = tree.CutAtMost(values, int(min(o.GetThreshold(), float64(n))))
	} else {
		cut.clusters = tree.CutAt(values, o.GetThreshold())
	}
	if cut.k = slices.Max(cut.clusters); c.counts && float64(cut.k) < o.GetThreshold() {
		reason := "merges tie at the next threshold; -k gives an exact number"
		if int(cut.k) == n {
			reason = "there are no more items"
		}
		cut.warnings = []string{fmt.Sprintf("%s gives %d clusters, fewer than %v: %s", o.GetCriterion(), cut.k, o.GetThreshold(), reason)}
	}
	return cut, nil
}

// monotoneValues returns a value for each merge, none lower than one under it.
func monotoneValues(ctx context.Context, t *plan.Task, tree hierarchy.Tree, statistic string, depth int) ([]float64, error) {
	values := tree.Heights()
	if statistic == "" {
		return givenValues(ctx, t, tree)
	}
	if column := slices.Index(inconsistencyColumns(), statistic); column >= 0 {
		rows, err := tree.Inconsistency(ctx, depth)
		if err != nil {
			return nil, err
		}
		for i := range values {
			values[i] = rows.Row(i)[column]
		}
	}
	return tree.Monotone(values), nil
}

func givenValues(ctx context.Context, t *plan.Task, tree hierarchy.Tree) ([]float64, error) {
	given, err := input.ReadNumbers(ctx, t, Monocrit)
	if err != nil {
		return nil, err
	}
	if len(given.Data) != len(tree) || min(given.Rows, given.Cols) != 1 {
		return nil, fault.Invalidf("--monocrit needs a value for each of the %d merges, but has %d rows and %d columns of numbers", len(tree), given.Rows, given.Cols)
	}
	for i, largest := range tree.Monotone(given.Data) {
		if largest != given.Data[i] {
			return nil, fault.Invalidf("value %d of --monocrit is %v, but it must be a number, and no lower than that of any merge under it", i+1, given.Data[i])
		}
	}
	return given.Data, nil
}
