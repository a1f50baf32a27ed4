package toolbox

import (
	"cmp"
	"context"
	"fmt"

	"google.golang.org/protobuf/proto"

	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/job/input"
	"github.com/concord/concord/internal/job/plan"
	"github.com/concord/concord/internal/node/wire"
	"github.com/concord/concord/internal/num/score"
	nodev1 "github.com/concord/concord/proto/concord/node/v1"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

// The roles of the datasets that a score job may have beside its labels.
const (
	Truth    = "truth"
	Features = "features"
)

const silhouetteSample = 100_000

// Score is the job that scores labels against the truth or the data.
var Score = plan.Kind{Check: checkScore, Plan: planScore, Roles: []string{Truth, Features}}

func checkScore(work *nodev1.Work) error {
	o, datasets := work.GetSpec().GetScore(), work.GetDatasets()
	switch {
	case datasets[Truth] == nil && datasets[Features] == nil && o.GetTruthColumn() == "":
		return fault.Invalidf("there is nothing to score the labels against: give the true labels (dataset %q), or the data with --data (dataset %q)", Truth, Features)
	case datasets[Features] == nil && (proto.Size(work.GetSpec().GetPreparation()) > 0 || o.GetMetric() != ""):
		return fault.Invalidf("--metric, --weights and the options that prepare data apply only to --data, which is not given; --column and --truth-column choose the labels")
	case o.GetSample() < 0 || o.GetSample() == 1 || o.GetSample() == 2:
		return fault.Invalidf("--sample must be at least 3, not %d", o.GetSample())
	case plan.RowCount(datasets[plan.Main]) == 0:
		return fault.Invalidf("there are no labels to score")
	}
	return cmp.Or(input.MetricOf(o).Check(), wire.DecodePreparation(work.GetSpec().GetPreparation()).Check())
}

func planScore(p *plan.Planner) (*nodev1.Outcome, error) {
	const bytesPerRow, bytesPerCell = 200, 24 // ids in a map; labels as text
	needs := plan.Needs{Datasets: p.Work.GetDatasets()}
	for _, role := range []string{plan.Main, Truth} {
		needs.Memory += int64(plan.RowCount(needs.Datasets[role])) * int64(bytesPerRow+bytesPerCell*plan.ColumnCount(needs.Datasets[role]))
	}
	if needs.Datasets[Features] != nil {
		shape, err := input.PlanProximities(p, Features)
		if err != nil {
			return nil, err
		}
		shape = shape.Under(input.MetricOf(p.Work.GetSpec().GetScore()), p.Work, Features)
		needs.Extra = shape.Extra
		if needs.Memory += shape.Memory; shape.Features == 0 {
			needs.Memory += shape.Memory // a copy in the order of the clusters
		}
	}
	note, _, err := plan.RunOne(p, "score", stepScore.Call(plan.None{}, needs))
	if err != nil {
		return nil, err
	}
	return plan.Outcome(note, nil), nil
}

// scoring is a score task under way.
type scoring struct {
	*plan.Task
	options *concordv1.ScoreOptions
	items   input.ItemList
	labels  []int32
	summary *concordv1.ScoreSummary
}

var stepScore = plan.NewStep("score", runScore)

func runScore(ctx context.Context, t *plan.Task, _ plan.None) (_ *concordv1.Summary, err error) {
	s := &scoring{Task: t, options: t.Spec().GetScore(), summary: &concordv1.ScoreSummary{}}
	if s.items, s.labels, err = input.LabelColumn(ctx, t, plan.Main, "the labels", "column", s.options.GetColumn()); err != nil {
		return nil, err
	}
	own := score.Cross(s.labels, make([]int32, len(s.labels)), nil)
	s.summary.Items, s.summary.K = int32(own.Total), int32(len(own.Cells))
	if gaps := len(s.labels) - int(own.Total); gaps > 0 {
		s.warn(fmt.Sprintf("%d of the %d items have no label, and are left out", gaps, len(s.labels)))
	}
	datasets := t.GetWork().GetDatasets()
	if datasets[Truth] != nil {
		err = s.againstTruth(ctx, Truth)
	} else if s.options.GetTruthColumn() != "" {
		err = s.againstTruth(ctx, plan.Main)
	}
	if err == nil && datasets[Features] != nil {
		err = s.againstData(ctx)
	}
	if err != nil {
		return nil, err
	}
	return &concordv1.Summary{Kind: &concordv1.Summary_Score{Score: s.summary}}, nil
}

func (s *scoring) warn(warning string) {
	if warning != "" {
		s.summary.Warnings = append(s.summary.Warnings, warning)
	}
}

func (s *scoring) againstTruth(ctx context.Context, role string) error {
	items, truth, err := input.LabelColumn(ctx, s.Task, role, "the truth", "truth-column", s.options.GetTruthColumn())
	if err != nil {
		return err
	}
	labels, warning, err := s.items.Carry(s.labels, items)
	if err != nil {
		return err
	}
	s.warn(warning)
	table := score.Cross(labels, truth, nil)
	if table.Total == 0 {
		return fault.Invalidf("no item has both a label and a true label")
	}
	if int32(table.Total) < s.summary.GetItems() {
		s.warn(fmt.Sprintf("only the %.0f items that have a true label are compared with the truth", table.Total))
	}
	s.summary.Ari, s.summary.Nmi, s.summary.Ami, s.summary.Accuracy = new(table.ARI()), new(table.NMI()), new(table.AMI()), new(table.Accuracy())
	return nil
}

func (s *scoring) againstData(ctx context.Context) error {
	data, err := input.LoadProximities(ctx, s.Task, Features, input.MetricOf(s.options))
	if err != nil {
		return err
	}
	labels, warning, err := data.Take(s.labels, s.items)
	if err != nil {
		return err
	}
	s.warn(warning)
	v, err := data.Validate(ctx, labels, int(cmp.Or(s.options.GetSample(), silhouetteSample)), s.Spec().GetSeed())
	if err != nil {
		return err
	}
	m := s.summary
	m.Silhouette, m.CalinskiHarabasz, m.DaviesBouldin, m.Sse, m.SilhouetteItems = v.Silhouette, v.CalinskiHarabasz, v.DaviesBouldin, v.Sse, v.SilhouetteItems
	m.Preparation, m.Warnings = data.Summary(), append(m.Warnings, input.ValidationWarnings(v)...)
	return nil
}
