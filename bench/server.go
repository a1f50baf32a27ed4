package main

import (
	"crypto/rand"
	"fmt"
	"net"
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
}

// serve starts a server on loopback, which lasts as long as use, and returns once it leads.
func (b *bench) serve(use func(c *client.Client)) {
	b.serveOn(1, func(c *client.Client, _ []served) { use(c) })
}

// serveOn is serve for any number of coordinators. The client calls the leader.
func (b *bench) serveOn(coordinators int, use func(c *client.Client, nodes []served)) {
	options, directory := client.Options{Token: rand.Text()}, filepath.Join(b.scratch, rand.Text())
	defer os.RemoveAll(directory)
	for len(options.Servers) < coordinators {
		listener, err := new(net.ListenConfig).Listen(b.ctx, "tcp", "127.0.0.1:0")
		b.check(err)
		b.check(listener.Close())
		if address := listener.Addr().String(); !slices.Contains(options.Servers, address) {
			options.Servers = append(options.Servers, address)
		}
	}
	var nodes []served
	for i, address := range options.Servers {
		data, store := filepath.Join(directory, fmt.Sprint(i)), filepath.Join(directory, "store")
		server := exec.CommandContext(b.ctx, b.binary, "serve", "--listen", address, "--peers", strings.Join(options.Servers, ","), "--data", data, "--store", store)
		server.Env = append(os.Environ(), fmt.Sprint("CONCORD_TOKEN=", options.Token), "CONCORD_CERTS=")
		b.check(server.Start())
		defer func() { _, _ = server.Process.Kill(), server.Wait() }()
		nodes = append(nodes, served{server.Process.Pid, data, store})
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
