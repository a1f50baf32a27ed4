package server

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"google.golang.org/grpc/status"

	"github.com/concord/concord/coordinator/replica"
	"github.com/concord/concord/coordinator/state"
	"github.com/concord/concord/internal/node/failure"
	"github.com/concord/concord/internal/node/store"
	nodev1 "github.com/concord/concord/proto/concord/node/v1"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

// The names of empty blobs in the store. The first says that a cluster uses it. The second, followed
// by an id, says that the coordinator with that id does.
const (
	clusterMark = "cluster"
	memberMark  = "member-"
)

func (s peerService) Describe(context.Context, *nodev1.DescribeRequest) (*nodev1.DescribeResponse, error) {
	return s.describeSelf(), nil
}

func (n *node) describeSelf() *nodev1.DescribeResponse {
	log := n.coordinator.Replica()
	d := &nodev1.DescribeResponse{Id: log.Self().ID, Address: log.Self().Address, Member: len(log.Members()) > 0}
	d.Format, d.NewestFormat = n.coordinator.Format(), state.Format
	d.CaughtUp = n.ownIndex(log.Members()) >= 0
	if !n.config.Join {
		d.Peers = slices.Compact(slices.Sorted(slices.Values(n.config.Peers)))
	}
	return d
}

// ownIndex returns the index of this coordinator among members, or -1.
func (n *node) ownIndex(members []replica.Member) int {
	return slices.IndexFunc(members, func(m replica.Member) bool { return m.ID == n.coordinator.Replica().Self().ID })
}

func (n *node) describe(ctx context.Context, address string) (*nodev1.DescribeResponse, error) {
	conn, err := n.peers.dial(address, forCalls)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	return nodev1.NewPeerServiceClient(conn).Describe(ctx, &nodev1.DescribeRequest{})
}

func (n *node) marked(ctx context.Context, mark string) (bool, error) {
	_, err := n.config.Store.Get(ctx, mark)
	if errors.Is(err, store.ErrNotFound) {
		return false, nil
	}
	return err == nil, err
}

// checkPeer refuses a coordinator that cannot be in one cluster with this one.
func (n *node) checkPeer(ctx context.Context, peer *nodev1.DescribeResponse) error {
	if err := n.checkFormats(peer); err != nil {
		return err
	}
	shared, err := n.marked(ctx, memberMark+peer.GetId())
	if err == nil && !shared {
		err = failure.WrongStore.Errorf("%s and %s do not have the same store: give every coordinator the same --store", n.config.Advertise, peer.GetAddress())
	}
	return err
}

// claimStore marks the store for a new coordinator, and refuses an old one any but the store that it had.
func (n *node) claimStore(ctx context.Context) error {
	self := n.describeSelf()
	if !self.GetMember() {
		return n.config.Store.Put(ctx, memberMark+self.GetId(), nil)
	}
	own, err := n.marked(ctx, memberMark+self.GetId())
	if err == nil && !own {
		err = failure.WrongStore.Errorf("the store is not that of the cluster in %s: give the --store that it had", n.config.Data)
	}
	return err
}

// joinCluster founds or joins a cluster, unless this coordinator votes in one under its present address.
func (n *node) joinCluster(ctx context.Context) error {
	log := n.coordinator.Replica()
	for tries := 1; ctx.Err() == nil; tries++ {
		members := log.Members()
		i := n.ownIndex(members)
		if log.Votes(log.Self()) {
			return n.config.Store.Put(ctx, clusterMark, nil)
		}
		var err error
		switch {
		case len(members) == 0:
			err = n.foundOrJoin(ctx)
		case i < 0:
			err = errors.New("it is not, or not yet, among the members: one that was removed needs `concord members add`")
		case log.Alone():
			err = log.Add(log.Self(), true)
		default:
			others := slices.Delete(members, i, i+1)
			err = n.askToJoin(ctx, others[tries%len(others)].Address)
		}
		if failure.WrongStore.Is(err) || failure.WrongBuild.Is(err) || failure.WrongRole.Is(err) {
			return err
		}
		if err != nil && tries%300 == 20 {
			n.config.Logger.Warn("waiting to join the cluster", "reason", status.Convert(err).Message())
		}
		select {
		case <-time.After(min(time.Duration(tries)*5*time.Millisecond, 100*time.Millisecond)):
		case <-ctx.Done():
		}
	}
	return nil
}

// foundOrJoin joins the cluster that any peer is in. One is founded only when
// every peer answers that it is in none, and then by the one with the lowest id,
// so that a wiped coordinator cannot found a second.
func (n *node) foundOrJoin(ctx context.Context) error {
	self := n.describeSelf()
	if len(n.config.Peers) == 0 {
		return n.found(ctx, []*nodev1.DescribeResponse{self})
	}
	var founders []*nodev1.DescribeResponse
	var obstacle error
	for _, address := range slices.Compact(slices.Sorted(slices.Values(n.config.Peers))) {
		peer, err := n.describe(ctx, address)
		switch {
		case failure.WrongRole.Is(err):
			return failure.WrongRole.Errorf("%s refuses this coordinator: %s", address, status.Convert(err).Message())
		case err != nil:
			obstacle = fmt.Errorf("%s does not answer: %s", address, status.Convert(err).Message())
		case peer.GetMember():
			if err := n.checkPeer(ctx, peer); err != nil {
				return err
			}
			if obstacle = n.askToJoin(ctx, address); obstacle == nil {
				return nil
			}
		case n.config.Join || !slices.Equal(peer.GetPeers(), self.GetPeers()):
			obstacle = fmt.Errorf("%s is in no cluster, and founding one takes the same --peers on all, and no --join", address)
		default:
			founders = append(founders, peer)
		}
	}
	if obstacle != nil {
		return obstacle
	}
	return n.found(ctx, founders)
}

func (n *node) found(ctx context.Context, founders []*nodev1.DescribeResponse) error {
	log := n.coordinator.Replica()
	var members []replica.Member
	var misfits []error
	for _, peer := range founders {
		members = append(members, replica.Member{ID: peer.GetId(), Address: peer.GetAddress()})
		if err := n.checkPeer(ctx, peer); err != nil {
			misfits = append(misfits, err)
		}
	}
	slices.SortFunc(members, func(a, b replica.Member) int { return strings.Compare(a.ID, b.ID) })
	switch {
	case len(misfits) > 0 && len(misfits) >= len(members)-1: // this is the odd one out
		return misfits[0]
	case len(misfits) > 0:
		return errors.New(status.Convert(misfits[0]).Message())
	case !slices.Contains(members, log.Self()):
		return errors.New("its peers are in no cluster yet, and it is not one of them")
	case members[0] != log.Self():
		return fmt.Errorf("%s has yet to found it", members[0].Address)
	}
	taken, err := n.marked(ctx, clusterMark)
	if err != nil {
		return err
	}
	if taken {
		return failure.WrongStore.Errorf("the store belongs to a cluster that %s knows nothing of: join it with --peers, or found a new one in an empty store", n.config.Data)
	}
	n.config.Logger.Info("founding a cluster", "members", len(members))
	return log.Found(slices.Compact(members))
}

func (n *node) askToJoin(ctx context.Context, through string) error {
	conn, err := n.peers.dial(through, forCalls)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	_, err = concordv1.NewAdminServiceClient(conn).AddMember(ctx, &concordv1.AddMemberRequest{Address: n.config.Advertise})
	return err
}
