//go:build unix

package integration

import (
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/concord/concord/client"
	"github.com/concord/concord/internal/node/certs"
	"github.com/concord/concord/internal/testenv"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

func TestAProxyCarriesNeitherRaftNorWorkers(t *testing.T) {
	if testing.Short() {
		t.Skip("only drives other processes")
	}
	var asked atomic.Int64
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		asked.Add(1)
		w.WriteHeader(http.StatusForbidden)
	}))
	defer proxy.Close()
	dir := t.TempDir()
	_, err := output(concord(t, "certs", filepath.Join(dir, "certs"), "--hosts", "localhost"))
	check(t, err)
	own := []string{testenv.FreeAddress(t), testenv.FreeAddress(t)}
	// Go passes a proxy by for "localhost", but not for it in capitals.
	named := strings.ReplaceAll(strings.Join(own, ","), "127.0.0.1", "LOCALHOST")
	for name, value := range map[string]string{"HTTPS_PROXY": proxy.URL, "NO_PROXY": "", "no_proxy": ""} {
		t.Setenv(name, value)
	}
	for i, advertised := range strings.Split(named, ",") {
		data := filepath.Join(dir, own[i])
		startProcess(t, "", data+".log", "serve", "--data", data, "--listen", own[i], "--advertise", advertised, "--peers", named,
			"--store", filepath.Join(dir, "store"), "--certs", filepath.Join(dir, "certs/coordinator"), "--no-worker")
	}
	startProcess(t, "", filepath.Join(dir, "worker.log"), "worker", "--server", named, "--certs", filepath.Join(dir, "certs/worker"))

	security, err := certs.Load(filepath.Join(dir, "certs/admin"))
	check(t, err)
	c, err := client.Connect(client.Options{Servers: own, TLS: security, NoProxy: true})
	check(t, err)
	defer c.Close()
	eventually(t, "a worker has joined a leader", func() bool {
		if asked.Load() > 0 {
			t.Fatal("the proxy was asked")
		}
		seen, _ := c.Admin.ListMembers(t.Context(), &concordv1.ListMembersRequest{})
		return len(seen.GetWorkers()) == 1
	})
	if _, err := output(concord(t, "members", "--server", named, "--certs", filepath.Join(dir, "certs/admin"))); err == nil || asked.Load() == 0 {
		t.Errorf("a client did not go through the proxy (%v), so this test proves nothing", err)
	}
}
