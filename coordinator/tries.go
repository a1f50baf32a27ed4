package coordinator

import (
	"fmt"

	"github.com/concord/concord/coordinator/state"
	"github.com/concord/concord/internal/node/failure"
	nodev1 "github.com/concord/concord/proto/concord/node/v1"
)

// maxTries is how many leaders may be lost while they run one task, before that task is given up.
const maxTries = 3

// tries stops a task that crashes its leader from crashing every later leader too. A job or
// stream that a new leader finds unfinished is a suspect. Before the leader runs one of its tasks
// in its own process it counts a try in the log, and when the task ends it clears the count.
type tries struct {
	state    *state.State
	suspects map[string]bool // jobs and streams, by id
	open     map[*try]bool   // the tries that this leader has counted and not cleared
	// setup names the leader's build and memory. Under another, work that was given up may well succeed.
	setup   string
	propose func(command *nodev1.Command, applied func())
}

// try is the count of one task of one record.
type try struct{ record, task string }

func (t *tries) of(record string, round, index int) *try {
	return &try{record, fmt.Sprintf("%d.%d %s", round, index, t.setup)}
}

func (t *tries) count(of *try) int32 { return t.state.Record(of.record).GetTries()[of.task] }

// review refuses a round if one of its tasks has had maxTries. A task that has been tried
// gets all of a worker's memory, so that it runs alone and no other is blamed with it.
func (t *tries) review(record string, round int, tasks []*nodev1.Task) error {
	const all = 1 << 60
	for i, task := range tasks {
		switch count := t.count(t.of(record, round, i)); {
		case task == nil:
		case count >= maxTries:
			return failure.TaskFailed.Errorf("step %q was given up, because %d leaders in a row were lost while they ran it: it may need more memory than they have",
				task.GetStep(), count)
		case count > 0:
			task.ExtraMemory = all
		}
	}
	return nil
}

// begin counts a try, and calls start once the log has it. The caller calls end when the task ends.
func (t *tries) begin(of *try, start func()) (end func()) {
	if !t.state.Allows(state.TriesFormat) {
		start()
		return func() {}
	}
	t.open[of] = true
	t.set(of, t.count(of)+1, start)
	return func() { t.clear(of) }
}

func (t *tries) clear(of *try) {
	if t.open[of] {
		delete(t.open, of)
		t.set(of, 0, nil)
	}
}

// clearAll is for a leader that is told to stop, which no task is to blame for.
func (t *tries) clearAll() {
	for of := range t.open {
		t.clear(of)
	}
}

func (t *tries) set(of *try, count int32, applied func()) {
	t.propose(&nodev1.Command{Record: of.record, Change: &nodev1.Command_CountTries{CountTries: &nodev1.CountTries{Task: of.task, Count: count}}}, applied)
}
