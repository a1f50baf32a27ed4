package stability

import (
	"cmp"

	"github.com/concord/concord/internal/data/prepare"
	"github.com/concord/concord/internal/job/cluster"
	"github.com/concord/concord/internal/job/plan"
)

// model makes a model of the chosen k, if centroids can stand for the items: they need
// features, a metric that K-means takes, and a value in every cell.
func (s *stabilityPlan) model() (err error) {
	metric := s.summary.GetMetric() // empty for a matrix of distances
	suits := metric == prepare.Euclidean || metric == prepare.Cosine || metric == prepare.Correlation
	wanted := *cmp.Or(s.options.Model, new(true))
	if !wanted || !suits || s.Work.GetSpec().GetPreparation().GetMissing() == prepare.Pairwise {
		return nil
	}
	s.blobs[plan.OutputModel], err = cluster.PlanClassifier(s.Planner, int(s.summary.GetK()), metric, s.space, s.blobs)
	return err
}
