package partition

// queue yields the vertex with the highest key. Keys may change while they wait.
type queue struct {
	heap  []entry
	place []int32 // one more than each vertex's index in heap; 0 if absent
}

type entry struct {
	key    float64
	vertex int32
}

func newQueue(vertices int) *queue { return &queue{place: make([]int32, vertices)} }

func (q *queue) empty() bool { return len(q.heap) == 0 }

func (q *queue) top() entry { return q.heap[0] }

// set adds v, or changes its key.
func (q *queue) set(v int32, key float64) {
	if q.place[v] == 0 {
		q.heap = append(q.heap, entry{})
		q.place[v] = int32(len(q.heap))
	}
	q.settle(int(q.place[v])-1, entry{key, v})
}

func (q *queue) pop() int32 {
	v, last := q.heap[0].vertex, q.heap[len(q.heap)-1]
	q.heap, q.place[v] = q.heap[:len(q.heap)-1], 0
	if !q.empty() {
		q.settle(0, last)
	}
	return v
}

func (q *queue) clear() {
	for _, e := range q.heap {
		q.place[e.vertex] = 0
	}
	q.heap = q.heap[:0]
}

// settle fills the hole at i with e, and restores the order.
func (q *queue) settle(i int, e entry) {
	for ; i > 0 && q.heap[(i-1)/2].key < e.key; i = (i - 1) / 2 {
		q.put(i, q.heap[(i-1)/2])
	}
	for child := 2*i + 1; child < len(q.heap); i, child = child, 2*child+1 {
		if child+1 < len(q.heap) && q.heap[child+1].key > q.heap[child].key {
			child++
		}
		if q.heap[child].key <= e.key {
			break
		}
		q.put(i, q.heap[child])
	}
	q.put(i, e)
}

func (q *queue) put(i int, e entry) { q.heap[i], q.place[e.vertex] = e, int32(i+1) }
