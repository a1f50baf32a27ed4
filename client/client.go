// Package client calls Concord from Go: it uploads tables, runs jobs and reads
// their results. When a server fails, it moves to another and carries on where
// it was. Package embedded gives a Client that needs no server.
package client

import (
	"errors"
	"io"
	"time"

	"google.golang.org/grpc"

	"github.com/concord/concord/internal/node/signed"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

// Client is safe for concurrent use.
type Client struct {
	// The whole API. Unary calls move from server to server until one answers.
	Datasets concordv1.DatasetServiceClient
	Jobs     concordv1.JobServiceClient
	Models   concordv1.ModelServiceClient
	Streams  concordv1.StreamServiceClient
	Admin    concordv1.AdminServiceClient

	servers *failover
	route   signed.Route // to an S3 store
}

// Connect returns a client of the servers in options. It connects at the first call.
func Connect(options Options) (*Client, error) {
	connections, err := Dial(options)
	if err != nil {
		return nil, err
	}
	c := New(connections...)
	c.route.NoProxy = options.NoProxy
	if options.Patience > 0 {
		c.servers.patience = options.Patience
	}
	return c, nil
}

// New returns a client of one or more connections to the same cluster, and takes them over.
func New(connections ...grpc.ClientConnInterface) *Client {
	servers := &failover{connections: connections, patience: 2 * time.Minute}
	return &Client{
		Datasets: concordv1.NewDatasetServiceClient(servers),
		Jobs:     concordv1.NewJobServiceClient(servers),
		Models:   concordv1.NewModelServiceClient(servers),
		Streams:  concordv1.NewStreamServiceClient(servers),
		Admin:    concordv1.NewAdminServiceClient(servers),
		servers:  servers,
	}
}

// Close closes the connections.
func (c *Client) Close() error {
	c.route.Close()
	var err error
	for _, connection := range c.servers.connections {
		if closer, ok := connection.(io.Closer); ok {
			err = errors.Join(err, closer.Close())
		}
	}
	return err
}
