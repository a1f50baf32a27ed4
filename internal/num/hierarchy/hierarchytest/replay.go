// Package hierarchytest checks trees against a slow, obvious linkage.
package hierarchytest

import (
	"fmt"
	"math"
	"slices"

	"github.com/concord/concord/internal/num/distance"
	"github.com/concord/concord/internal/num/hierarchy"
)

// Replay makes the merges of tree one by one on a square matrix, and reports the first that
// does not join a closest pair at its height, within tolerance·max(1, height).
// A leaf of weight w counts as w items in one place; nil means all 1.
func Replay[T distance.Float](tree hierarchy.Tree, d distance.Matrix[T], method *hierarchy.Method, weights []float64, tolerance float64) error {
	n := d.N
	if tree.Leaves() != n {
		return fmt.Errorf("the tree has %d leaves for %d items", tree.Leaves(), n)
	}
	r := newReplay(d, method, weights)
	for step, merge := range tree {
		i, j := slices.Index(r.nodes, merge.Left), slices.Index(r.nodes, merge.Right)
		if i < 0 || j < 0 || i == j {
			return fmt.Errorf("merge %d, %+v, does not join two live clusters", step, merge)
		}
		i, j = min(i, j), max(i, j)
		height, lowest := r.height(r.cells[i][j]), r.height(r.lowest())
		slack := tolerance * max(1, math.Abs(lowest))
		switch {
		case height > lowest+slack:
			return fmt.Errorf("merge %d, %+v, joins a pair at %v while another is at %v", step, merge, height, lowest)
		case !(math.Abs(merge.Height-height) <= slack):
			return fmt.Errorf("merge %d, %+v, should have height %v", step, merge, height)
		case merge.Size != tree.Size(merge.Left)+tree.Size(merge.Right):
			return fmt.Errorf("merge %d, %+v, has the wrong size", step, merge)
		}
		r.join(i, j, n+step)
	}
	return nil
}

type replay struct {
	method  *hierarchy.Method
	cells   [][]float64
	weights []float64
	nodes   []int // the node in each place, or gone
	nearest []int // to each place, among the later ones; gone if unknown
}

const gone = math.MinInt

func newReplay[T distance.Float](d distance.Matrix[T], method *hierarchy.Method, weights []float64) *replay {
	r := &replay{method: method, weights: slices.Repeat([]float64{1}, d.N)}
	copy(r.weights, weights)
	for i, wi := range r.weights {
		row := make([]float64, d.N)
		for j, wj := range r.weights {
			row[j] = float64(d.At(i, j))
			if method.Squared {
				row[j] *= row[j]
			}
			if method == hierarchy.Ward {
				row[j] *= 2 * wi * wj / (wi + wj)
			}
		}
		r.cells, r.nodes = append(r.cells, row), append(r.nodes, i)
		r.nearest = append(r.nearest, gone)
	}
	return r
}

func (r *replay) height(cell float64) float64 {
	if r.method.Squared {
		return math.Sqrt(max(0, cell))
	}
	return cell
}

func (r *replay) lowest() float64 {
	lowest := math.Inf(1)
	for i, row := range r.cells {
		if r.nodes[i] == gone {
			continue
		}
		if r.nearest[i] == gone {
			for j := i + 1; j < len(row); j++ {
				if r.nodes[j] != gone && (r.nearest[i] == gone || row[j] <= row[r.nearest[i]]) {
					r.nearest[i] = j
				}
			}
		}
		if r.nearest[i] != gone {
			lowest = min(lowest, row[r.nearest[i]])
		}
	}
	return lowest
}

func (r *replay) join(i, j, node int) {
	between := r.cells[i][j]
	for k, row := range r.cells {
		if k == i || k == j || r.nodes[k] == gone {
			continue
		}
		c, toI, toJ := r.method.Coefficients(r.weights[i], r.weights[j], r.weights[k]), r.cells[i][k], r.cells[j][k]
		row[j] = c.AlphaI*toI + c.AlphaJ*toJ + c.Beta*between + c.Gamma*math.Abs(toI-toJ)
		r.cells[j][k] = row[j]
		if near := r.nearest[k]; near == i || near == j || near != gone && k < j && row[j] < row[near] {
			r.nearest[k] = gone
		}
	}
	r.nearest[j] = gone
	r.weights[j] += r.weights[i]
	r.nodes[i], r.nodes[j] = gone, node
}
