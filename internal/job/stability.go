package job

import (
	"cmp"
	"fmt"

	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/method/choose"
	"github.com/concord/concord/internal/method/resample"
	"github.com/concord/concord/internal/method/stability"
	"github.com/concord/concord/internal/num/distance"
	nodev1 "github.com/concord/concord/proto/concord/node/v1"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

const (
	stepTrial     = "trial"
	stepStructure = "structure"
	stepAnalyse   = "analyse"
	stepChoose    = "choose"
)

func stabilityKind() kind {
	return kind{check: checkStability, plan: planStability, steps: map[string]step{
		stepHolds:      holdsStep(),
		stepPrepare:    prepareStep(),
		stepPointSpace: stepOf(locatePoints),
		stepSpace:      stepOf(locateByPairs),
		stepRuns:       stepOf(runForEveryK),
		stepTrial:      stepOf(runTrial),
		stepStructure:  stepOf(testStructure),
		stepAnalyse:    stepOf(analyseK),
		stepView:       stepOf(viewStability),
		stepChoose:     stepOf(writeChosenLabels),
	}}
}

// stabilityPlan is space → runs → an analysis of each k → trials → choice.
type stabilityPlan struct {
	*planner
	options   *concordv1.StabilityOptions
	space     spaceNote
	study     stability.Study
	blobs     inputs
	analyses  []analysisNote // by k
	trials    []stability.Trial
	structure *choose.Structure // nil without a test
	summary   *concordv1.StabilitySummary
}

func planStability(p *planner) (*nodev1.Outcome, error) {
	s := &stabilityPlan{planner: p, options: p.work.GetSpec().GetStability()}
	for _, stage := range []func() error{s.locate, s.run, s.analyse, s.test, s.choose, s.view} {
		if err := stage(); err != nil {
			return nil, err
		}
	}
	names := []string{outputLabels}
	for _, k := range s.study.Ks {
		names = append(names, ofK(outputLabels, k), ofK(outputItemConsensus, k), ofK(outputTree, k), matrixOfK(k, s.space.Items))
	}
	return outcome(&concordv1.Summary{Kind: &concordv1.Summary_Stability{Stability: s.summary}}, s.blobs, append(names, outputView)...), nil
}

// ofK names one k's blob or output.
func ofK(name string, k int) string { return fmt.Sprintf("%s_k%d", name, k) }

func matrixOfK(k, items int) string {
	if items > mostTextMatrixItems {
		return ofK(outputMatrix, k) + ".npy"
	}
	return ofK(outputMatrix, k)
}

func (s *stabilityPlan) locate() (err error) {
	admit := func(items int) error { _, err := stabilityRange(s.options, items, items); return err }
	s.space, s.blobs, err = planSpace(s.planner, baseOf(s.options), stabilityResampling(s.options), int(s.options.GetK().GetHigh()), admit)
	if err != nil {
		return err
	}
	if s.space.Distinct == 1 {
		return fault.Invalidf("all %d items are equal, so there is nothing to divide", s.space.Usable)
	}
	r := stabilityResampling(s.options)
	if err := r.checkVaried(resample.Size(s.space.Features, r.featureFraction) < s.space.Features); err != nil {
		return err
	}
	ks, err := stabilityRange(s.options, s.space.Usable, s.space.Distinct)
	if err != nil {
		return err
	}
	if s.study, err = studyOf(s.work.GetSpec(), ks); err != nil {
		return err
	}
	return s.space.checkK(s.highestK())
}

func (s *stabilityPlan) highestK() int { return s.study.Ks[len(s.study.Ks)-1] }

// mostlyCopies reports whether nearly every draw holds nearly every distinct item.
func (s *stabilityPlan) mostlyCopies() bool { return 2*s.space.Distinct <= s.space.Usable }

// fitted describes the items that runs draw from.
func (s *stabilityPlan) fitted() spaceNote {
	fitted := s.space
	fitted.Points = min(fitted.Points, cmp.Or(s.study.MostItems, fitted.Points))
	return fitted
}

func (s *stabilityPlan) run() error {
	b, runs, ks := baseOf(s.options), stabilityRuns(s.options), s.study.Ks
	each := b.runsPerTask(s.fitted(), runs, len(ks), len(ks)*(ks[0]+s.highestK())/2)
	var tasks []taskPlan
	for first := 0; first < runs; first += each {
		tasks = append(tasks, taskPlan{
			step: stepRuns, inputs: s.blobs.only(blobSpace), arguments: studyArguments{Ks: ks, First: first, End: min(runs, first+each)},
			memory: totalSize(s.blobs[blobSpace]) + b.runMemory(s.fitted(), s.highestK()) + 2*int64(s.fitted().Points)*int64((each+1)*len(ks)),
		})
	}
	done, err := runRound[none](s.planner, "runs", tasks...)
	s.blobs.add(done.blobs)
	return err
}

func (s *stabilityPlan) analyse() error {
	var tasks []taskPlan
	for i, k := range s.study.Ks {
		blobs := s.blobs.only(blobSpace, blobRows, ofK(stepRuns, k))
		pairs := int64(distance.Pairs(s.fitted().Points))
		tasks = append(tasks, taskPlan{
			step: stepAnalyse, inputs: blobs, arguments: studyArguments{Ks: s.study.Ks, First: i},
			memory: 64<<20 + totalSize(blobs[blobSpace]) + 4*totalSize(blobs[blobRows]) + 5*totalSize(blobs[ofK(stepRuns, k)]) + 8*pairs + int64(s.space.Items)*int64(64+12*k),
		})
	}
	done, err := runRound[analysisNote](s.planner, "consensus", tasks...)
	s.analyses = done.notes
	s.blobs.add(done.blobs)
	return err
}

func (s *stabilityPlan) test() error {
	nulls := stabilityNulls(s.options)
	if nulls == 0 && !s.mostlyCopies() {
		return nil
	}
	sample := s.space
	sample.Points = min(s.space.Usable, s.study.TrialItems())
	memory := totalSize(s.blobs[blobSpace]) + baseOf(s.options).runMemory(sample, s.highestK()) + 5*matrixBytes(sample.Points)
	tasks := make([]taskPlan, 1+nulls)
	for i := range tasks {
		tasks[i] = taskPlan{step: stepTrial, inputs: s.blobs.only(blobSpace), arguments: studyArguments{Ks: s.study.Ks, First: i}, memory: memory}
	}
	if nulls > 0 {
		tasks = append(tasks, taskPlan{step: stepStructure, inputs: s.blobs.only(blobSpace), memory: memory + testMemory(s.fitted()), arguments: studyArguments{Ks: s.study.Ks}})
	}
	done, err := runRound[referenceNote](s.planner, "references", tasks...)
	for _, note := range done.notes {
		if s.structure = note.Structure; note.Structure == nil {
			s.trials = append(s.trials, note.Trial)
		}
	}
	return err
}

func (s *stabilityPlan) choose() error {
	s.summarize()
	blobs := s.blobs.only(blobRows)
	if k := int(s.summary.GetK()); k > 1 {
		blobs[outputLabels] = s.blobs[ofK(outputLabels, k)]
	}
	_, chosen, err := runSerial[none](s.planner, "label", taskPlan{step: stepChoose, inputs: blobs, memory: 16<<20 + 16*totalSize(blobs[blobRows])})
	s.blobs.add(chosen)
	return err
}
