package state

import (
	"maps"
	"slices"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/concord/concord/internal/job/plan"
	"github.com/concord/concord/internal/node/failure"
	nodev1 "github.com/concord/concord/proto/concord/node/v1"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

// NewJob returns a job that has yet to be resolved.
func NewJob(spec *concordv1.JobSpec, build string) *nodev1.JobRecord {
	return &nodev1.JobRecord{Work: &nodev1.Work{Spec: spec}, State: concordv1.JobState_JOB_STATE_RUNNING, Build: build}
}

// Running reports whether a record is a job that has not ended.
func Running(record *nodev1.Record) bool {
	return record.GetJob().GetState() == concordv1.JobState_JOB_STATE_RUNNING
}

// Resolve gives a job the blobs of the datasets and the model that its spec names.
func (s *State) Resolve(viewer string, j *nodev1.JobRecord) error {
	spec := j.GetWork().GetSpec()
	ids := map[string]string{}
	maps.Copy(ids, spec.GetOtherDatasets())
	if spec.GetDataset() != "" {
		ids[plan.Main] = spec.GetDataset()
	}
	j.Work.Datasets, j.DatasetNames = map[string]*nodev1.StoredDataset{}, map[string]string{}
	for _, role := range slices.Sorted(maps.Keys(ids)) {
		record, err := s.Find(viewer, Dataset, ids[role])
		if err != nil {
			return err
		}
		if !record.GetDataset().GetFinished() {
			return failure.WrongState.Errorf("the upload of %s is not finished", Describe(record))
		}
		j.Work.Datasets[role], j.DatasetNames[role] = record.GetDataset().GetStored(), Describe(record)
	}
	if spec.GetModel() == "" {
		return nil
	}
	var err error
	j.Work.Model, err = s.FindModel(viewer, spec.GetModel())
	return err
}

// FindModel returns the blobs of an uploaded model, or of the one that a job made.
func (s *State) FindModel(viewer, id string) ([]*nodev1.Blob, error) {
	if !Job.Has(id) {
		record, err := s.Find(viewer, Model, id)
		return record.GetModel().GetChunks(), err
	}
	record, err := s.Find(viewer, Job, id)
	if err != nil {
		return nil, err
	}
	output, err := FindOutput(record, "model")
	return output.GetChunks(), err
}

// FindOutput returns one of a job's outputs; the main one if name is empty.
func FindOutput(record *nodev1.Record, name string) (*nodev1.Output, error) {
	switch record.GetJob().GetState() {
	case concordv1.JobState_JOB_STATE_SUCCEEDED:
	case concordv1.JobState_JOB_STATE_FAILED:
		return nil, failure.WrongState.Errorf("%s has no result: it has failed", Describe(record))
	case concordv1.JobState_JOB_STATE_CANCELLED:
		return nil, failure.WrongState.Errorf("%s has no result: it was cancelled", Describe(record))
	default:
		return nil, failure.WrongState.Errorf("%s has no result yet: it has not finished", Describe(record))
	}
	var names []string
	for _, output := range record.GetJob().GetOutcome().GetOutputs() {
		if name == "" || name == output.GetName() {
			return output, nil
		}
		names = append(names, output.GetName())
	}
	return nil, failure.NotFound.Errorf("%s has no output %q, only %q", Describe(record), name, names)
}

// OpenRound returns the number of a job's first round that is not finished.
func OpenRound(j *nodev1.JobRecord) int {
	for i, round := range j.GetRounds() {
		if len(round.GetOutputs()) < int(round.GetTasks()) {
			return i
		}
	}
	return len(j.GetRounds())
}

// whileRunning leaves a job that has ended as it is.
func whileRunning(do func(*nodev1.JobRecord)) func(*nodev1.Record) error {
	return func(record *nodev1.Record) error {
		if Running(record) {
			do(record.GetJob())
		}
		return nil
	}
}

func finishTask(j *nodev1.JobRecord, c *nodev1.FinishTask) {
	if int(c.GetRound()) > len(j.GetRounds()) {
		return
	}
	if int(c.GetRound()) == len(j.GetRounds()) {
		j.Rounds = append(j.Rounds, &nodev1.RoundRecord{Tasks: c.GetTasks()})
	}
	round := j.Rounds[c.GetRound()]
	if round.Outputs == nil {
		round.Outputs = map[int32]*nodev1.TaskOutput{}
	}
	if round.Outputs[c.GetTask()] == nil {
		round.Outputs[c.GetTask()] = c.GetOutput()
	}
}

// redoTask keeps the later rounds, because the task will leave the same bytes again.
func redoTask(j *nodev1.JobRecord, c *nodev1.RedoTask) {
	if int(c.GetRound()) < len(j.GetRounds()) {
		delete(j.Rounds[c.GetRound()].Outputs, c.GetTask())
	}
	j.Setbacks++
}

func restartJob(j *nodev1.JobRecord, c *nodev1.RestartJob) {
	j.Rounds, j.Build = nil, c.GetBuild()
	j.Setbacks++
}

func endJob(j *nodev1.JobRecord, c *nodev1.EndJob, now *timestamppb.Timestamp) {
	j.State, j.Outcome, j.Failure, j.EndTime = c.GetState(), c.GetOutcome(), c.GetFailure(), now
	j.Work, j.DatasetNames, j.Rounds = &nodev1.Work{Spec: j.GetWork().GetSpec()}, nil, nil
}
