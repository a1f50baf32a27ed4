package server

import (
	"context"
	"net"
	"slices"
	"testing"
	"time"

	"google.golang.org/grpc"

	"github.com/concord/concord/client"
	"github.com/concord/concord/coordinator/state"
	"github.com/concord/concord/internal/node/failure"
	nodev1 "github.com/concord/concord/proto/concord/node/v1"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

func (n *testNode) describe(t testing.TB) *nodev1.DescribeResponse {
	conn := must(client.Dial(n.options()))(t)[0]
	defer client.New(conn).Close()
	return must(nodev1.NewPeerServiceClient(conn).Describe(t.Context(), &nodev1.DescribeRequest{}))(t)
}

// oldPeer describes itself as a coordinator does that knows only the first format.
type oldPeer struct {
	nodev1.UnimplementedPeerServiceServer
	id, address string
	peers       []string
}

func (p oldPeer) Describe(context.Context, *nodev1.DescribeRequest) (*nodev1.DescribeResponse, error) {
	return &nodev1.DescribeResponse{Id: p.id, Address: p.address, Format: state.FirstFormat, Peers: p.peers}, nil
}

func (p oldPeer) serve(t testing.TB) {
	server := grpc.NewServer()
	nodev1.RegisterPeerServiceServer(server, p)
	listener := must(new(net.ListenConfig).Listen(t.Context(), "tcp", p.address))(t)
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(server.Stop)
}

func TestTheFormatRisesOnlyWhenEveryMemberReadsIt(t *testing.T) {
	t.Parallel()
	ctx, config := t.Context(), Config{Peers: slices.Sorted(slices.Values(freeAddresses(t, 3))), Store: newStore()}
	old := oldPeer{id: "zzzzzzzzzzzzzzzzz", address: config.Peers[2], peers: config.Peers} // the lowest id founds
	old.serve(t)
	check(t, config.Store.Put(ctx, memberMark+old.id, nil))
	var n *testNode
	for _, config.Listen = range config.Peers[:2] {
		n = start(t, config)
	}
	c := n.client(t)
	members(t, c)
	time.Sleep(formatPoll + formatPoll/2)
	if format := n.describe(t).GetFormat(); format != state.FirstFormat {
		t.Fatalf("beside an old member the format is %d", format)
	}

	must(c.Admin.RemoveMember(ctx, &concordv1.RemoveMemberRequest{Address: old.address}))(t)
	eventually(t, "the format has risen", func() bool { return n.describe(t).GetFormat() == state.Format })
	wantFailure(t, second(c.Admin.AddMember(ctx, &concordv1.AddMemberRequest{Address: old.address})), failure.WrongBuild, "upgrade it")
}
