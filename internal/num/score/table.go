// Package score measures clusterings, against each other and against their data.
//
// Labels are small numbers from 0, and a negative label is no label. Weights
// count items as that many copies; nil gives every item the weight 1.
package score

import (
	"github.com/concord/concord/internal/core/memory"
	"github.com/concord/concord/internal/num/matrix"
	"github.com/concord/concord/internal/num/numbering"
)

// Table is the contingency table of two clusterings, over the items that both label.
type Table struct {
	Cells      []Cell    // those that are not zero, row by row
	Rows, Cols []float64 // the margins, by label
	Total      float64
}

// Cell is the weight of the items that have the labels Row and Col.
type Cell struct {
	Row, Col int32
	Count    float64
}

// Cross tabulates a, in the rows, against b. Time and memory are linear in the
// items and the labels.
func Cross(a, b []int32, weights []float64) *Table {
	t := &Table{Rows: make([]float64, labelCount(a)), Cols: make([]float64, labelCount(b))}
	if len(t.Rows)*len(t.Cols) <= len(a) {
		t.fillDense(a, b, weights)
	} else {
		t.fillSparse(a, b, weights)
	}
	for _, c := range t.Cells {
		t.Rows[c.Row] += c.Count
		t.Cols[c.Col] += c.Count
		t.Total += c.Count
	}
	return t
}

func (t *Table) fillDense(a, b []int32, weights []float64) {
	width := len(t.Cols)
	counts := memory.Table[float64](len(t.Rows), width)
	for i, row := range a {
		if row >= 0 && b[i] >= 0 {
			counts[int(row)*width+int(b[i])] += matrix.WeightAt(weights, i)
		}
	}
	for at, count := range counts {
		if count > 0 {
			t.Cells = append(t.Cells, Cell{int32(at / width), int32(at % width), count})
		}
	}
}

func (t *Table) fillSparse(a, b []int32, weights []float64) {
	byRow := numbering.Group(a, len(t.Rows))
	counts := make([]float64, len(t.Cols))
	for row := range t.Rows {
		members := byRow.Of(row)
		for _, i := range members {
			if b[i] >= 0 {
				counts[b[i]] += matrix.WeightAt(weights, int(i))
			}
		}
		for _, i := range members {
			if col := b[i]; col >= 0 && counts[col] > 0 {
				t.Cells = append(t.Cells, Cell{int32(row), col, counts[col]})
				counts[col] = 0
			}
		}
	}
}

// labelCount returns one more than the highest label.
func labelCount(labels []int32) int {
	highest := int32(-1)
	for _, label := range labels {
		highest = max(highest, label)
	}
	return int(highest) + 1
}

// Used returns how many of the margins are not zero: the clusters that have items.
func Used(margins []float64) int {
	n := 0
	for _, size := range margins {
		if size > 0 {
			n++
		}
	}
	return n
}

// identical reports whether the two clusterings differ only in their names.
func (t *Table) identical() bool {
	return len(t.Cells) == Used(t.Rows) && len(t.Cells) == Used(t.Cols)
}
