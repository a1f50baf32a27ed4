package server

import (
	"cmp"
	"context"
	"errors"
	"math"
	"sync"

	"github.com/concord/concord/coordinator"
	"github.com/concord/concord/coordinator/replica"
	"github.com/concord/concord/coordinator/schedule"
	"github.com/concord/concord/internal/node/store"
	"github.com/concord/concord/worker"
)

// Embedded is a coordinator and a worker in this process, with no socket, and a
// grpc.ClientConnInterface to them. It leaves nothing behind.
type Embedded struct {
	*directConn
	node  *node
	close func() error
}

// Embed starts an embedded node, with a slot for each of GOMAXPROCS. It holds up to
// kept bytes of blobs in memory, or for 0 a tenth of the machine's, and the rest in a temporary file.
func Embed(kept int64) (*Embedded, error) { return embed(Config{}, kept) }

func embed(config Config, kept int64) (*Embedded, error) {
	tasks, _ := worker.Budget(config.Memory)
	kept = cmp.Or(kept, tasks/8)
	temporary := store.NewTemporary(kept)
	config.Store, config.Limits.DatasetBytes, config.Limits.ModelBytes = temporary, math.MaxInt64, math.MaxInt64
	config.Limits.StoredBytes = math.MaxInt64
	n := newNode(config)
	n.capacity.Name = "this machine"
	// A task that fails here would fail again.
	if err := n.open(coordinator.Config{Policy: schedule.Policy{Attempts: 1}, CallMemory: kept}); err != nil {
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
	leader, _, err := n.findLeader(ctx, false)
	if err != nil {
		return err
	}
	return n.serve(ctx, call{Leader: leader, caller: administrator}, handle)
}
