package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	concordv1 "github.com/concord/concord/proto/concord/v1"
)

type clusterRow struct {
	Number, Size int32
	Share        float64
	Confidence   float32
	High, Low    string // the features that set it apart
	Examples     string
}

func clusterRows(v *concordv1.View) []clusterRow {
	const named, notable = 3, 0.5
	var rows []clusterRow
	for i, cluster := range v.GetClusters() {
		ranked := slices.SortedStableFunc(slices.Values(v.GetProfiles()), func(a, b *concordv1.FeatureProfile) int {
			return cmp.Compare(math.Abs(float64(b.GetScores()[i])), math.Abs(float64(a.GetScores()[i])))
		})
		var high, low []string
		for _, profile := range ranked[:min(len(ranked), named)] {
			if score := profile.GetScores()[i]; score >= notable {
				high = append(high, profile.GetName())
			} else if score <= -notable {
				low = append(low, profile.GetName())
			}
		}
		rows = append(rows, clusterRow{
			int32(i + 1), cluster.GetSize(), float64(cluster.GetSize()) / float64(v.GetItems()-v.GetUnlabelled()), cluster.GetConfidence(),
			strings.Join(high, ", "), strings.Join(low, ", "), strings.Join(cluster.GetExamples(), ", "),
		})
	}
	return rows
}

type doubtfulRow struct {
	ID         string
	Cluster    int32
	Confidence float32
}

func doubtfulRows(v *concordv1.View) []doubtfulRow {
	var rows []doubtfulRow
	for i, id := range v.GetDoubtful().GetIds() {
		rows = append(rows, doubtfulRow{id, v.GetDoubtful().GetClusters()[i], v.GetDoubtful().GetConfidences()[i]})
	}
	return rows
}

type fact struct{ Name, Value string }

// factsOf lists the fields of a message that are set, and those of the messages in it.
func factsOf(message protoreflect.Message, prefix string) []fact {
	var facts []fact
	for _, field := range fieldsOf(message.Descriptor()) {
		value, name := message.Get(field), prefix+string(field.Name())
		switch {
		case !message.Has(field) || field.IsMap() || field.IsList() && field.Message() != nil:
		case slices.Contains([]string{"warnings", "reasons", "preparation.steps", "preparation.warnings", "sizes", "kernel"}, name): // shown elsewhere, or no part of the result
		case field.IsList():
			var words []string
			for i := range value.List().Len() {
				words = append(words, cell(value.List().Get(i)))
			}
			facts = append(facts, fact{name, fmt.Sprintf("%.500s", strings.Join(words, ", "))})
		case field.Message() != nil && !isRange(field):
			facts = append(facts, factsOf(value.Message(), name+".")...)
		default:
			facts = append(facts, fact{name, cell(value)})
		}
	}
	return facts
}

// optionsOf lists the options that differ from the defaults, and the seed.
func optionsOf(spec *concordv1.JobSpec) []fact {
	options := proto.CloneOf(spec)
	options.Dataset, options.Model, options.View, options.Seed = "", "", false, 0
	return append(factsOf(options.ProtoReflect(), ""), fact{"seed", fmt.Sprint(spec.GetSeed())})
}

type table struct {
	Name   string
	Header []string
	Rows   [][]string
}

// tablesOf makes a table of each list of candidates in a summary: those with a k or a method.
func tablesOf(summary proto.Message) []table {
	const mostRows = 100
	var tables []table
	message := summary.ProtoReflect()
	for _, list := range fieldsOf(message.Descriptor()) {
		if !list.IsList() || list.Message() == nil || !message.Has(list) ||
			list.Message().Fields().ByName("k") == nil && list.Message().Fields().ByName("method") == nil {
			continue
		}
		columns := slices.DeleteFunc(fieldsOf(list.Message()), func(f protoreflect.FieldDescriptor) bool { return f.IsList() || f.Message() != nil && !isRange(f) })
		t, rows := table{Name: string(list.Name())}, message.Get(list).List()
		for _, column := range columns {
			t.Header = append(t.Header, string(column.Name()))
		}
		for i := range min(rows.Len(), mostRows) {
			row, cells := rows.Get(i).Message(), make([]string, len(columns))
			for j, column := range columns {
				if row.Has(column) || !column.HasPresence() {
					cells[j] = cell(row.Get(column))
				}
			}
			t.Rows = append(t.Rows, cells)
		}
		tables = append(tables, t)
	}
	return tables
}

func isRange(field protoreflect.FieldDescriptor) bool { return field.Message().Name() == "Range" }

func fieldsOf(message protoreflect.MessageDescriptor) []protoreflect.FieldDescriptor {
	fields := make([]protoreflect.FieldDescriptor, message.Fields().Len())
	for i := range fields {
		fields[i] = message.Fields().Get(i)
	}
	return fields
}

func cell(value protoreflect.Value) string {
	switch number := value.Interface().(type) {
	case float32, float64:
		return fmt.Sprintf("%.4g", number)
	case protoreflect.Message:
		span, _ := number.Interface().(*concordv1.Range)
		return fmt.Sprintf("%d:%d", span.GetLow(), span.GetHigh())
	default:
		return value.String()
	}
}
