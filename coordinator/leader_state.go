package coordinator

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/concord/concord/internal/node/failure"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/concord/concord/coordinator/schedule"
	"github.com/concord/concord/coordinator/state"
	"github.com/concord/concord/internal/node/blob"
	nodev1 "github.com/concord/concord/proto/concord/node/v1"
)

// entryBytes is where an entry stops taking commands; raft's heartbeats suffer from larger ones.
const entryBytes = 256 << 10

// leaderState is the leader's volatile state: what it knows in one epoch beyond the replicated state.
type leaderState struct {
	epoch     uint64
	state     *state.State
	scheduler schedule.Scheduler
	jobs      roundRunner
	tries     *tries
	pending   []proposal // oldest first; one stays here until it has been applied
	proposed  func()     // says that there are pending commands

	uploads uint64
	scopes  map[string]bool // of the uploads that are open
	held    map[string]int  // the blobs that calls are reading, by name
}

type proposal struct {
	command *nodev1.Command
	reply   chan<- state.Reply // has room for it, or is nil
	applied func()             // is called once the command is in the state, or is nil
}

// newLeaderState takes over the running jobs of a state in which the epoch has begun.
func newLeaderState(s *state.State, epoch uint64, config Config, proposed func()) *leaderState {
	r := &leaderState{epoch: epoch, state: s, proposed: proposed, scopes: map[string]bool{}, held: map[string]int{}}
	config.Policy.Space = s.Cluster() + "-" + strconv.FormatUint(epoch, 10)
	r.tries = &tries{
		state: s, suspects: map[string]bool{}, open: map[*try]bool{}, setup: fmt.Sprint(config.Build, " ", config.Memory>>20),
		propose: func(command *nodev1.Command, applied func()) { r.enqueue(proposal{command: command, applied: applied}) },
	}
	for record := range s.Records() {
		if state.Running(record) || record.GetStream() != nil {
			r.tries.suspects[record.GetId()] = true
		}
	}
	r.jobs = roundRunner{
		tries: r.tries, state: s, scheduler: &r.scheduler, plan: config.Plan, build: config.Build, policy: config.Policy,
		propose: func(command *nodev1.Command) { r.propose(command, nil) }, rounds: map[string]*openRound{},
	}
	for _, record := range s.List(state.Anybody, state.Job) {
		r.jobs.sync(record.GetId())
	}
	return r
}

func (r *leaderState) propose(command *nodev1.Command, reply chan<- state.Reply) {
	// A member that does not know a command could not apply it, and would stop.
	if format := state.FormatOf(command); !r.state.Allows(format) && command.GetRaiseFormat() == 0 {
		if reply != nil {
			reply <- state.Reply{Err: failure.WrongBuild.Errorf("this needs format %d, and the cluster stores format %d: upgrade every coordinator", format, r.state.Format())}
		}
		return
	}
	r.enqueue(proposal{command: command, reply: reply})
}

func (r *leaderState) enqueue(p proposal) {
	r.pending = append(r.pending, p)
	r.proposed()
}

// nextEntry returns the oldest proposals as one entry, or nil if there are none.
func (r *leaderState) nextEntry(now time.Time) *nodev1.Entry {
	if len(r.pending) == 0 {
		return nil
	}
	entry := &nodev1.Entry{Epoch: r.epoch, Time: timestamppb.New(now)}
	for i, size := 0, 0; i < len(r.pending) && size < entryBytes; i++ {
		entry.Commands = append(entry.Commands, r.pending[i].command)
		size += proto.Size(r.pending[i].command)
	}
	return entry
}

// settle takes the replies to the entry that nextEntry returned.
func (r *leaderState) settle(replies []state.Reply) {
	settled := slices.Clone(r.pending[:len(replies)])
	r.pending = slices.Delete(r.pending, 0, len(replies))
	for i, p := range settled {
		if record := replies[i].Record; record != nil {
			r.jobs.sync(record.GetId())
		}
		for _, record := range p.command.GetImport().GetRecords() {
			r.jobs.sync(record.GetId())
		}
		if p.command.GetStream().GetFinishRefit().GetSample() != nil {
			delete(r.tries.suspects, p.command.GetRecord())
		}
		if p.reply != nil {
			p.reply <- replies[i]
		}
		if p.applied != nil {
			p.applied()
		}
	}
}

// openScope returns a scope whose blobs are kept until it is taken out of r.scopes.
func (r *leaderState) openScope() string {
	r.uploads++
	scope := r.jobs.policy.Space + ".u" + strconv.FormatUint(r.uploads, 10)
	r.scopes[scope] = true
	return scope
}

// garbage returns the blobs that can be deleted, of names that were listed before the call.
// It is safe even if this leader has been deposed. A blob enters the state only by a command
// of the epoch in its name. So a blob of an earlier epoch can no longer enter, one of a later
// epoch is kept, and for this epoch the uploads, leases and pending commands are all known here.
func (r *leaderState) garbage(names []string) []string {
	named := maps.Clone(r.held)
	keep := func(message proto.Message) {
		for _, b := range blob.In(message) {
			named[b.GetName()]++
		}
	}
	for record := range r.state.Records() {
		keep(record)
	}
	for _, p := range r.pending {
		keep(p.command)
	}
	return slices.DeleteFunc(names, func(name string) bool {
		number, ours := strings.CutPrefix(blob.Space(name), r.state.Cluster()+"-")
		epoch, err := strconv.ParseUint(number, 10, 64)
		arriving := r.scopes[blob.Scope(name)] || r.scheduler.Leased(blob.Scope(name))
		return !ours || err != nil || epoch > r.epoch || named[name] > 0 || arriving
	})
}
