package score

import (
	"container/heap"
	"math"
)

// Accuracy is the share of the items on the diagonal once the clusters are
// paired off one to one in the best way.
func (t *Table) Accuracy() float64 {
	if t.identical() {
		return 1
	}
	partner, matched := t.Match(), 0.0
	for _, c := range t.Cells {
		if partner[c.Row] == c.Col {
			matched += c.Count
		}
	}
	return matched / t.Total
}

// Match pairs rows with columns so that the paired cells have the largest sum,
// and returns each row's column, or −1. Only cells in the table are paired.
//
// It is the Hungarian method on a sparse table: rows enter one by one along a
// shortest augmenting path, at a cost of −Count a cell. Every row also has a
// column of its own at no cost, which stands for staying single.
func (t *Table) Match() []int32 {
	rows, cols := len(t.Rows), len(t.Cols)
	m := matcher{
		options: make([][]Cell, rows),
		colOf:   make([]int32, rows),
		paid:    make([]float64, rows),
		cols:    make([]column, cols+rows),
	}
	for _, c := range t.Cells {
		m.options[c.Row] = append(m.options[c.Row], c)
	}
	for j := range m.cols {
		m.cols[j] = column{row: -1, distance: math.Inf(1)}
	}
	for row := range int32(rows) {
		m.options[row] = append(m.options[row], Cell{Row: row, Col: int32(cols) + row})
		m.enter(row)
	}
	for row, col := range m.colOf {
		if int(col) >= cols {
			m.colOf[row] = -1
		}
	}
	return m.colOf
}

type matcher struct {
	options [][]Cell
	colOf   []int32
	paid    []float64 // the cost of each row's present cell
	cols    []column
	reached []int32
	queue   pathQueue
}

type column struct {
	row      int32
	price    float64 // its dual variable
	distance float64
	via      Cell // the last cell of the shortest path to it
	settled  bool
}

// enter matches one more row, by Dijkstra's search for the nearest free column.
func (m *matcher) enter(row int32) {
	m.reach(row, 0)
	var end int32
	for {
		end = heap.Pop(&m.queue).(path).col
		col := &m.cols[end]
		if col.row < 0 {
			break
		}
		if !col.settled {
			col.settled = true
			m.reach(col.row, col.distance-(m.paid[col.row]-col.price))
		}
	}
	length := m.cols[end].distance
	for at := int32(-1); at != row; {
		via := m.cols[end].via
		at, m.cols[end].row, m.paid[via.Row] = via.Row, via.Row, -via.Count
		m.colOf[at], end = end, m.colOf[at]
	}
	for _, j := range m.reached {
		col := &m.cols[j]
		if col.settled {
			col.price += col.distance - length
		}
		col.distance, col.settled = math.Inf(1), false
	}
	m.reached, m.queue = m.reached[:0], m.queue[:0]
}

// reach extends the search through the cells of a row that lies at the given distance.
func (m *matcher) reach(row int32, distance float64) {
	for _, cell := range m.options[row] {
		col := &m.cols[cell.Col]
		if d := distance - cell.Count - col.price; d < col.distance && !col.settled {
			if math.IsInf(col.distance, 1) {
				m.reached = append(m.reached, cell.Col)
			}
			col.distance, col.via = d, cell
			heap.Push(&m.queue, path{d, cell.Col, col.row < 0})
		}
	}
}

type path struct {
	length float64
	col    int32
	free   bool
}

// pathQueue yields the shortest path; among equals, one that ends the search.
type pathQueue []path

func (q pathQueue) Len() int      { return len(q) }
func (q pathQueue) Swap(i, j int) { q[i], q[j] = q[j], q[i] }
func (q pathQueue) Less(i, j int) bool {
	return q[i].length < q[j].length || q[i].length == q[j].length && q[i].free && !q[j].free
}
func (q *pathQueue) Push(x any) { *q = append(*q, x.(path)) }
func (q *pathQueue) Pop() any {
	last := (*q)[len(*q)-1]
	*q = (*q)[:len(*q)-1]
	return last
}
