package prepare

// Centre returns the centre of the sphere on which the metric puts prepared rows,
// or nil if the metric is Euclidean.
func (r *Recipe) Centre() []float64 {
	if r.Metric == "" {
		return nil
	}
	centre := make([]float64, r.Width())
	if r.Sphere {
		return centre
	}
	for j, origin := range r.Origin {
		if r.Basis.Rows == 0 {
			centre[j] = -origin * r.Unit
		}
		for axis := range r.Basis.Rows {
			centre[axis] -= float64(origin * r.Unit * float64(r.Basis.Row(axis)[j]))
		}
	}
	return centre
}
