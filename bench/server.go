package main

import (
	"crypto/rand"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/concord/concord/client"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

// served is a coordinator's process and directories.
type served struct {
	pid         int
	data, store string
	metrics     string // the URL
	client      client.Options
}

// serveOn starts coordinators on loopback, which last as long as use, and calls it once one leads. The client calls that one.
func (b *bench) serveOn(coordinators int, use func(c *client.Client, nodes []served), environment ...string) {
	options, directory := client.Options{Token: rand.Text()}, filepath.Join(b.scratch, rand.Text())
	defer os.RemoveAll(directory)
	addresses := b.freeAddresses(2 * coordinators)
	options.Servers = addresses[:coordinators]
	var nodes []served
	for i, address := range options.Servers {
		data, store := filepath.Join(directory, fmt.Sprint(i)), filepath.Join(directory, "store")
		metrics := addresses[coordinators+i]
		server := exec.CommandContext(b.ctx, b.binary, "serve", "--listen", address, "--peers", strings.Join(options.Servers, ","), "--data", data, "--store", store, "--metrics", metrics)
		server.Env = slices.Concat(os.Environ(), environment, []string{"CONCORD_TOKEN=" + options.Token, "CONCORD_CERTS="})
		b.check(server.Start())
		defer func() { _, _ = server.Process.Kill(), server.Wait() }()
		nodes = append(nodes, served{server.Process.Pid, data, store, "http://" + metrics + "/metrics", options})
	}
	anyone, err := client.Connect(options)
	b.check(err)
	defer anyone.Close()
	members, err := anyone.Admin.ListMembers(b.ctx, &concordv1.ListMembersRequest{})
	b.check(err)
	options.Servers = []string{members.GetLeader()}
	c, err := client.Connect(options)
	b.check(err)
	defer c.Close()
	_, err = c.Admin.ListMembers(b.ctx, &concordv1.ListMembersRequest{}) // so that no case times the connecting
	b.check(err)
	use(c, nodes)
}

// freeAddresses returns n different addresses on loopback.
func (b *bench) freeAddresses(n int) (addresses []string) {
	for range n {
		listener, err := new(net.ListenConfig).Listen(b.ctx, "tcp", "127.0.0.1:0")
		b.check(err)
		defer listener.Close()
		addresses = append(addresses, listener.Addr().String())
	}
	return addresses
}

// metric returns one of a coordinator's metrics, named with its labels.
func (b *bench) metric(node served, name string) (value float64) {
	request, err := http.NewRequestWithContext(b.ctx, http.MethodGet, node.metrics, nil)
	b.check(err)
	response, err := http.DefaultClient.Do(request)
	b.check(err)
	defer response.Body.Close()
	page, err := io.ReadAll(response.Body)
	b.check(err)
	_, rest, _ := strings.Cut(string(page), "\n"+name+" ")
	_, err = fmt.Sscan(rest, &value)
	b.check(err)
	return value
}
