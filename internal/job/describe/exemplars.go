package describe

import (
	"cmp"
	"context"
	"slices"
	"strconv"

	"github.com/concord/concord/internal/job/plan"
	"github.com/concord/concord/internal/method/marker"
	"github.com/concord/concord/internal/num/matrix"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

// writeExemplars takes the confidences of the sample, and returns the first exemplars of each cluster, by its number.
func (s *study) writeExemplars(ctx context.Context, t *plan.Task, confidences []float32) (map[int32][]*concordv1.Exemplar, error) {
	const summaryTextBytes = 200
	var items []int32
	clusters, ids, rows := &concordv1.RecordColumn{Name: "cluster"}, &concordv1.RecordColumn{Name: "id"}, &concordv1.RecordColumn{Name: "row"}
	first, free := map[int32][]*concordv1.Exemplar{}, s.freeText()
	candidates := s.forPoints.places
	for group, chosen := range marker.Exemplars(s.forPoints.weighed(s.weights), s.points, matrix.Pick(confidences, candidates), maxExemplars) {
		number := s.Numbers[group]
		for place, item := range matrix.Pick(candidates, chosen) {
			row := s.Rows[item] + 1
			id := cmp.Or(s.ids.texts[item], strconv.Itoa(int(row)))
			items = append(items, item)
			clusters.Integers = append(clusters.Integers, number)
			ids.Texts = append(ids.Texts, id)
			rows.Integers = append(rows.Integers, row)
			if place < summaryExemplars {
				exemplar := &concordv1.Exemplar{Id: plan.Shortened(id)}
				if len(free) > 0 {
					exemplar.Text = cut(free[0].texts[item], summaryTextBytes)
				}
				first[number] = append(first[number], exemplar)
			}
		}
	}
	columns := []*concordv1.RecordColumn{clusters, ids, rows, {Name: "confidence", Numbers: asDoubles(matrix.Pick(confidences, items))}}
	return first, t.WriteRecords(ctx, OutputExemplars, s.appendTexts(columns, items))
}

// appendTexts appends the text columns of some items, free text first, under names that no other column has.
func (s *study) appendTexts(columns []*concordv1.RecordColumn, items []int32) []*concordv1.RecordColumn {
	room := len(columns) + maxTextColumns
	for _, free := range []bool{true, false} {
		for _, a := range s.annotations {
			if a.texts == nil || a.free != free || len(columns) == room {
				continue
			}
			name := plan.Shortened(a.name)
			for slices.ContainsFunc(columns, func(c *concordv1.RecordColumn) bool { return c.GetName() == name }) {
				name += "_"
			}
			columns = append(columns, &concordv1.RecordColumn{Name: name, Texts: matrix.Pick(a.texts, items)})
		}
	}
	return columns
}

// asDoubles returns the numbers that print as the singles do, so that a confidence reads the same as among the labels.
func asDoubles(singles []float32) []float64 {
	doubles := make([]float64, len(singles))
	for i, single := range singles {
		doubles[i], _ = strconv.ParseFloat(strconv.FormatFloat(float64(single), 'g', -1, 32), 64) // it is a number
	}
	return doubles
}
