package view

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/concord/concord/internal/core/random"
	"github.com/concord/concord/internal/num/kernel"
	"github.com/concord/concord/internal/num/matrix"
	"github.com/concord/concord/internal/num/pca"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

// featureMap shows one or two features as they are, and more by their principal components.
func (c Clustering) featureMap(ctx context.Context, s *study) (*concordv1.ItemMap, error) {
	rows := c.thinned(s.items)
	items := make([]int32, len(rows))
	for i, row := range rows {
		items[i] = s.items[row]
	}
	if len(s.names) > 2 {
		return c.principalMap(ctx, items, s.prepared.Select(rows), "Principal component")
	}
	m := &concordv1.ItemMap{XLabel: brief(s.names[0]), YLabel: "Cluster"}
	if len(s.names) == 2 {
		m.YLabel = brief(s.names[1])
	}
	var placed []int32
	for i, row := range rows {
		values := append(s.original.Row(int(row)), float64(c.Clusters[items[i]]))
		if !math.IsNaN(values[0]) && !math.IsNaN(values[1]) {
			m.X, m.Y, placed = append(m.X, values[0]), append(m.Y, values[1]), append(placed, items[i])
		}
	}
	m.Items = c.labels(placed, nil)
	return m, nil
}

// thinned returns the places in items of about mapItems of them.
func (c Clustering) thinned(items []int32) []int32 {
	among := Clustering{Clusters: c.labels(items, nil).GetClusters()}
	sizes := make([]int, slices.Max(among.Clusters)+1)
	for _, cluster := range among.Clusters {
		sizes[cluster]++
	}
	return among.draw(sizes, mapItems, min(10, mapItems/len(sizes)))
}

// principalMap places items on the first two principal components of their rows.
func (c Clustering) principalMap(ctx context.Context, items []int32, rows matrix.Dense[float32], noun string) (*concordv1.ItemMap, error) {
	n := len(items)
	m := &concordv1.ItemMap{X: make([]float64, n), Y: make([]float64, n), Items: c.labels(items, nil), Projected: true}
	copied := matrix.Dense[float32]{Rows: n, Cols: rows.Cols, Data: slices.Clone(rows.Data)}
	cloud, err := pca.NewCloud(ctx, copied, slices.Repeat([]float64{1}, n), true)
	if err != nil {
		return nil, err
	}
	found, err := cloud.Components(ctx, 2, 2, random.New(0, "map", 0))
	if err != nil || found.Axes.Rows == 0 {
		return m, err
	}
	scores := matrix.New[float32](n, found.Axes.Rows)
	kernel.Multiply(scores, rows, kernel.NewTiles(found.Axes))
	for axis, share := range found.Shares {
		*[]*string{&m.XLabel, &m.YLabel}[axis] = fmt.Sprintf("%s %d (%.0f%%)", noun, axis+1, 100*share)
		for i := range n {
			[][]float64{m.GetX(), m.GetY()}[axis][i] = float64(scores.Row(i)[axis])
		}
	}
	return m, nil
}
