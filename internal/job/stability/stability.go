// Package stability is the job that measures how stable the clusters are at each k.
package stability

import (
	"cmp"
	"fmt"

	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/job/describe"
	"github.com/concord/concord/internal/job/ensemble"
	"github.com/concord/concord/internal/job/input"
	"github.com/concord/concord/internal/job/plan"
	"github.com/concord/concord/internal/method/choose"
	"github.com/concord/concord/internal/method/resample"
	"github.com/concord/concord/internal/method/stability"
	"github.com/concord/concord/internal/num/distance"
	nodev1 "github.com/concord/concord/proto/concord/node/v1"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

// blobRuns, with a k, holds the labels of some runs for that k.
const blobRuns = "runs"

// Kind is the stability job.
var Kind = plan.Kind{Check: checkStability, Plan: planStability, Roles: []string{ItemOdds, FeatureOdds}}

// stabilityPlan is space → runs → an analysis of each k → trials → choice.
type stabilityPlan struct {
	*plan.Planner
	options   *concordv1.StabilityOptions
	space     input.Prepared
	study     stability.Study
	blobs     plan.Inputs
	analyses  []analysisNote // by k
	trials    []stability.Trial
	structure *choose.Structure // nil without a test
	summary   *concordv1.StabilitySummary
}

func planStability(p *plan.Planner) (*nodev1.Outcome, error) {
	s := &stabilityPlan{Planner: p, options: p.Work.GetSpec().GetStability()}
	for _, stage := range []func() error{s.locate, s.placeOdds, s.run, s.analyse, s.test, s.choose, s.model, s.describe, s.view} {
		if err := stage(); err != nil {
			return nil, err
		}
	}
	names := []string{plan.OutputLabels, plan.OutputModel, describe.OutputMarkers, describe.OutputExemplars}
	for _, k := range s.study.Ks {
		names = append(names, ofK(plan.OutputLabels, k), ofK(outputItemConsensus, k), ofK(plan.OutputTree, k), matrixOfK(s.options, k, s.space.Items))
	}
	return plan.Outcome(&concordv1.Summary{Kind: &concordv1.Summary_Stability{Stability: s.summary}}, s.blobs, append(names, ensemble.OutputMap, ensemble.OutputView)...), nil
}

// ofK names one k's blob or output.
func ofK(name string, k int) string { return fmt.Sprintf("%s_k%d", name, k) }

func matrixOfK(o *concordv1.StabilityOptions, k, items int) string {
	if o.GetNpy() || items > maxTextMatrixItems {
		return ofK(ensemble.OutputMatrix, k) + ".npy"
	}
	return ofK(ensemble.OutputMatrix, k)
}

func (s *stabilityPlan) locate() (err error) {
	admit := func(items int) error { _, err := rangeOf(s.options, items, items); return err }
	s.space, s.blobs, err = ensemble.PlanSpace(s.Planner, ensemble.BaseOf(s.options), resamplingOf(s.options), int(s.options.GetK().GetHigh()), admit)
	if err != nil {
		return err
	}
	if s.space.Distinct == 1 {
		return fault.Invalidf("all %d items are equal, so there is nothing to divide", s.space.Usable)
	}
	r := resamplingOf(s.options)
	if err := r.CheckVaried(resample.Size(s.space.Features, r.FeatureFraction) < s.space.Features); err != nil {
		return err
	}
	ks, err := rangeOf(s.options, s.space.Usable, s.space.Distinct)
	if err != nil {
		return err
	}
	if s.study, err = studyOf(s.Work.GetSpec(), ks); err != nil {
		return err
	}
	return s.space.CheckK(s.highestK())
}

func (s *stabilityPlan) highestK() int { return s.study.Ks[len(s.study.Ks)-1] }

// mostlyCopies reports whether nearly every draw holds nearly every distinct item.
func (s *stabilityPlan) mostlyCopies() bool { return 2*s.space.Distinct <= s.space.Usable }

// fitted describes the items that runs draw from.
func (s *stabilityPlan) fitted() input.Prepared {
	fitted := s.space
	fitted.Points = min(fitted.Points, cmp.Or(s.study.MaxItems, fitted.Points))
	return fitted
}

func (s *stabilityPlan) run() error {
	b, runs, ks := ensemble.BaseOf(s.options), runsOf(s.options), s.study.Ks
	each := b.RunsPerTask(s.fitted(), runs, len(ks), len(ks)*(ks[0]+s.highestK())/2)
	var tasks []plan.Call[plan.None]
	for first := 0; first < runs; first += each {
		tasks = append(tasks, stepRuns.Call(studyArguments{Ks: ks, First: first, End: min(runs, first+each)}, plan.Needs{
			Inputs: s.blobs.Only(ensemble.BlobSpace, ItemOdds, FeatureOdds),
			Memory: plan.TotalSize(s.blobs[ensemble.BlobSpace]) + b.RunMemory(s.fitted(), s.highestK()) + 2*int64(s.fitted().Points)*int64((each+1)*len(ks)),
		}))
	}
	done, err := plan.Run(s.Planner, "runs", tasks...)
	s.blobs.Add(done.Blobs)
	return err
}

func (s *stabilityPlan) analyse() error {
	var tasks []plan.Call[analysisNote]
	for i, k := range s.study.Ks {
		blobs := s.blobs.Only(ensemble.BlobSpace, ItemOdds, FeatureOdds, ensemble.BlobRows, ofK(blobRuns, k))
		pairs := int64(distance.Pairs(s.fitted().Points))
		tasks = append(tasks, stepAnalyse.Call(studyArguments{Ks: s.study.Ks, First: i}, plan.Needs{
			Inputs: blobs,
			Memory: 64<<20 + plan.TotalSize(blobs[ensemble.BlobSpace]) + 4*plan.TotalSize(blobs[ensemble.BlobRows]) + 5*plan.TotalSize(blobs[ofK(blobRuns, k)]) + 8*pairs + int64(s.space.Items)*int64(64+12*k),
		}))
	}
	done, err := plan.Run(s.Planner, "consensus", tasks...)
	s.analyses = done.Notes
	s.blobs.Add(done.Blobs)
	return err
}

func (s *stabilityPlan) test() error {
	nulls := nullsOf(s.options)
	if nulls == 0 && !s.mostlyCopies() {
		return nil
	}
	sample := s.space
	sample.Points = min(s.space.Usable, s.study.TrialItems())
	memory := plan.TotalSize(s.blobs[ensemble.BlobSpace]) + ensemble.BaseOf(s.options).RunMemory(sample, s.highestK()) + 5*plan.MatrixBytes(sample.Points)
	tasks := make([]plan.Call[referenceNote], 1+nulls)
	for i := range tasks {
		tasks[i] = stepTrial.Call(studyArguments{Ks: s.study.Ks, First: i}, plan.Needs{Inputs: s.blobs.Only(ensemble.BlobSpace, ItemOdds, FeatureOdds), Memory: memory})
	}
	if nulls > 0 {
		tasks = append(tasks, stepStructure.Call(studyArguments{Ks: s.study.Ks}, plan.Needs{
			Inputs: s.blobs.Only(ensemble.BlobSpace),
			Memory: memory + testMemory(s.fitted()),
		}))
	}
	done, err := plan.Run(s.Planner, "references", tasks...)
	for _, note := range done.Notes {
		if s.structure = note.Structure; note.Structure == nil {
			s.trials = append(s.trials, note.Trial)
		}
	}
	return err
}

func (s *stabilityPlan) choose() error {
	s.summarize()
	blobs := s.blobs.Only(ensemble.BlobRows)
	if k := int(s.summary.GetK()); k > 1 {
		blobs[plan.OutputLabels] = s.blobs[ofK(plan.OutputLabels, k)]
	}
	_, chosen, err := plan.RunOne(s.Planner, "label", stepChoose.Call(plan.None{}, plan.Needs{Inputs: blobs, Memory: 16<<20 + 16*plan.TotalSize(blobs[ensemble.BlobRows])}))
	s.blobs.Add(chosen)
	return err
}

func (s *stabilityPlan) describe() error {
	m := s.summary
	found, err := describe.Plan(s.Planner, describe.Clustering{K: int(m.GetK()), Width: s.space.Width, Blobs: s.blobs}, s.options.GetMarkers())
	m.Traits, m.Descriptions, m.Associations, m.MarkerSample = found.Traits, found.Descriptions, found.Associations, found.MarkerSample
	m.Warnings = append(m.Warnings, found.Warnings...)
	return err
}
