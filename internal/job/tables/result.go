package tables

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/data/prepare"
	"github.com/concord/concord/internal/job/describe"
	"github.com/concord/concord/internal/job/plan"
	nodev1 "github.com/concord/concord/proto/concord/node/v1"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

// result is the outcome of the job on the joined points, with the fields that both kinds of summary have.
type result struct {
	*nodev1.Outcome
	features     *int32
	preparation  *concordv1.PreparationSummary
	traits       *[]*concordv1.Trait
	descriptions []*concordv1.Description
	tables       **concordv1.TablesSummary
}

func resultOf(o *nodev1.Outcome) result {
	if s := o.GetSummary().GetStability(); s != nil {
		return result{o, &s.Features, s.GetPreparation(), &s.Traits, s.GetDescriptions(), &s.Tables}
	}
	s := o.GetSummary().GetCluster()
	return result{o, &s.Features, s.GetPreparation(), &s.Traits, s.GetDescriptions(), &s.Tables}
}

// output returns nil if the job has none of that name.
func (r result) output(name string) *nodev1.Output {
	if i := slices.IndexFunc(r.GetOutputs(), func(o *nodev1.Output) bool { return o.GetName() == name }); i >= 0 {
		return r.GetOutputs()[i]
	}
	return nil
}

// explain replaces the preparation of the joined points, which did nothing, by that of the tables.
func (s *tablesPlan) explain(r result) {
	p := r.preparation
	p.Steps, p.Warnings, p.Missing, *r.features = nil, slices.Clone(s.joined.Warnings), 0, 0
	for i, table := range s.prepared {
		prefix := ""
		if len(s.roles) > 1 {
			prefix = nameOf(s.roles[i]) + ": "
		}
		for _, step := range table.Steps {
			p.Steps = append(p.Steps, prefix+step)
		}
		for _, warning := range table.Warnings {
			p.Warnings = append(p.Warnings, prefix+warning)
		}
		p.Missing += int32(table.Missing)
		*r.features += int32(table.Features)
	}
	if len(s.roles) > 1 {
		p.Steps = append(p.Steps, fmt.Sprintf("joined %d tables, each with an equal weight; such a job writes no model for predict", len(s.roles)))
	}
	switch incomplete := fault.Counted(s.joined.Incomplete, "item"); {
	case s.joined.Incomplete == 0:
	case s.given.GetSpec().GetPreparation().GetMissing() == prepare.Drop:
		p.Steps = append(p.Steps, "left out "+incomplete+" that some table lacks")
	default:
		p.Steps = append(p.Steps, "filled in "+incomplete+" that some table lacks, from items that are similar in the other tables")
	}
}

// describe replaces the traits and the markers of the joined points by those of each table's own features.
func (s *tablesPlan) describe(r result, compared compareNote) error {
	const traitsPerCluster, markersPerCluster = 3, 5
	var traits []*concordv1.Trait
	var written []*nodev1.Blob
	markers, wanted := map[int32][]*concordv1.Marker{}, r.output(describe.OutputMarkers) != nil
	for i, role := range s.roles {
		s.Work = s.workOf(role)
		blobs := plan.Inputs{plan.OutputLabels: s.blobs[ofTable(plan.OutputLabels, role)], plan.BlobRecipe: s.blobs[ofTable(plan.BlobRecipe, role)]}
		found, err := describe.Plan(s.Planner, describe.Clustering{K: compared.Clusters[i], Width: s.prepared[i].Width, Blobs: blobs}, wanted)
		if err != nil {
			return err
		}
		traits, written = append(traits, found.Traits...), append(written, blobs[describe.OutputMarkers]...)
		for _, d := range found.Descriptions {
			markers[d.GetCluster()] = append(markers[d.GetCluster()], d.GetMarkers()...)
		}
	}
	slices.SortStableFunc(traits, func(a, b *concordv1.Trait) int {
		return cmp.Or(cmp.Compare(a.GetCluster(), b.GetCluster()), cmp.Compare(math.Abs(b.GetScore()), math.Abs(a.GetScore())))
	})
	*r.traits = nil
	for i, trait := range traits {
		if i < traitsPerCluster || traits[i-traitsPerCluster].GetCluster() != trait.GetCluster() {
			*r.traits = append(*r.traits, trait)
		}
	}
	for _, d := range r.descriptions {
		best := markers[d.GetCluster()]
		slices.SortStableFunc(best, func(a, b *concordv1.Marker) int { return cmp.Compare(b.GetAuc(), a.GetAuc()) })
		d.Markers = best[:min(len(best), markersPerCluster)]
	}
	if wanted {
		r.output(describe.OutputMarkers).Chunks = written
	}
	return nil
}

// workOf is the job on one table as it is stored, with its features named as in its recipe.
func (s *tablesPlan) workOf(role string) *nodev1.Work {
	spec, stored := proto.CloneOf(s.given.GetSpec()), proto.CloneOf(s.given.GetDatasets()[role])
	stored.Schema = s.blobs[ofTable(blobSchema, role)][0]
	if role != plan.Main {
		spec.Preparation = nil
	}
	return &nodev1.Work{Spec: spec, Datasets: map[string]*nodev1.StoredDataset{plan.Main: stored}}
}
