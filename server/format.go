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
