package choose

import "container/heap"

// offer is the merge across an edge, as its regions are now.
type offer struct {
	place      int // in the heap
	similarity float64
	measured   bool
	evidence   float64
	barrier    float64 // 0 unless there is reason to put the merge off
}

// queue keeps the edges in order while their regions merge: the lowest barrier
// first, and then the most similar.
type queue struct {
	graph      *regionGraph
	similarity func(*edge) float64
	heap       []*edge
}

func newQueue(g *regionGraph, similarity func(*edge) float64) *queue {
	q := &queue{graph: g, similarity: similarity}
	for region, row := range g.rows {
		for _, e := range row {
			if int(e.a) == region {
				q.Push(e)
				q.renew(e)
			}
		}
	}
	return q
}

func (q *queue) first() *edge { return q.heap[0] }

// merge joins the regions of an edge, once similarity knows the first as their union.
func (q *queue) merge(across *edge) {
	q.graph.merge(across, func(e *edge) { heap.Remove(q, e.place) }, q.renew)
}

// renew forgets what was known of an edge before one of its regions grew.
func (q *queue) renew(e *edge) {
	e.offer = offer{place: e.place, similarity: q.similarity(e)}
	heap.Fix(q, e.place)
}

func (q *queue) Len() int { return len(q.heap) }

func (q *queue) Less(i, j int) bool {
	x, y := q.heap[i], q.heap[j]
	switch {
	case x.barrier != y.barrier:
		return x.barrier < y.barrier
	case x.similarity != y.similarity:
		return x.similarity > y.similarity
	default:
		return x.a < y.a || (x.a == y.a && x.b < y.b)
	}
}

func (q *queue) Swap(i, j int) {
	q.heap[i], q.heap[j] = q.heap[j], q.heap[i]
	q.heap[i].place, q.heap[j].place = i, j
}

func (q *queue) Push(x any) {
	x.(*edge).place = len(q.heap)
	q.heap = append(q.heap, x.(*edge))
}

func (q *queue) Pop() any {
	last := q.heap[len(q.heap)-1]
	q.heap = q.heap[:len(q.heap)-1]
	return last
}
