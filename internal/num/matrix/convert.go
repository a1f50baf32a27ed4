package matrix

// Convert returns a copy in another precision.
func Convert[To, From float32 | float64](m Dense[From]) Dense[To] {
	converted := New[To](m.Rows, m.Cols)
	for i, v := range m.Data {
		converted.Data[i] = To(v)
	}
	return converted
}
