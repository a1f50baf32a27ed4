package server

import (
	"context"
	"slices"
	"time"

	"github.com/concord/concord/coordinator"
	"github.com/concord/concord/coordinator/replica"
	"github.com/concord/concord/coordinator/state"
	"github.com/concord/concord/internal/node/failure"
	nodev1 "github.com/concord/concord/proto/concord/node/v1"
)

// formatPoll is how often the leader of a cluster in an older format asks whether all members have been upgraded.
const formatPoll = time.Second

// newestFormat returns the newest format that a coordinator can read.
func newestFormat(peer *nodev1.DescribeResponse) int32 {
	return max(peer.GetFormat(), peer.GetNewestFormat())
}

// checkFormats refuses a coordinator that cannot read this one's cluster, or whose cluster this one cannot read.
func (n *node) checkFormats(peer *nodev1.DescribeResponse) error {
	if used := n.coordinator.Format(); newestFormat(peer) < used {
		return failure.WrongBuild.Errorf("the cluster stores format %d, and %s reads only up to %d: upgrade it", used, peer.GetAddress(), newestFormat(peer))
	}
	return state.CheckFormat("the cluster of "+peer.GetAddress(), peer.GetFormat())
}

// yieldToOlder hands the leadership to a member that does not know this build's format, if one is up.
// The log is safe under any leader, but the models that this build would store are not: should that
// member lead later, it could not read them.
func (n *node) yieldToOlder(ctx context.Context) bool {
	if _, found := n.findOlder(ctx); !found {
		return false
	}
	// A leader that is stopping still answers for a moment after it has handed over.
	const stopping = 200 * time.Millisecond
	time.Sleep(stopping)
	older, found := n.findOlder(ctx)
	if !found {
		return false
	}
	n.config.Logger.Info("leaving the lead to a member that has yet to be upgraded", "member", older.Address)
	return n.coordinator.Replica().Transfer(older) == nil
}

// findOlder returns a voter that answers promptly, and that does not know this build's format.
func (n *node) findOlder(ctx context.Context) (replica.Member, bool) {
	const promptly = 300 * time.Millisecond
	log := n.coordinator.Replica()
	for _, m := range log.Members() {
		if n.coordinator.Format() == state.Format || m.ID == log.Self().ID || !log.Votes(m) {
			continue
		}
		ctx, cancel := context.WithTimeout(ctx, promptly)
		peer, err := n.describe(ctx, m.Address)
		cancel()
		if err == nil && peer.GetId() == m.ID && peer.GetMember() && newestFormat(peer) < state.Format {
			return m, true
		}
	}
	return replica.Member{}, false
}

// raiseFormat takes the cluster to this build's format as soon as every member can read it.
func (n *node) raiseFormat(leader *coordinator.Leader) {
	ctx := leader.Context()
	for n.coordinator.Format() < state.Format && !n.tryNewFormat(ctx, leader) {
		select {
		case <-time.After(formatPoll):
		case <-ctx.Done():
			return
		}
	}
}

func (n *node) tryNewFormat(ctx context.Context, leader *coordinator.Leader) bool {
	log := n.coordinator.Replica()
	members := log.Members()
	behind := func(m replica.Member) bool {
		if m.ID == log.Self().ID {
			return false
		}
		peer, err := n.describe(ctx, m.Address)
		return err != nil || peer.GetId() != m.ID || newestFormat(peer) < state.Format
	}
	if slices.ContainsFunc(members, behind) {
		return false
	}
	n.joining.Lock()
	defer n.joining.Unlock()
	if !slices.Equal(members, log.Members()) {
		return false
	}
	_, err := leader.Commit(ctx, &nodev1.Command{Change: &nodev1.Command_RaiseFormat{RaiseFormat: state.Format}})
	if err == nil {
		n.config.Logger.Info("raised the cluster's format", "format", state.Format)
	}
	return err == nil
}

// addMember keeps the format from rising between checking a coordinator and adding it.
func (n *node) addMember(ctx context.Context, peer *nodev1.DescribeResponse) error {
	n.joining.Lock()
	defer n.joining.Unlock()
	if err := n.checkPeer(ctx, peer); err != nil {
		return err
	}
	return n.coordinator.Replica().Add(replica.Member{ID: peer.GetId(), Address: peer.GetAddress()}, peer.GetCaughtUp())
}
