package coordinator

import (
	"cmp"
	"fmt"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/concord/concord/coordinator/schedule"
	"github.com/concord/concord/coordinator/state"
	"github.com/concord/concord/internal/job/plan"
	"github.com/concord/concord/internal/node/blob"
	"github.com/concord/concord/internal/node/failure"
	nodev1 "github.com/concord/concord/proto/concord/node/v1"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

// maxRedos is how often one task is done again for a damaged output before the store is blamed.
const maxRedos = 5

// Plan is job.Advance.
type Plan func(work *nodev1.Work, finished [][]*nodev1.TaskOutput) (*plan.Round, *nodev1.Outcome, error)

// roundRunner keeps the scheduler supplied with the open round of each running job,
// and proposes what the results mean. It learns of their effect through sync.
type roundRunner struct {
	state     *state.State
	scheduler *schedule.Scheduler
	plan      Plan
	build     string
	policy    schedule.Policy
	propose   func(*nodev1.Command)
	rounds    map[string]*openRound // by job
	tries     *tries
	stream    string // of a refit: the record under which its tries are counted
}

// openRound is the round that a job is in. It owns the round's queue.
type openRound struct {
	*roundRunner
	record   *nodev1.Record
	number   int
	setbacks int32 // the job's, when the round was opened
	stage    string
	tasks    int
	queue    *schedule.Queue
	redos    map[[2]int32]int // by round and task; handed on from round to round
}

// sync catches up with the state of one record.
func (d *roundRunner) sync(id string) {
	record, old := d.state.Record(id), d.rounds[id]
	j := record.GetJob()
	running, number := state.Running(record), state.OpenRound(j)
	if running && old != nil && old.record == record && old.number == number && old.setbacks == j.GetSetbacks() {
		return
	}
	next := &openRound{roundRunner: d, record: record, number: number, setbacks: j.GetSetbacks(), redos: map[[2]int32]int{}}
	if old != nil {
		next.redos = old.redos
		if old.number < number {
			delete(d.tries.suspects, id)
		}
		if old.queue != nil {
			d.scheduler.Withdraw(old.queue)
		}
	}
	delete(d.rounds, id)
	if running {
		d.rounds[id] = next
		next.open()
	}
}

func (r *openRound) open() {
	j := r.record.GetJob()
	if j.GetBuild() != r.build {
		r.change(&nodev1.Command{Change: &nodev1.Command_RestartJob{RestartJob: &nodev1.RestartJob{Build: r.build}}})
		return
	}
	round, outcome, err := r.advance()
	switch {
	case err != nil:
		r.fail(failure.Encode(err))
	case round == nil:
		r.end(&nodev1.EndJob{State: concordv1.JobState_JOB_STATE_SUCCEEDED, Outcome: outcome})
	default:
		r.stage, r.tasks = round.Stage, len(round.Tasks)
		for i := range r.outputs() {
			round.Tasks[i] = nil
		}
		r.submit(round.Tasks)
	}
}

func (r *openRound) submit(tasks []*nodev1.Task) {
	policy := r.policy
	policy.Owner = r.record.GetOwner()
	if id := cmp.Or(r.stream, r.record.GetId()); r.tries.suspects[id] {
		if err := r.tries.review(id, r.number, tasks); err != nil {
			r.fail(failure.Encode(err))
			return
		}
		policy.BeforeStart = func(index int, start func()) func() { return r.tries.begin(r.tries.of(id, r.number, index), start) }
	}
	r.queue = r.scheduler.Submit(r, policy, tasks)
}

// advance runs the plan. A panic in it must fail only the job, because it would recur on every leader.
func (r *openRound) advance() (round *plan.Round, outcome *nodev1.Outcome, err error) {
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("the job's plan panicked: %v", p)
		}
	}()
	finished := make([][]*nodev1.TaskOutput, r.number)
	for i, record := range r.record.GetJob().GetRounds()[:r.number] {
		for task := range record.GetTasks() {
			finished[i] = append(finished[i], record.GetOutputs()[task])
		}
	}
	if round, outcome, err = r.plan(r.record.GetJob().GetWork(), finished); err != nil {
		return nil, nil, err
	}
	for task := range r.outputs() {
		_ = round.Tasks[task] // panics if the replayed plan has fewer tasks than before
	}
	_, err = proto.Marshal(outcome)
	return round, outcome, err
}

// outputs returns what the round has committed.
func (r *openRound) outputs() map[int32]*nodev1.TaskOutput {
	if rounds := r.record.GetJob().GetRounds(); r.number < len(rounds) {
		return rounds[r.number].GetOutputs()
	}
	return nil
}

// Finished implements schedule.Listener.
func (r *openRound) Finished(index int, output *nodev1.TaskOutput) {
	finish := &nodev1.FinishTask{Round: int32(r.number), Task: int32(index), Tasks: int32(r.tasks), Output: output}
	r.change(&nodev1.Command{Change: &nodev1.Command_FinishTask{FinishTask: finish}})
}

// Failed implements schedule.Listener. A damaged blob that a task made is made again.
func (r *openRound) Failed(result *nodev1.Result) {
	j, cause := r.record.GetJob(), result.GetFailure()
	if result.GetDamaged() == "" {
		r.fail(cause)
		return
	}
	names := func(m proto.Message) bool {
		return slices.ContainsFunc(blob.In(m), func(b *nodev1.Blob) bool { return b.GetName() == result.GetDamaged() })
	}
	for i, round := range j.GetRounds() {
		for task, output := range round.GetOutputs() {
			if key := [2]int32{int32(i), task}; names(output) && r.redos[key] < maxRedos {
				r.redos[key]++
				r.change(&nodev1.Command{Change: &nodev1.Command_RedoTask{RedoTask: &nodev1.RedoTask{Round: key[0], Task: task}}})
				return
			}
		}
	}
	what := "the store keeps damaging what tasks write"
	if names(&nodev1.Blobs{Blobs: j.GetWork().GetModel()}) {
		what = "the model " + j.GetWork().GetSpec().GetModel() + " is damaged"
	}
	for role, stored := range j.GetWork().GetDatasets() {
		if names(stored) {
			what = j.GetDatasetNames()[role] + " is damaged and must be uploaded again"
		}
	}
	r.fail(failure.Encode(failure.Damaged.Errorf("%s: %s", what, cause.GetMessage())))
}

func (r *openRound) fail(cause *concordv1.Failure) {
	r.end(&nodev1.EndJob{State: concordv1.JobState_JOB_STATE_FAILED, Failure: cause})
}

func (r *openRound) end(end *nodev1.EndJob) {
	r.change(&nodev1.Command{Change: &nodev1.Command_EndJob{EndJob: end}})
}

func (r *openRound) change(command *nodev1.Command) {
	command.Record = r.record.GetId()
	r.propose(command)
}

// progress returns nil for a job that is not running.
func (d *roundRunner) progress(id string) *concordv1.Progress {
	r := d.rounds[id]
	if r == nil {
		return nil
	}
	progress := &concordv1.Progress{Round: int32(r.number), Stage: r.stage, TasksDone: int32(len(r.outputs())), Tasks: int32(r.tasks)}
	if r.queue != nil {
		progress.Waiting = d.scheduler.Waiting(r.queue)
	}
	return progress
}
