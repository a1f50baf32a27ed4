// Package tables lets a job take several tables about the same items. It prepares each, joins their
// points into one dataset, runs the job on that, and then says what each table had to do with the result.
package tables

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/data/dataset"
	"github.com/concord/concord/internal/data/prepare"
	"github.com/concord/concord/internal/job/ensemble"
	"github.com/concord/concord/internal/job/plan"
	"github.com/concord/concord/internal/job/stability"
	nodev1 "github.com/concord/concord/proto/concord/node/v1"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

// RolePrefix, followed by a name, is the role of one more table.
const RolePrefix = "with:"

const maxTables = 16

// Around returns the kind of job that takes several tables, given the one that takes one.
func Around(inner plan.Kind) plan.Kind {
	outer := inner
	outer.Ensemble = true
	outer.Check = func(work *nodev1.Work) error { return cmp.Or(check(work), inner.Check(work)) }
	outer.Plan = func(p *plan.Planner) (*nodev1.Outcome, error) {
		if !applies(p.Work) {
			return inner.Plan(p)
		}
		return (&tablesPlan{Planner: p, given: p.Work, roles: rolesOf(p.Work)}).run(inner)
	}
	return outer
}

// rolesOf lists the roles of a job's tables, the main one first.
func rolesOf(work *nodev1.Work) []string {
	others := slices.DeleteFunc(slices.Sorted(maps.Keys(work.GetDatasets())), func(role string) bool { return !strings.HasPrefix(role, RolePrefix) })
	return append([]string{plan.Main}, others...)
}

func nameOf(role string) string { return plan.Shortened(strings.TrimPrefix(role, RolePrefix)) }

func baseOf(spec *concordv1.JobSpec) ensemble.Base {
	if o := spec.GetStability(); o != nil {
		return ensemble.BaseOf(o)
	}
	return ensemble.BaseOf(spec.GetCluster())
}

// applies also holds for one table with batches under a base that measures pairs, as only points can be corrected.
func applies(work *nodev1.Work) bool {
	return len(rolesOf(work)) > 1 || work.GetSpec().GetPreparation().GetBatch() != "" && baseOf(work.GetSpec()).Distances
}

func check(work *nodev1.Work) error {
	if !applies(work) {
		return nil
	}
	roles, option := rolesOf(work), "--batch"
	for _, role := range roles[1:] {
		option = "--with"
		if stored := work.GetDatasets()[role]; plan.RowCount(stored) == 0 || plan.ColumnCount(stored) == 0 {
			return fault.Invalidf("%s is empty: %s", nameOf(role), prepare.Shape(plan.RowCount(stored), plan.ColumnCount(stored)))
		}
	}
	preparation, metric := work.GetSpec().GetPreparation(), baseOf(work.GetSpec()).Metric.Canonical()
	switch {
	case len(roles) > maxTables:
		return fault.TooLargef("%d tables are over the limit of %d", len(roles), maxTables)
	case len(work.GetModel()) > 0 && len(roles) > 1:
		return fault.Invalidf("--previous cannot go with --with: a model reads one table")
	case work.GetDatasets()[stability.FeatureOdds] != nil:
		return fault.Invalidf("--%s cannot go with %s here", stability.FeatureOdds, option)
	case cmp.Or(preparation.GetInput(), dataset.Observations) != dataset.Observations:
		return fault.Invalidf("%s needs observations, but the data holds %s", option, preparation.GetInput())
	case preparation.GetMissing() == prepare.Pairwise:
		return fault.Invalidf("--missing pairwise cannot go with %s", option)
	case !slices.Contains([]string{prepare.Euclidean, prepare.Cosine, prepare.Correlation}, metric):
		return fault.Invalidf("%s takes the euclidean, cosine and correlation metrics, and not %s", option, metric)
	}
	return nil
}

// tablesPlan is prepare each table → join → the inner plan → splits → describe each table.
// It changes the planner's work, so that each stage sees the dataset and the options that it should.
type tablesPlan struct {
	*plan.Planner
	given    *nodev1.Work
	roles    []string
	prepared []preparedNote
	joined   joinNote
	blobs    plan.Inputs
}

func (s *tablesPlan) run(inner plan.Kind) (*nodev1.Outcome, error) {
	if err := s.prepare(); err != nil {
		return nil, err
	}
	if err := s.join(); err != nil {
		return nil, err
	}
	s.Work = s.joinedWork()
	outcome, err := inner.Plan(s.Planner)
	if err != nil {
		return nil, err
	}
	outcome.Outputs = slices.DeleteFunc(outcome.Outputs, func(o *nodev1.Output) bool { return o.GetName() == plan.OutputModel })
	r := resultOf(outcome)
	s.explain(r)
	compared, err := s.compare(r)
	if err != nil {
		return nil, err
	}
	return outcome, s.describe(r, compared)
}

// joinedWork is the job on the joined points, which need no more preparation.
func (s *tablesPlan) joinedWork() *nodev1.Work {
	spec, datasets := proto.CloneOf(s.given.GetSpec()), maps.Clone(s.given.GetDatasets())
	spec.Preparation = &concordv1.Preparation{
		Input: dataset.Observations, Columns: []string{fmt.Sprint("1-", s.width())},
		Normalize: prepare.None, Scale: prepare.None, Pca: prepare.Off,
	}
	if s.joined.Weights > 0 {
		spec.Preparation.Weights = strconv.Itoa(s.joined.Weights)
	}
	if o := spec.GetStability(); o != nil {
		o.Metric, o.Model = "", new(false)
	} else {
		spec.GetCluster().Metric = ""
	}
	for _, role := range s.roles {
		delete(datasets, role)
	}
	datasets[plan.Main] = s.joined.dataset(s.blobs)
	return &nodev1.Work{Spec: spec, Datasets: datasets, Model: s.given.GetModel()}
}

// width returns that of a joined point.
func (s *tablesPlan) width() (width int) {
	for _, table := range s.prepared {
		width += table.Width
	}
	return width
}

// ofTable names one table's blob.
func ofTable(name, role string) string { return name + " of " + role }

// inputs returns some blobs of every table.
func (s *tablesPlan) inputs(names ...string) plan.Inputs {
	inputs := plan.Inputs{}
	for _, role := range s.roles {
		for _, name := range names {
			inputs.Add(s.blobs.Only(ofTable(name, role)))
		}
	}
	return inputs
}

func sizeOf(inputs plan.Inputs) (bytes int64) {
	for _, blobs := range inputs {
		bytes += plan.TotalSize(blobs)
	}
	return bytes
}
