package server

import (
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"

	"google.golang.org/grpc/health/grpc_health_v1"

	"github.com/concord/concord/client"
	"github.com/concord/concord/internal/job/jobtest"
	"github.com/concord/concord/internal/node/failure"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

func memberIDs(t *testing.T, c *client.Client) (ids []string) {
	for _, m := range members(t, c).GetMembers() {
		if !m.GetJoining() {
			ids = append(ids, m.GetId())
		}
	}
	return ids
}

func TestRestartedNodeFinishesItsJobsAtANewAddress(t *testing.T) {
	t.Parallel()
	first, options := start(t, Config{NoWorker: true}), jobtest.Options{Runs: 3}
	id := startJob(t, first.client(t), options)
	wantError(t, start(t, Config{Data: first.Data, Store: first.Store}).refusal(t), "another coordinator is using")
	check(t, first.stop())
	wantError(t, start(t, Config{Data: first.Data}).refusal(t), "the store is not that of the cluster")
	wantError(t, start(t, Config{Store: first.Store}).refusal(t), "the store belongs to a cluster")

	again := start(t, Config{Data: first.Data, Store: first.Store})
	c := again.client(t)
	checkDigest(t, c, id, options)
	eventually(t, "it lists its new address", func() bool { return members(t, c).GetMembers()[0].GetAddress() == again.Listen })
}

func TestWipedCoordinatorReplacesItselfAndFoundsNothing(t *testing.T) {
	t.Parallel()
	nodes, options := startCluster(t, Config{}), jobtest.Options{Runs: 3}
	c := nodes[0].client(t)
	id, before := startJob(t, c, options), memberIDs(t, c)
	for _, n := range nodes {
		check(t, n.stop())
	}
	wiped := nodes[0].Config
	wiped.Data = ""
	start(t, wiped)
	start(t, nodes[1].Config)
	start(t, nodes[2].Config)
	checkDigest(t, c, id, options)
	eventually(t, "one member is new", func() bool {
		after := memberIDs(t, c)
		return len(after) == 3 && len(slices.DeleteFunc(after, func(id string) bool { return slices.Contains(before, id) })) == 1
	})
}

func TestClusterGrowsAndShrinks(t *testing.T) {
	t.Parallel()
	ctx, first, options := t.Context(), start(t, Config{}), jobtest.Options{Runs: 3}
	c := first.client(t)
	id := startJob(t, c, options)
	remove := func(n *testNode) error {
		return second(c.Admin.RemoveMember(ctx, &concordv1.RemoveMemberRequest{Address: n.Listen}))
	}
	wantFailure(t, remove(first), failure.WrongState, "no majority")
	wantError(t, start(t, Config{Peers: []string{first.Listen}, Join: true, Store: newStore()}).refusal(t), "do not have the same store")

	joining := Config{Peers: []string{first.Listen}, Join: true, Store: first.Store}
	heir, last := start(t, joining), start(t, joining)
	eventually(t, "both have joined", func() bool { return len(memberIDs(t, heir.client(t))) == 3 })
	check(t, last.stop())
	eventually(t, "the leader misses one", func() bool {
		return slices.ContainsFunc(members(t, c).GetMembers(), func(m *concordv1.Member) bool { return !m.GetReachable() })
	})
	wantFailure(t, remove(heir), failure.WrongState, "no majority")
	check(t, remove(last))
	wantFailure(t, remove(last), failure.NotFound, last.Listen)
	check(t, remove(first))
	must(heir.client(t).Admin.AddMember(ctx, &concordv1.AddMemberRequest{Address: first.Listen}))(t)
	check(t, remove(first))
	check(t, first.stop())
	checkDigest(t, heir.client(t), id, options)
}

func TestOddStoreOutCannotFound(t *testing.T) {
	t.Parallel()
	peers, shared := freeAddresses(t, 3), newStore()
	start(t, Config{Listen: peers[0], Peers: peers, Store: shared})
	start(t, Config{Listen: peers[1], Peers: peers, Store: shared})
	wantError(t, start(t, Config{Listen: peers[2], Peers: peers}).refusal(t), "do not have the same store")
	if n := len(memberIDs(t, start(t, Config{Listen: peers[2], Peers: peers, Store: shared}).client(t))); n != 3 {
		t.Errorf("the cluster has %d members", n)
	}
}

func TestHealthAndMetricsReflectTheQuorum(t *testing.T) {
	t.Parallel()
	addresses := freeAddresses(t, 3)
	config := Config{Peers: addresses[:2], Store: newStore(), Listen: addresses[1]}
	other := start(t, config)
	config.Listen, config.Metrics = addresses[0], addresses[2]
	n := start(t, config)
	conn := must(client.Dial(client.Options{Servers: []string{n.Listen}}))(t)[0]
	defer client.New(conn).Close()
	serving := func(service string) bool {
		response, _ := grpc_health_v1.NewHealthClient(conn).Check(t.Context(), &grpc_health_v1.HealthCheckRequest{Service: service})
		return response.GetStatus() == grpc_health_v1.HealthCheckResponse_SERVING
	}
	fetch := func(path string) string {
		response, err := http.Get("http://" + config.Metrics + path)
		check(t, err)
		defer response.Body.Close()
		return response.Status + "\n" + string(must(io.ReadAll(response.Body))(t))
	}
	wantLines := func(path string, lines ...string) {
		for _, line := range lines {
			eventually(t, path+" has "+line, func() bool { return slices.Contains(strings.Split(fetch(path), "\n"), line) })
		}
	}

	c := n.client(t)
	digest(t, c, startJob(t, c, jobtest.Options{Runs: 3}))
	eventually(t, "it is healthy", func() bool { return serving("") })
	wantLines("/healthz", "200 OK")
	wantLines("/metrics", "concord_has_leader 1", "concord_members 2", `concord_calls_total{code="OK",method="/concord.v1.JobService/CreateJob"} 1`)
	if members(t, c).GetLeader() == n.Listen {
		wantLines("/metrics", "concord_is_leader 1", "concord_jobs_running 0", `concord_tasks_total{end="finished"} 5`)
	}
	check(t, other.stop())
	eventually(t, "it is unhealthy but alive", func() bool { return !serving("") && serving(livenessService) })
	wantLines("/healthz", "503 Service Unavailable")
	wantLines("/metrics", "concord_has_leader 0")
}
