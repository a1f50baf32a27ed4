package main

import (
	"crypto/rand"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/concord/concord/client"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

// serve starts a server on loopback, which lasts as long as use, and returns once it leads.
func (b *bench) serve(use func(c *client.Client)) {
	listener, err := new(net.ListenConfig).Listen(b.ctx, "tcp", "127.0.0.1:0")
	b.check(err)
	b.check(listener.Close())
	options := client.Options{Servers: []string{listener.Addr().String()}, Token: rand.Text()}
	data := filepath.Join(b.scratch, rand.Text())
	server := exec.CommandContext(b.ctx, b.binary, "serve", "--listen", options.Servers[0], "--data", data)
	server.Env = append(os.Environ(), fmt.Sprint("CONCORD_TOKEN=", options.Token), "CONCORD_CERTS=")
	b.check(server.Start())
	defer func() { _, _ = server.Process.Kill(), server.Wait() }()
	c, err := client.Connect(options)
	b.check(err)
	defer c.Close()
	_, err = c.Admin.ListMembers(b.ctx, &concordv1.ListMembersRequest{})
	b.check(err)
	use(c)
}
