package server

import (
	"context"
	"errors"
	"math"
	"sync"

	"github.com/concord/concord/coordinator"
	"github.com/concord/concord/coordinator/replica"
	"github.com/concord/concord/coordinator/schedule"
	"github.com/concord/concord/internal/store"
)

// embeddedMemory is how many bytes of blobs an embedded node keeps out of its temporary file.
const embeddedMemory = 128 << 20

// Embedded is a coordinator and a worker in this process, with no socket, and a
// grpc.ClientConnInterface to them. It leaves nothing behind.
type Embedded struct {
	*directConn
	node  *node
	close func() error
}

// Embed starts an embedded node, with a slot for each of GOMAXPROCS.
func Embed() (*Embedded, error) { return embed(Config{}) }

func embed(config Config) (*Embedded, error) {
	temporary := store.NewTemporary(embeddedMemory)
	config.Store, config.Limits.DatasetBytes, config.Limits.ModelBytes = temporary, math.MaxInt64, math.MaxInt64
	config.Limits.StoredBytes = math.MaxInt64
	n := newNode(config)
	n.capacity.Name = "this machine"
	// A task that fails here would fail again.
	if err := n.open(coordinator.Config{Terms: schedule.Terms{Attempts: 1}}); err != nil {
		return nil, err
	}
	log := n.coordinator.Replica()
	if err := log.Found([]replica.Member{log.Self()}); err != nil {
		return nil, errors.Join(err, log.Close())
	}
	ctx, stop := context.WithCancel(context.Background())
	stopped := make(chan error, 1)
	go func() { stopped <- n.coordinator.Run(ctx) }()
	conn := newDirectConn(n.serveOwner)
	n.register(conn)
	return &Embedded{conn, n, sync.OnceValue(func() error {
		stop()
		return errors.Join(<-stopped, log.Close(), temporary.Close())
	})}, nil
}

// Close stops the node and frees all that it holds.
func (e *Embedded) Close() error { return e.close() }

// serveOwner serves a call from this process.
func (n *node) serveOwner(ctx context.Context, handle func(context.Context) error) error {
	term, _, err := n.findLeader(ctx, false)
	if err != nil {
		return err
	}
	return n.serve(ctx, call{Term: term, caller: administrator}, handle)
}
