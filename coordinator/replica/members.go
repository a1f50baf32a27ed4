package replica

import (
	"slices"
	"strings"

	"github.com/hashicorp/raft"

	"github.com/concord/concord/internal/node/failure"
)

// Member is a coordinator. Its id is made with its data directory.
type Member struct{ ID, Address string }

// raftAddress includes the id, so that a wiped coordinator is never taken for
// the member that had its address, whose votes and log it no longer has.
func (m Member) raftAddress() raft.ServerAddress { return raft.ServerAddress(m.ID + "@" + m.Address) }

func (m Member) voter() raft.Server {
	return raft.Server{Suffrage: raft.Voter, ID: raft.ServerID(m.ID), Address: m.raftAddress()}
}

func parseMember(address raft.ServerAddress) Member {
	id, rest, _ := strings.Cut(string(address), "@")
	return Member{ID: id, Address: rest}
}

// Members returns the cluster as this replica knows it; none before it has joined one.
func (r *Replica) Members() []Member {
	var members []Member
	for _, server := range r.raft.GetConfiguration().Configuration().Servers {
		members = append(members, parseMember(server.Address))
	}
	return members
}

// Alone reports whether this replica is the only member.
func (r *Replica) Alone() bool {
	members := r.Members()
	return len(members) == 1 && members[0].ID == r.self.ID
}

// Reachable reports, on the leader, whether a member answers its heartbeats.
func (r *Replica) Reachable(m Member) bool {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	return !r.unreachable[m.ID]
}

// Found starts a new cluster of the given members. Only one of them may call it.
func (r *Replica) Found(members []Member) error {
	var configuration raft.Configuration
	for _, m := range members {
		configuration.Servers = append(configuration.Servers, m.voter())
	}
	if err := r.raft.BootstrapCluster(configuration).Error(); err != nil {
		return err
	}
	r.campaign()
	return nil
}

// Votes reports whether a member is a voter, as this replica knows it.
func (r *Replica) Votes(m Member) bool {
	return slices.Contains(r.raft.GetConfiguration().Configuration().Servers, m.voter())
}

// Transfer hands the leadership to a voter.
func (r *Replica) Transfer(to Member) error {
	return r.wait(r.raft.LeadershipTransferToServer(raft.ServerID(to.ID), to.raftAddress()))
}

// Add makes a member, in place of any other that had its address, and gives it a
// vote if it has caught up. A voter that lags would count towards the majority,
// but would refuse its vote to members that it does not know yet.
func (r *Replica) Add(m Member, caughtUp bool) error {
	members := r.Members()
	if i := slices.IndexFunc(members, func(old Member) bool { return old.Address == m.Address && old.ID != m.ID }); i >= 0 {
		if err := r.Remove(m.Address); err != nil {
			return err
		}
	}
	switch {
	case caughtUp && !r.Votes(m):
		return r.wait(r.raft.AddVoter(raft.ServerID(m.ID), m.raftAddress(), 0, 0))
	case !caughtUp && !slices.Contains(members, m):
		return r.wait(r.raft.AddNonvoter(raft.ServerID(m.ID), m.raftAddress(), 0, 0))
	}
	return nil
}

// Remove takes out the member at an address, unless that would cost the majority.
func (r *Replica) Remove(address string) error {
	members := r.Members()
	i := slices.IndexFunc(members, func(m Member) bool { return m.Address == address })
	if i < 0 {
		return failure.NotFound.Errorf("no member has the address %q", address)
	}
	left, answering := 0, 0
	for j, m := range members {
		if j != i && r.Votes(m) {
			if left++; r.Reachable(m) {
				answering++
			}
		}
	}
	if 2*answering <= left {
		return failure.WrongState.Errorf("without %s, %d of %d members would answer, which is no majority", address, answering, left)
	}
	return r.wait(r.raft.RemoveServer(raft.ServerID(members[i].ID), 0, 0))
}
