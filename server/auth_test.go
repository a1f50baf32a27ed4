package server

import (
	"bytes"
	"context"
	"crypto/tls"
	"os"
	"path/filepath"
	"runtime"
	"testing"
	"time"

	"github.com/concord/concord/coordinator/state"

	"google.golang.org/grpc/metadata"

	"github.com/concord/concord/client"
	"github.com/concord/concord/internal/job/jobtest"
	"github.com/concord/concord/internal/node/certs"
	"github.com/concord/concord/internal/node/failure"
	nodev1 "github.com/concord/concord/proto/concord/node/v1"
	concordv1 "github.com/concord/concord/proto/concord/v1"
	"github.com/concord/concord/worker"
)

func listJobs(ctx context.Context, c *client.Client) ([]*concordv1.Job, error) {
	response, err := c.Jobs.ListJobs(ctx, &concordv1.ListJobsRequest{})
	return response.GetJobs(), err
}

func TestClientSeesOnlyItsOwn(t *testing.T) {
	t.Parallel()
	ctx, follower := t.Context(), startCluster(t, Config{})[1]
	ada, _ := follower.clientAs(t, "ada", roleClient)
	bob, _ := follower.clientAs(t, "bob", roleClient)
	data, model := must(ada.Upload(ctx, "", smallTable()))(t).GetId(), must(ada.UploadModel(ctx, "", []byte("m")))(t).GetId()
	request := &concordv1.CreateJobRequest{RequestId: "same", Spec: jobtest.Options{Dataset: data, Runs: 1}.Spec()}
	id := must(ada.Jobs.CreateJob(ctx, request))(t).GetJob().GetId()
	digest(t, ada, id)
	withModel := func(name string) error {
		spec := jobtest.Options{Runs: 1}.Spec()
		spec.Model = name
		return second(drain(bob.Jobs.Run(ctx, &concordv1.RunRequest{Spec: spec, Table: inlineTable()})))
	}
	for _, err := range []error{
		second(bob.Jobs.GetJob(ctx, &concordv1.GetJobRequest{Job: id})),
		second(bob.Jobs.CancelJob(ctx, &concordv1.CancelJobRequest{Job: id})),
		second(bob.Jobs.CreateJob(ctx, request)),
		second(bob.Wait(ctx, id, nil)),
		second(drain(bob.Jobs.ReadResult(ctx, &concordv1.ReadResultRequest{Job: id}))),
		second(drain(bob.Jobs.Run(ctx, &concordv1.RunRequest{Spec: request.GetSpec()}))),
		second(bob.Datasets.GetDataset(ctx, &concordv1.GetDatasetRequest{Dataset: data})),
		second(bob.Datasets.AppendRows(ctx, &concordv1.AppendRowsRequest{Dataset: data})),
		second(bob.Datasets.FinishDataset(ctx, &concordv1.FinishDatasetRequest{Dataset: data})),
		bob.DeleteJob(ctx, id), bob.DeleteDataset(ctx, data), bob.DeleteModel(ctx, model), withModel(id), withModel(model),
	} {
		wantFailure(t, err, failure.NotFound, "there is no")
	}
	for c, want := range map[*client.Client]int{ada: 1, bob: 0, follower.client(t): 1} {
		if jobs := must(listJobs(ctx, c))(t); len(jobs) != want || want == 1 && jobs[0].GetOwner() != "ada" {
			t.Errorf("got %v, want %d of ada's", jobs, want)
		}
	}
}

func TestEachRoleHasItsOwnCalls(t *testing.T) {
	t.Parallel()
	ctx, n := t.Context(), start(t, Config{})
	for role, allowed := range map[string][4]bool{roleClient: {true}, roleWorker: {1: true}, roleAdmin: {true, true, true}} {
		c, created := n.clientAs(t, "holder", role)
		conn := must(client.Dial(client.Options{Servers: []string{n.Listen}, Token: created.GetSecret()}))(t)[0]
		attend := must(nodev1.NewWorkerServiceClient(conn).Attend(ctx))(t)
		for i, err := range []error{
			second(listJobs(ctx, c)),
			second(attend.Recv()),
			second(c.Admin.ListTokens(ctx, &concordv1.ListTokensRequest{})),
			second(nodev1.NewPeerServiceClient(conn).Describe(ctx, &nodev1.DescribeRequest{})),
		} {
			if allowed[i] && err != nil || !allowed[i] && !failure.WrongRole.Is(err) {
				t.Errorf("call %d by a %s: %v", i, role, err)
			}
		}
		wantFailure(t, second(listJobs(metadata.AppendToOutgoingContext(ctx, relayKey, administrator.encode()), c)), failure.WrongRole, "relay")
		check(t, client.New(conn).Close())
	}
	for _, token := range []string{"", "wrong"} {
		options := client.Options{Servers: []string{n.Listen}, Token: token}
		wantFailure(t, second(listJobs(ctx, connect(t, options))), failure.Unauthenticated, "token")
		wantError(t, startWorker(t, options, worker.Config{}).refusal(t), "refused this worker: the ")
	}
	wantFailure(t, second(n.client(t).Admin.CreateToken(ctx, &concordv1.CreateTokenRequest{Name: "admin"})), failure.InvalidInput, "admins only")
	wantFailure(t, second(n.client(t).Admin.CreateToken(ctx, &concordv1.CreateTokenRequest{Name: "x", Role: roleCoordinator})), failure.InvalidInput, "role")
}

func TestDeletingATokenEndsItsStreams(t *testing.T) {
	t.Parallel()
	ctx, n := t.Context(), start(t, Config{})
	c, created := n.clientAs(t, "ada", roleClient)
	stream := must(c.Jobs.WatchJob(ctx, &concordv1.WatchJobRequest{Job: startJob(t, c, endless)}))(t)
	must(stream.Recv())(t)
	must(n.client(t).Admin.DeleteToken(ctx, &concordv1.DeleteTokenRequest{Token: created.GetToken().GetId()}))(t)
	wantFailure(t, second(listJobs(ctx, c)), failure.Unauthenticated, "token")
	wantFailure(t, second(drain(stream, nil)), failure.Unauthenticated, "token")
}

func TestAdminTokenIsMadeOnceForTheOwnerAlone(t *testing.T) {
	directory := t.TempDir()
	token, path, err := loadToken(directory)
	check(t, err)
	if again, _, _ := loadToken(directory); again != token || len(token) < 26 {
		t.Errorf("got %q and then %q", token, again)
	}
	if mode := must(os.Stat(path))(t).Mode().Perm(); mode != 0o600 && runtime.GOOS != "windows" {
		t.Errorf("the file's mode is %v", mode)
	}
}

func TestUnsafeSettingsAreRefusedBeforeListening(t *testing.T) {
	const here, elsewhere = "127.0.0.1:0", "coordinator.invalid:7000"
	for _, c := range []struct {
		config Config
		want   string
	}{
		{Config{Listen: "0.0.0.0:0"}, "TLS is required"},
		{Config{Listen: ":0"}, "TLS is required"},
		{Config{Listen: here, Advertise: elsewhere}, "TLS is required"},
		{Config{Listen: here, Peers: []string{elsewhere}, Token: "t"}, "TLS is required"},
		{Config{Listen: here, Peers: []string{here}}, "CONCORD_TOKEN"},
		{Config{Listen: here, Peers: []string{here, here}, Token: "t"}, "--store"},
		{Config{Listen: "7000"}, "HOST:PORT"},
	} {
		c.config.Data = "unused"
		wantError(t, c.config.check(), c.want)
	}
}

func issuer(t *testing.T) func(name, role string) *tls.Config {
	root := t.TempDir()
	authority := must(certs.OpenAuthority(root))(t)
	return func(name, role string) *tls.Config {
		holder, directory := certs.Holder{Name: name, Role: role, Days: 1}, filepath.Join(root, name)
		if role == roleCoordinator {
			holder.Hosts = []string{"127.0.0.1"}
		}
		check(t, authority.Issue(directory, holder))
		return must(certs.Load(directory))(t)
	}
}

func TestCertificatesAloneSecureACluster(t *testing.T) {
	t.Parallel()
	ctx, issue := t.Context(), issuer(t)
	nodes := startCluster(t, Config{TLS: issue("nodes", roleCoordinator), NoWorker: true})
	as := func(config *tls.Config) client.Options {
		return client.Options{Servers: []string{nodes[1].Listen}, TLS: config}
	}
	startWorker(t, as(issue("pool", roleWorker)), worker.Config{})
	ada, options := connect(t, as(issue("ada", roleClient))), jobtest.Options{Runs: 4}
	checkDigest(t, ada, startJob(t, ada, options), options)
	wantFailure(t, second(ada.Admin.ListMembers(ctx, &concordv1.ListMembersRequest{})), failure.WrongRole, "ada has the role client")

	anonymous := as(&tls.Config{RootCAs: nodes[1].TLS.RootCAs})
	wantFailure(t, second(listJobs(ctx, connect(t, anonymous))), failure.Unauthenticated, "no token")
	anonymous.Token, _, _ = loadToken(nodes[1].Data)
	if jobs := must(listJobs(ctx, connect(t, anonymous)))(t); len(jobs) != 1 || jobs[0].GetOwner() != "ada" {
		t.Errorf("a follower's own admin token sees %v", jobs)
	}

	foreign := issuer(t)("eve", roleAdmin)
	foreign.RootCAs = nodes[1].TLS.RootCAs
	for _, config := range []*tls.Config{foreign, nil} {
		conn := must(client.Dial(as(config)))(t)[0]
		if second(concordv1.NewJobServiceClient(conn).ListJobs(ctx, &concordv1.ListJobsRequest{})) == nil {
			t.Error("another authority's certificate, or no TLS, was let in")
		}
		check(t, client.New(conn).Close())
	}
}

func TestCoordinatorWithAnotherTokenIsRefused(t *testing.T) {
	t.Parallel()
	first := start(t, Config{Store: newStore()})
	stranger := start(t, Config{Store: first.Store, Peers: []string{first.Listen}, Token: "another"})
	wantError(t, stranger.refusal(t), "CONCORD_TOKEN")
}

func TestAWrongTokenWritesNothingToTheLog(t *testing.T) {
	t.Parallel()
	nodes := startCluster(t, Config{})
	eventually(t, "the format has been raised", func() bool { return nodes[0].describe(t).GetFormat() == state.Format })
	log := func() []byte { return must(os.ReadFile(filepath.Join(nodes[0].Data, "raft.db")))(t) }
	var before []byte
	eventually(t, "the log is still", func() bool {
		time.Sleep(100 * time.Millisecond)
		last := before
		before = log()
		return bytes.Equal(last, before)
	})
	for _, n := range nodes {
		options := n.options()
		options.Token = "wrong"
		wantFailure(t, second(connect(t, options).Jobs.ListJobs(t.Context(), &concordv1.ListJobsRequest{})), failure.Unauthenticated, "not one of this cluster's")
	}
	if !bytes.Equal(log(), before) {
		t.Error("the log has changed")
	}
}
