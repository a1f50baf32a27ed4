package job

import (
	"cmp"
	"context"
	"fmt"

	"google.golang.org/protobuf/proto"

	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/data/prepare"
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

const (
	stepScore        = "score"
	silhouetteSample = 100_000
)

func scoreKind() kind {
	return kind{
		check: checkScore, plan: planScore, roles: []string{Truth, Features},
		steps: map[string]step{stepScore: stepOf(runScore), stepHolds: holdsStep()},
	}
}

func checkScore(work *nodev1.Work) error {
	o, datasets := work.GetSpec().GetScore(), work.GetDatasets()
	switch {
	case datasets[Truth] == nil && datasets[Features] == nil && o.GetTruthColumn() == "":
		return fault.Invalidf("there is nothing to score the labels against: give the true labels (dataset %q), or the data with --data (dataset %q)", Truth, Features)
	case datasets[Features] == nil && (proto.Size(work.GetSpec().GetPreparation()) > 0 || o.GetMetric() != ""):
		return fault.Invalidf("--metric, --weights and the options that prepare data apply only to --data, which is not given; --column and --truth-column choose the labels")
	case o.GetSample() < 0 || o.GetSample() == 1 || o.GetSample() == 2:
		return fault.Invalidf("--sample must be at least 3, not %d", o.GetSample())
	case rowCount(datasets[Main]) == 0:
		return fault.Invalidf("there are no labels to score")
	}
	if err := metricOf(o).Check(); err != nil {
		return err
	}
	return wire.DecodePreparation(work.GetSpec().GetPreparation()).Check()
}

func planScore(p *planner) (*nodev1.Outcome, error) {
	const bytesPerRow, bytesPerCell = 200, 24 // ids in a map; labels as text
	plan := taskPlan{step: stepScore, datasets: p.work.GetDatasets()}
	for _, role := range []string{Main, Truth} {
		plan.memory += int64(rowCount(plan.datasets[role])) * int64(bytesPerRow+bytesPerCell*columnCount(plan.datasets[role]))
	}
	if plan.datasets[Features] != nil {
		shape, err := planProximities(p, Features)
		if err != nil {
			return nil, err
		}
		shape = shape.under(metricOf(p.work.GetSpec().GetScore()), p.work, Features)
		plan.extra = shape.extra
		if plan.memory += shape.memory; shape.features == 0 {
			plan.memory += shape.memory // a copy in the order of the clusters
		}
	}
	note, _, err := runSerial[summaryNote](p, "score", plan)
	if err != nil {
		return nil, err
	}
	return note.outcome(nil)
}

// scoring is a score task under way.
type scoring struct {
	*task
	options *concordv1.ScoreOptions
	items   itemList
	labels  []int32
	summary *concordv1.ScoreSummary
}

func runScore(ctx context.Context, t *task, _ none) (_ summaryNote, err error) {
	s := &scoring{task: t, options: t.spec().GetScore(), summary: &concordv1.ScoreSummary{}}
	if s.items, s.labels, err = t.labelColumn(ctx, Main, "the labels", "column", s.options.GetColumn()); err != nil {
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
		err = s.againstTruth(ctx, Main)
	}
	if err == nil && datasets[Features] != nil {
		err = s.againstData(ctx)
	}
	if err != nil {
		return nil, err
	}
	return noteOf(&concordv1.Summary{Kind: &concordv1.Summary_Score{Score: s.summary}})
}

func (s *scoring) warn(warning string) {
	if warning != "" {
		s.summary.Warnings = append(s.summary.Warnings, warning)
	}
}

// labelColumn reads one clustering from a dataset, which errors call what.
func (t *task) labelColumn(ctx context.Context, role, what, option, reference string) (itemList, []int32, error) {
	source, err := t.source(ctx, role)
	if err != nil {
		return itemList{}, nil, err
	}
	column, err := prepare.LabelColumn(source.Schema, option, reference)
	if err != nil {
		return itemList{}, nil, err
	}
	labels, err := prepare.LoadLabels[int32](ctx, source, []int{column})
	if err != nil {
		return itemList{}, nil, err
	}
	if labels.Counts[0] == 0 {
		return itemList{}, nil, fault.Invalidf("column %s of %s has only gaps", labels.Names[0], what)
	}
	return itemList{what, source.Rows(), labels.IDs}, labels.Codes.Data, nil
}

func (s *scoring) againstTruth(ctx context.Context, role string) error {
	items, truth, err := s.labelColumn(ctx, role, "the truth", "truth-column", s.options.GetTruthColumn())
	if err != nil {
		return err
	}
	labels, warning, err := s.items.carry(s.labels, items)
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
	data, err := s.proximities(ctx, Features, metricOf(s.options))
	if err != nil {
		return err
	}
	labels, warning, err := data.take(s.labels, s.items)
	if err != nil {
		return err
	}
	s.warn(warning)
	v, err := data.validate(ctx, labels, int(cmp.Or(s.options.GetSample(), silhouetteSample)), s.spec().GetSeed())
	if err != nil {
		return err
	}
	m := s.summary
	m.Silhouette, m.CalinskiHarabasz, m.DaviesBouldin, m.Sse, m.SilhouetteItems = v.Silhouette, v.CalinskiHarabasz, v.DaviesBouldin, v.Sse, v.SilhouetteItems
	m.Preparation, m.Warnings = data.summary(), append(m.Warnings, validationWarnings(v)...)
	return nil
}
