package replica

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"net"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/hashicorp/raft"

	"github.com/concord/concord/coordinator/state"
)

// text is a machine that joins its entries.
type text struct {
	mutex sync.Mutex
	all   string
}

func (m *text) set(change func(string) string) string {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.all = change(m.all)
	return m.all
}

func (m *text) Apply(entry []byte) any {
	return m.set(func(all string) string { return all + string(entry) })
}
func (m *text) Snapshot() ([]byte, error) { return []byte(m.set(strings.Clone)), nil }

func (m *text) Restore(snapshot []byte) error {
	m.set(func(string) string { return string(snapshot) })
	return nil
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func config(directory string) Config {
	return Config{Directory: directory, Address: directory, Logger: slog.New(slog.DiscardHandler)}
}

func appendEntry(t *testing.T, r *Replica, entry string) any {
	t.Helper()
	for view := r.View(); view.Leader != r.Self(); view = r.View() {
		<-view.Lasts.Done()
	}
	all, err := r.Append([]byte(entry))
	check(t, err)
	return all
}

func TestTruncatedLogReachesARestartAndANewMember(t *testing.T) {
	joined := &text{}
	newcomer, err := Open(config(t.TempDir()), joined)
	check(t, err)
	defer newcomer.Close()
	founder := config(t.TempDir())
	founder.Dial = func(context.Context, Member) (net.Conn, error) {
		near, far := net.Pipe()
		return near, newcomer.Accept(far)
	}
	r, err := Open(founder, &text{})
	check(t, err)
	check(t, r.Found([]Member{r.Self()}))
	appendEntry(t, r, "in the snapshot")
	settings := r.raft.ReloadableConfig()
	settings.TrailingLogs = 0
	check(t, r.raft.ReloadConfig(settings))
	check(t, r.raft.Snapshot().Error())
	appendEntry(t, r, ", in the log")
	if first, _ := r.storage.log.FirstIndex(); first <= 3 {
		t.Errorf("the log still begins at %d", first)
	}
	self := r.Self()
	check(t, r.Close())

	r, err = Open(founder, &text{})
	check(t, err)
	defer func() { check(t, r.raft.Shutdown().Error()); check(t, r.storage.close()) }()
	const want = "in the snapshot, in the log, after"
	if got := appendEntry(t, r, ", after"); got != want || r.Self() != self {
		t.Errorf("%v has %q", r.Self(), got)
	}
	check(t, r.Add(newcomer.Self(), false))
	if r.Votes(newcomer.Self()) {
		t.Error("it votes before it has caught up")
	}
	for deadline := time.Now().Add(10 * time.Second); joined.set(strings.Clone) != want; time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("the new member has %q", joined.set(strings.Clone))
		}
	}
	if check(t, r.Add(newcomer.Self(), true)); !r.Votes(newcomer.Self()) {
		t.Error("it has no vote")
	}
}

func TestPooledConnectionOutlivesItsPeer(t *testing.T) {
	answered := make(chan struct{})
	n := newNetwork(Member{}, func(context.Context, Member) (net.Conn, error) {
		near, far := net.Pipe()
		go func() {
			_, _ = io.CopyN(far, far, 1)
			_ = far.Close()
			answered <- struct{}{}
		}()
		return near, nil
	})
	conn, err := n.Dial("", 0)
	check(t, err)
	for range 2 {
		_, err := conn.Write([]byte{1})
		check(t, err)
		_, err = conn.Read(make([]byte, 1))
		check(t, err)
		<-answered
	}
}

// A leader that hands over and stops can have one more heartbeat on its way.
func TestAnHeirWithoutVotesKnowsNoLeader(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		old, alone := Member{ID: "old", Address: "old"}, config("")
		alone.Dial = func(context.Context, Member) (net.Conn, error) { return nil, net.ErrClosed }
		heir, err := Open(alone, &text{})
		check(t, err)
		defer time.Sleep(time.Minute) // for raft's timers
		defer heir.Close()
		check(t, heir.Found([]Member{old, heir.Self()}))
		fromOld := raft.NewNetworkTransport(newNetwork(old, func(context.Context, Member) (net.Conn, error) {
			near, far := net.Pipe()
			return near, heir.Accept(far)
		}), 0, heartbeatTimeout, io.Discard)
		defer fromOld.Close()

		header := raft.RPCHeader{ProtocolVersion: raft.ProtocolVersionMax, ID: []byte(old.ID), Addr: []byte(old.raftAddress())}
		check(t, fromOld.TimeoutNow("", "", &raft.TimeoutNowRequest{RPCHeader: header}, &raft.TimeoutNowResponse{}))
		synctest.Wait()
		check(t, fromOld.AppendEntries("", "", &raft.AppendEntriesRequest{RPCHeader: header, Term: heir.raft.CurrentTerm()}, &raft.AppendEntriesResponse{}))
		if time.Sleep(10 * heartbeatTimeout); heir.View().Leader != (Member{}) {
			t.Errorf("%v still leads", heir.View().Leader)
		}
	})
}

func TestNewerDirectoryIsRefused(t *testing.T) {
	directory := config(t.TempDir())
	r, err := Open(directory, &text{})
	check(t, err)
	check(t, r.storage.stable.SetUint64([]byte(formatKey), state.Format+1))
	check(t, r.Close())
	if _, err := Open(directory, &text{}); err == nil || !strings.Contains(err.Error(), "use a newer one") {
		t.Errorf("got %v", err)
	}
}

// fullDisk is a stable store that takes no term while it is full.
type fullDisk struct {
	raft.StableStore
	full atomic.Bool
}

func (d *fullDisk) SetUint64(key []byte, value uint64) error {
	if d.full.Load() {
		return syscall.ENOSPC
	}
	return d.StableStore.SetUint64(key, value)
}

func TestATermWaitsForSpaceOnTheDisk(t *testing.T) {
	settings := config(t.TempDir())
	r, err := Open(settings, &text{})
	check(t, err)
	check(t, r.Found([]Member{r.Self()}))
	appendEntry(t, r, "before")
	check(t, r.Close())

	startFull := func() (*Replica, *fullDisk) {
		logger := newLogger(settings.Logger)
		stored, err := openStorage(settings.Directory, logger)
		check(t, err)
		disk := &fullDisk{StableStore: stored.stable}
		disk.full.Store(true)
		stored.stable = disk
		r, err := start(settings, &text{}, stored, logger)
		check(t, err)
		for !errors.Is(r.DiskTrouble(), syscall.ENOSPC) {
			time.Sleep(time.Millisecond)
		}
		if r.View().Leader == r.Self() {
			t.Error("it leads in a term that it has not saved")
		}
		return r, disk
	}
	r, _ = startFull()
	check(t, r.Close())

	r, disk := startFull()
	defer r.Close()
	disk.full.Store(false)
	if got := appendEntry(t, r, " and after"); got != "before and after" {
		t.Errorf("the log holds %q", got)
	}
}
