// Package consensus combines many clusterings of the same items into one.
package consensus

import (
	"cmp"
	"math"
	"slices"

	"github.com/concord/concord/internal/method/resample"
	"github.com/concord/concord/internal/num/matrix"
	"github.com/concord/concord/internal/num/numbering"
)

const (
	// Missing is the label of an item that a run did not label.
	Missing = resample.Missing
	// MaxClusters is the most clusters in one run.
	MaxClusters = math.MaxUint16 - 1
	// MaxRuns keeps counts within 16 bits.
	MaxRuns = math.MaxUint16
)

// Ensemble is the labels that several runs gave to the same items. The
// co-association of two items is the share of runs that label them alike.
type Ensemble struct {
	Labels   matrix.Dense[uint16] // items × runs
	Clusters []int                // by run: its labels are below this
	Weights  []float64            // by item, above 0: how many items it stands for
	// Pairwise takes that share among only the runs that labelled both items,
	// and as 0 if there is none.
	Pairwise bool
}

// Items returns the number of items.
func (e *Ensemble) Items() int { return e.Labels.Rows }

// Runs returns the number of runs.
func (e *Ensemble) Runs() int { return e.Labels.Cols }

// Offsets numbers the base clusters of all runs together: label l of run r is
// offsets[r] + l. The last offset is the number of base clusters.
func (e *Ensemble) Offsets() []int {
	offsets := make([]int, len(e.Clusters)+1)
	for run, clusters := range e.Clusters {
		offsets[run+1] = offsets[run] + clusters
	}
	return offsets
}

// ByClusters returns the runs, coarsest first.
func (e *Ensemble) ByClusters() []int {
	order := make([]int, e.Runs())
	for run := range order {
		order[run] = run
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(e.Clusters[a], e.Clusters[b]) })
	return order
}

// Select returns a copy that has only the given runs.
func (e *Ensemble) Select(runs []int) *Ensemble {
	s := &Ensemble{Labels: matrix.New[uint16](e.Items(), len(runs)), Weights: e.Weights, Pairwise: e.Pairwise}
	for _, run := range runs {
		s.Clusters = append(s.Clusters, e.Clusters[run])
	}
	for i := range e.Items() {
		from, to := e.Labels.Row(i), s.Labels.Row(i)
		for j, run := range runs {
			to[j] = from[run]
		}
	}
	return s
}

// Transpose returns items × runs, given each run's labels.
func Transpose(runs [][]uint16) matrix.Dense[uint16] {
	const block = 256 // items, so that the rows being written stay in cache
	labels := matrix.New[uint16](len(runs[0]), len(runs))
	for lo := 0; lo < labels.Rows; lo += block {
		rows := labels.Span(lo, min(labels.Rows, lo+block))
		for run, column := range runs {
			for i, label := range column[lo : lo+rows.Rows] {
				rows.Data[i*rows.Cols+run] = label
			}
		}
	}
	return labels
}

// Members lists the items of each base cluster, numbered as by Offsets.
type Members = numbering.Members

// Members returns the items of each base cluster, by a counting sort.
func (e *Ensemble) Members() Members {
	offsets := e.Offsets()
	next := make([]int, offsets[e.Runs()]+2)
	e.each(offsets, func(_, base int) { next[base+2]++ })
	for base := 2; base < len(next); base++ {
		next[base] += next[base-1]
	}
	items := make([]int32, next[len(next)-1])
	e.each(offsets, func(item, base int) {
		items[next[base+1]] = int32(item)
		next[base+1]++
	})
	return Members{Starts: next[:len(next)-1], Items: items}
}

// each visits every label that is not missing, item by item.
func (e *Ensemble) each(offsets []int, visit func(item, base int)) {
	for item := range e.Items() {
		for run, label := range e.Labels.Row(item) {
			if label != Missing {
				visit(item, offsets[run]+int(label))
			}
		}
	}
}
