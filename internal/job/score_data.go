package job

import (
	"cmp"
	"context"
	"fmt"

	"github.com/concord/concord/internal/distance"
	"github.com/concord/concord/internal/score"
	"github.com/concord/concord/internal/wire"
)

// againstData adds the scores that need no truth.
func (s *scoring) againstData(ctx context.Context) error {
	table, source, err := s.table(ctx, Features)
	if err != nil {
		return err
	}
	items, err := listItems(ctx, "the data", source)
	if err != nil {
		return err
	}
	labels, warning, err := s.items.carry(s.labels, items)
	if err != nil {
		return err
	}
	s.warn(warning)
	c := score.Clustering{Labels: labels, Weights: table.Weights}
	if table.Kept != nil {
		c.Labels = make([]int32, len(table.Kept))
		for i, row := range table.Kept {
			c.Labels[i] = labels[row]
		}
	}
	points, err := distance.Measure(ctx, table.Dense, distance.Metric{Name: s.options.GetMetric(), P: s.options.GetP()})
	if err != nil {
		return err
	}
	limit := int(cmp.Or(s.options.GetSample(), silhouetteSample))
	v, err := validateDistances(ctx, c, limit, s.spec().GetSeed(), func(items []int32) (distance.Source, error) { return points.Select(items), nil })
	if err != nil {
		return err
	}
	if err := addScatter(ctx, v, table.Dense, c); err != nil {
		return err
	}
	m := s.summary
	m.Silhouette, m.CalinskiHarabasz, m.DaviesBouldin, m.Sse, m.SilhouetteItems = v.Silhouette, v.CalinskiHarabasz, v.DaviesBouldin, v.Sse, v.SilhouetteItems
	m.Preparation = wire.EncodeReport(table.Report)
	if v.Silhouette == nil {
		s.warn("there is no silhouette: it needs at least two clusters, and fewer clusters than items")
	} else if v.SilhouetteItems != nil {
		s.warn(fmt.Sprintf("the silhouette is that of a sample of %d items; --sample sets the size", limit))
	}
	return nil
}
