// Package embedded runs Concord inside the calling process, with no socket.
package embedded

import (
	"github.com/concord/concord/client"
	"github.com/concord/concord/server"
)

// Start returns a client of a private coordinator and worker, which use
// GOMAXPROCS cores. Closing the client ends them and leaves nothing behind.
func Start() (*client.Client, error) {
	node, err := server.Embed(0)
	if err != nil {
		return nil, err
	}
	return client.New(node), nil
}
