package report

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"

	concordv1 "github.com/concord/concord/proto/concord/v1"
)

type table struct {
	Name   string
	Header []string
	Rows   [][]string
}

// tableOf makes a row of each element, or returns nil if there are none.
func tableOf[T any](name string, elements []T, row func(T) []string, header ...string) *table {
	const maxRows = 100
	if len(elements) == 0 {
		return nil
	}
	return &table{name, header, each(elements[:min(len(elements), maxRows)], row)}
}

// Tables lists what the job chose among.
func (r *Report) Tables() []*table {
	var tables []*table
	switch s := r.Summary.(type) {
	case *concordv1.ClusterSummary:
		tables = append(tables, tableOf("The levels", s.GetLevels(), func(l *concordv1.Level) []string {
			return []string{count(l.GetK()), optional(l.Silhouette), optional(l.Support), optional(l.Score)}
		}, "k", "Compactness (silhouette)", "Match with communities (ARI)", "Score"))
		tables = append(tables, tableOf("The methods that were tried", s.GetCandidates(), func(c *concordv1.MethodCandidate) []string {
			return []string{c.GetMethod(), spanText(c.GetBaseK()), optional(&c.Score)}
		}, "Method", "Clusters in each run", "Score"))
	case *concordv1.StabilitySummary:
		tables = append(tables, tableOf("Each k", s.GetByK(), func(k *concordv1.StabilityOfK) []string {
			return []string{count(k.GetK()), optional(k.Score), optional(k.PValue), optional(&k.Pac), optional(&k.Area), optional(&k.Delta)}
		}, "k", "Score", "p-value", "PAC", "Area under the CDF", "Gain in area"))
	case *concordv1.CombineSummary:
		tables = append(tables, tableOf("The methods that were tried", s.GetCandidates(), func(c *concordv1.CombineCandidate) []string {
			return []string{c.GetMethod(), optional(&c.Anmi)}
		}, "Method", "Mean NMI with the clusterings"))
	}
	if s, ok := r.Summary.(interface {
		GetTables() *concordv1.TablesSummary
	}); ok {
		tables = append(tables, splits(s.GetTables()))
	}
	return slices.DeleteFunc(tables, func(t *table) bool { return t == nil })
}

// splits has a row for each branching of the clusters and each of the tables that were joined.
func splits(s *concordv1.TablesSummary) *table {
	var rows [][]string
	for _, split := range s.GetSplits() {
		sides := strings.Join(each(split.GetLeft(), clusterName), ", ") + " against " + strings.Join(each(split.GetRight(), clusterName), ", ")
		for i, joined := range s.GetTables() {
			supports := protoreflect.ValueOfBool(slices.Contains(split.GetSupportedBy(), joined.GetName()))
			rows = append(rows, []string{sides + ", in " + joined.GetName(), fmt.Sprintf("%.1f", split.GetSeparations()[i]), cell(supports)})
		}
	}
	return tableOf("Which table supports each split", rows, slices.Clone, "Clusters", "Standard deviations apart", "Supported")
}

func optional(v *float64) string {
	switch {
	case v == nil:
		return "–"
	case *v != 0 && math.Abs(*v) < 0.001:
		return fmt.Sprintf("%.1e", *v)
	}
	return fmt.Sprintf("%.3f", *v)
}

func spanText(r *concordv1.Range) string { return fmt.Sprintf("%d to %d", r.GetLow(), r.GetHigh()) }

type fact struct{ Name, Value string }

// plainNames has the words for the fields whose own would puzzle a reader. A field with none is left out:
// it is shown elsewhere, or is no part of the result.
var plainNames = map[protoreflect.Name]string{
	"anmi": "mean NMI with the clusterings", "base_k": "clusters in each run", "nulls": "references without clusters",
	"p_value": "p-value", "mean_sq_error": "mean squared error of the runs", "agreement": "agreement of two halves of the runs (ARI)",
	"iters": "most steps in a run", "min_size": "smallest cluster", "pca": "principal components", "base": "algorithm of each run",
	"approximate": "fitted on a sample or on groups", "p": "exponent of the metric",
	"warnings": "", "reasons": "", "sizes": "", "kernel": "", "steps": "", "levels": "", "markers": "", "matrices": "", "matrix": "",
	"dataset": "", "model": "", "view": "", "map": "", "seed": "",
}

// Facts lists the summary's single values.
func (r *Report) Facts() []fact { return factsOf(r.Summary.ProtoReflect(), "preparation") }

// Options lists those that differ from the defaults, and the seed.
func (r *Report) Options() []fact {
	return append(factsOf(r.Spec.ProtoReflect(), ""), fact{"seed", fmt.Sprint(r.Spec.GetSeed())})
}

// factsOf lists the fields of a message that are set, and those of the messages in it, but for one.
func factsOf(message protoreflect.Message, without protoreflect.Name) []fact {
	var facts []fact
	for i := range message.Descriptor().Fields().Len() {
		field := message.Descriptor().Fields().Get(i)
		value := message.Get(field)
		name, known := plainNames[field.Name()]
		if !known {
			name = strings.ReplaceAll(string(field.Name()), "_", " ")
		}
		switch {
		case name == "" || field.Name() == without || !message.Has(field) || field.IsMap() || field.IsList() && field.Message() != nil:
		case field.IsList():
			var words []string
			for i := range value.List().Len() {
				words = append(words, cell(value.List().Get(i)))
			}
			facts = append(facts, fact{name, fmt.Sprintf("%.500s", strings.Join(words, ", "))})
		case field.Message() != nil && field.Message().Name() != "Range":
			facts = append(facts, factsOf(value.Message(), without)...)
		default:
			facts = append(facts, fact{name, cell(value)})
		}
	}
	return facts
}

func cell(value protoreflect.Value) string {
	switch v := value.Interface().(type) {
	case float32, float64:
		return fmt.Sprintf("%.4g", v)
	case int32:
		return count(v)
	case bool:
		return map[bool]string{true: "yes", false: "no"}[v]
	case protoreflect.Message:
		span, _ := v.Interface().(*concordv1.Range)
		return spanText(span)
	default:
		return value.String()
	}
}

// FileNotes says what the job's files hold, of those that a reader of the page may look for.
func (r *Report) FileNotes() []fact {
	return slices.DeleteFunc([]fact{
		{"labels.csv", "every item's cluster in the result"},
		{"levels.csv", "every item's cluster at each level"},
		{"map.csv", "every item's place in the layout"},
		{"markers.csv", "how well each feature marks each cluster"},
		{"exemplars.csv", "each cluster's most typical items"},
		{"outliers.csv", "the items that lie far from all others"},
	}, func(f fact) bool { return !slices.Contains(r.Files, f.Name) })
}
