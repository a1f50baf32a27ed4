// Package replica is the only package that uses raft. It offers a replicated log, its members and its leader.
package replica

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"net"
	"sync"
	"time"

	"github.com/hashicorp/go-hclog"

	"github.com/hashicorp/raft"

	"github.com/concord/concord/internal/node/failure"
)

// heartbeatTimeout is how long a follower waits for its leader, and a leader for its
// followers. With less, a busy processor would look like a dead peer.
const heartbeatTimeout = time.Second

// Config describes a replica. With no Directory it lives in memory and has no peers.
type Config struct {
	Directory string
	Address   string // where the others reach it
	// Dial opens a connection that the member's Accept will take.
	Dial   func(ctx context.Context, to Member) (net.Conn, error)
	Logger *slog.Logger
}

// Machine is the state that the log drives.
type Machine interface {
	Apply(entry []byte) any
	Snapshot() ([]byte, error)
	Restore(snapshot []byte) error
}

// Replica is one member's copy of the log.
type Replica struct {
	self    Member
	raft    *raft.Raft
	storage *storage
	stable  *retryingStore
	network *network

	mutex       sync.Mutex
	view        View
	endView     context.CancelFunc
	unreachable map[string]bool // by id, as the leader sees them
}

// View names the leader. Lasts ends when the leader changes.
type View struct {
	Leader Member // zero if none is known
	Lasts  context.Context
}

// Open starts a replica, which feeds the machine with what it has stored.
func Open(config Config, machine Machine) (*Replica, error) {
	logger := newLogger(config.Logger)
	stored, err := openStorage(config.Directory, logger)
	if err != nil {
		return nil, err
	}
	return start(config, machine, stored, logger)
}

func start(config Config, machine Machine, stored *storage, logger hclog.Logger) (_ *Replica, err error) {
	r := &Replica{self: Member{ID: stored.id, Address: config.Address}, storage: stored, stable: newRetryingStore(stored.stable, &stored.disk.trouble)}
	r.network = newNetwork(r.self, config.Dial)
	transport := raft.NewNetworkTransportWithConfig(&raft.NetworkTransportConfig{
		Stream: r.network, Logger: logger, MaxPool: 3, MaxRPCsInFlight: 1, Timeout: 5 * time.Second,
	})
	settings := raft.DefaultConfig()
	settings.LocalID, settings.Logger, settings.NoLegacyTelemetry = raft.ServerID(stored.id), logger, true
	settings.HeartbeatTimeout, settings.ElectionTimeout, settings.LeaderLeaseTimeout = heartbeatTimeout, heartbeatTimeout+1, heartbeatTimeout // see campaign
	settings.ShutdownOnRemove = false                                                                                                         // it may be added again
	settings.SnapshotInterval, settings.SnapshotThreshold, settings.TrailingLogs = 5*time.Second, 1024, 1024
	r.raft, err = raft.NewRaft(settings, adapter{machine}, stored.log, r.stable, stored.snapshots, transport)
	if err != nil {
		return nil, errors.Join(fmt.Errorf("open the log in %s: %w", config.Directory, err), transport.Close(), stored.close())
	}
	r.raft.RegisterObserver(raft.NewObserver(nil, false, r.observe))
	r.renewView()
	go r.watchLeader()
	if r.Alone() {
		r.campaign()
	}
	return r, nil
}

// campaign starts an election now unless a leader has been heard from in time.
// Raft checks that whenever its heartbeat timeout is lowered.
func (r *Replica) campaign() {
	settings := r.raft.ReloadableConfig()
	for _, settings.HeartbeatTimeout = range []time.Duration{heartbeatTimeout + 1, heartbeatTimeout} {
		_ = r.raft.ReloadConfig(settings) // at worst the election comes in its own time
	}
}

// watchLeader notices a silent leader at once, where raft takes up to three times
// its timeout. The random pause keeps two followers from splitting the vote.
func (r *Replica) watchLeader() {
	for {
		select {
		case <-time.After(rand.N(heartbeatTimeout / 2)):
			if last := r.raft.LastContact(); r.raft.State() == raft.Follower && !last.IsZero() && time.Since(last) > heartbeatTimeout {
				r.campaign()
			}
		case <-r.network.closed:
			return
		}
	}
}

// observe is called by raft's own goroutines, so it misses nothing and must be quick.
func (r *Replica) observe(o *raft.Observation) bool {
	switch event := o.Data.(type) {
	case raft.LeaderObservation:
		r.renewView()
	case raft.RaftState:
		if r.leader() != r.View().Leader {
			r.renewView()
		}
	case raft.FailedHeartbeatObservation:
		r.setUnreachable(event.PeerID, true)
	case raft.ResumedHeartbeatObservation:
		r.setUnreachable(event.PeerID, false)
	}
	return false
}

func (r *Replica) renewView() {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.endView != nil {
		r.endView()
	}
	r.view.Leader, r.unreachable = r.leader(), map[string]bool{}
	r.view.Lasts, r.endView = context.WithCancel(context.Background())
}

// leader is nobody for a candidate. If a heartbeat crosses the handover of the
// lead, raft has the candidate name the old leader until an election succeeds.
func (r *Replica) leader() Member {
	if r.raft.State() == raft.Candidate {
		return Member{}
	}
	address, _ := r.raft.LeaderWithID()
	return parseMember(address)
}

func (r *Replica) setUnreachable(id raft.ServerID, unreachable bool) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.unreachable[string(id)] = unreachable
}

// Self returns this replica.
func (r *Replica) Self() Member { return r.self }

// View returns who leads now.
func (r *Replica) View() View {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	return r.view
}

// Append returns the result of applying an entry, once a majority has stored
// it. After an error the entry may still take effect.
func (r *Replica) Append(entry []byte) (any, error) {
	future := r.raft.Apply(entry, 0)
	if err := r.wait(future); err != nil {
		return nil, err
	}
	return future.Response(), nil
}

// VerifyLead returns nil if a majority still follows this replica. It writes nothing.
// Just after a pause it may count an answer from before it, so it is no proof for a read.
func (r *Replica) VerifyLead() error { return r.wait(r.raft.VerifyLeader()) }

// wait is future.Error, which a shutdown can leave waiting for ever.
func (r *Replica) wait(future raft.Future) error {
	done := make(chan error, 1)
	go func() { done <- future.Error() }()
	var err error
	select {
	case err = <-done:
	case <-r.network.closed:
		err = raft.ErrRaftShutdown
	}
	if err == nil {
		return nil
	}
	return failure.NoLeader.Errorf("the leader could not commit: %v", err)
}

// Close hands over the leadership, if it has it, and stops.
func (r *Replica) Close() error {
	if r.View().Leader.ID == r.self.ID && !r.Alone() && r.DiskTrouble() == nil {
		_ = r.raft.LeadershipTransfer().Error() // otherwise the others hold an election
	}
	r.stable.giveUp()
	return errors.Join(r.raft.Shutdown().Error(), r.storage.close())
}
