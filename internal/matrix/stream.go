package matrix

// Stream is rows that may be made only as they are read.
type Stream[T any] struct {
	Rows, Cols int
	// Each shows rows lo to hi-1 to visit, which must not keep them. Calls may overlap.
	Each func(lo, hi int, visit func(i int, row []T))
}

// Stream returns the rows of m.
func (m Dense[T]) Stream() Stream[T] {
	return Stream[T]{m.Rows, m.Cols, func(lo, hi int, visit func(int, []T)) {
		for i := lo; i < hi; i++ {
			visit(i, m.Row(i))
		}
	}}
}

// Read copies rows first, first+1, … into dst.
func (s Stream[T]) Read(dst Dense[T], first int) {
	s.Each(first, first+dst.Rows, func(i int, row []T) { copy(dst.Row(i-first), row) })
}
