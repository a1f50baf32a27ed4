package coordinator

import (
	"bytes"
	"context"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/concord/concord/coordinator/state"
	"github.com/concord/concord/internal/node/blob"
	"github.com/concord/concord/internal/node/failure"
	nodev1 "github.com/concord/concord/proto/concord/node/v1"
)

var (
	schedules = flag.Int("schedules", 300, "how many random fault schedules to simulate")
	firstSeed = flag.Uint64("seed", 1, "the seed of the first schedule")
)

// TestSimulation runs leaders, workers and clients in one goroutine, in an order
// and with faults that a seed chooses. Deposed leaders never find out: they go on
// scheduling, proposing and deleting. A failure prints what happened.
func TestSimulation(t *testing.T) {
	seen := map[string]int{}
	for seed := *firstSeed; seed < *firstSeed+uint64(*schedules); seed++ {
		w := &world{t: t, seed: seed, rng: rand.New(rand.NewPCG(seed, 0)), seen: seen}
		w.run()
	}
	for _, event := range []string{"elect", "upgrade", "stale entry", "stale delete", "lose worker", "fail task", "damage", "redo", "copy", "repeat", "cancel", "succeed"} {
		if seen[event] == 0 && *schedules >= 100 {
			t.Errorf("no schedule had the event %q", event)
		}
	}
	t.Log(seen)
}

// world is the log, the store, and everybody who uses them.
type world struct {
	t     *testing.T
	seed  uint64
	rng   *rand.Rand
	seen  map[string]int // events, in all schedules
	trace []string
	calm  bool           // no more faults
	spent map[string]int // faults of the kinds that a job may not outlast for ever

	now      time.Duration
	log      [][]byte
	truth    *state.State // with the whole log applied
	snapshot []byte       // of the first cut entries
	cut      int
	build    string
	leaders  []*leader // the last is the real one
	clients  []*client

	store   map[string][]byte
	written map[string]bool
	damaged map[string]bool
}

func (w *world) run() {
	w.truth, w.spent, w.build = state.New(), map[string]int{}, "first"
	w.store, w.written, w.damaged = map[string][]byte{}, map[string]bool{}, map[string]bool{}
	w.elect()
	for i := range 1 + w.rng.IntN(3) {
		w.clients = append(w.clients, newClient(w, i))
	}
	for range 200 + w.rng.IntN(600) {
		w.step()
	}
	w.calm = true
	for steps := 0; slices.ContainsFunc(w.clients, (*client).busy); steps++ {
		w.check(steps < 50_000, "the clients never finish")
		w.step()
	}
	w.checkNothingIsLeft()
}

func (w *world) step() {
	l := w.leader()
	if w.rng.IntN(4) == 0 {
		l = pick(w, w.leaders)
	}
	switch n := w.rng.IntN(100); {
	case n < 25:
		l.commitStep()
	case n < 55:
		l.workStep()
	case n < 75:
		pick(w, w.clients).step()
	case n < 87:
		l.sweepStep()
	case n < 92:
		w.now += time.Duration(w.rng.IntN(20_000)) * time.Millisecond
		l.tick()
	case n < 95:
		l.addWorker()
	case w.calm:
	case n < 96:
		w.elect()
	case n < 98:
		l.disturbWorker()
	case n < 99:
		w.damage()
	default:
		w.snapshot, w.cut = must(w.truth.Encode()), len(w.log)
	}
}

func (w *world) leader() *leader { return w.leaders[len(w.leaders)-1] }

// elect starts a leader from the last snapshot and the log after it.
func (w *world) elect() {
	if w.rng.IntN(8) == 0 {
		w.build += "'"
		w.note("upgrade")
	}
	w.append(&nodev1.Entry{Begin: "cluster"})
	l := &leader{world: w, applied: w.cut}
	restored := must(state.Decode(w.snapshot))
	for ; l.applied < len(w.log); l.applied++ {
		restored.Apply(w.entry(l.applied))
	}
	w.check(bytes.Equal(must(restored.Encode()), must(w.truth.Encode())), "a snapshot and the rest of the log give another state than the whole log")
	w.note("elect", restored.Epoch())
	l.start(restored)
	w.leaders = append(w.leaders[max(0, len(w.leaders)-2):], l)
}

func (w *world) entry(i int) *nodev1.Entry {
	var entry nodev1.Entry
	w.check(proto.Unmarshal(w.log[i], &entry) == nil, "the log cannot be read")
	return &entry
}

func (w *world) append(entry *nodev1.Entry) {
	w.log = append(w.log, must(proto.Marshal(entry)))
	w.truth.Apply(w.entry(len(w.log) - 1))
	for _, command := range entry.GetCommands() {
		if command.GetRedoTask() != nil {
			w.note("redo")
		}
	}
	w.checkNothingIsMissing()
}

// damage spoils a blob that a task of a running job made. That of a last round is left alone: it is a result.
func (w *world) damage() {
	var names []string
	for record := range w.truth.Records() {
		for _, round := range record.GetJob().GetRounds()[:min(2, len(record.GetJob().GetRounds()))] {
			for _, b := range blob.In(round) {
				names = append(names, b.GetName())
			}
		}
	}
	if slices.Sort(names); len(names) == 0 || !w.afford("damage", maxRedos-1) {
		return
	}
	name := pick(w, names)
	if w.damaged[name], w.store[name] = true, []byte("damaged"); w.rng.IntN(2) == 0 {
		delete(w.store, name)
	}
}

// Read implements blob.Keeper.
func (w *world) Read(_ context.Context, b *nodev1.Blob) ([]byte, error) {
	if !blob.Matches(b, w.store[b.GetName()]) {
		return nil, failure.Damaged.Errorf("%s", b.GetName())
	}
	return w.store[b.GetName()], nil
}

// Write implements blob.Keeper.
func (w *world) Write(_ context.Context, b *nodev1.Blob, data []byte) error {
	w.check(!w.written[b.GetName()], "the name %s is used twice", b.GetName())
	w.written[b.GetName()], w.store[b.GetName()] = true, data
	return nil
}

func (w *world) checkNothingIsMissing() {
	for record := range w.truth.Records() {
		for _, b := range blob.In(record) {
			if name := b.GetName(); w.store[name] == nil && !w.damaged[name] {
				w.check(false, "%s names blob %s, which has been deleted", record.GetId(), name)
			}
		}
	}
}

// checkNothingIsLeft runs once every client has deleted what it made.
func (w *world) checkNothingIsLeft() {
	l := w.leader()
	for _, worker := range l.workers {
		l.scheduler.Leave(worker.handle)
	}
	for len(l.pending) > 0 {
		l.commitStep()
	}
	w.check(len(slices.Collect(w.truth.Records())) == 0, "records are left: a request was carried out twice")
	w.check(len(l.jobs.rounds) == 0 && l.scheduler.Queued() == 0 && len(l.scopes) == 0, "the leader still holds something")
	w.check(len(l.garbage(slices.Collect(maps.Keys(w.store)))) == len(w.store), "blobs are kept that nothing names")
}

func (w *world) afford(fault string, budget int) bool {
	if w.calm || w.spent[fault] >= budget {
		return false
	}
	w.spent[fault]++
	w.note(fault)
	return true
}

func (w *world) note(event string, details ...any) {
	w.seen[event]++
	w.trace = append(w.trace, fmt.Sprint(event, " ", details))
}

func (w *world) check(ok bool, format string, args ...any) {
	if !ok {
		w.t.Helper()
		w.t.Fatalf("-seed %d -schedules 1: %s\nafter %q", w.seed, fmt.Sprintf(format, args...), w.trace)
	}
}

func pick[T any](w *world, from []T) T { return from[w.rng.IntN(len(from))] }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
