// Package server assembles a node, embedded or listening, and offers its gRPC
// services. Each call is authenticated, forwarded to the leader if need be, and
// served by the leader.
package server

import (
	"cmp"
	"context"
	"log/slog"
	"math"
	"sync"

	"google.golang.org/grpc"

	"github.com/concord/concord/coordinator"
	"github.com/concord/concord/coordinator/schedule"
	"github.com/concord/concord/internal/core/parallel"
	"github.com/concord/concord/internal/job"
	"github.com/concord/concord/internal/node/blob"
	nodev1 "github.com/concord/concord/proto/concord/node/v1"
	concordv1 "github.com/concord/concord/proto/concord/v1"
	"github.com/concord/concord/worker"
)

// minSerialSlots lets short jobs pass long serial tasks even on a small machine.
const minSerialSlots = 4

// Engine is what jobs mean. Its zero value is package job; tests and benchmarks
// of the cluster itself put in jobs that cost nothing.
type Engine struct {
	Check   func(*nodev1.Work) error
	Plan    coordinator.Plan
	Execute worker.Execute
}

// node is a coordinator with its own worker.
type node struct {
	config      Config
	build       string // empty in an embedded node, which meets no other
	coordinator *coordinator.Coordinator
	capacity    schedule.Capacity // of its own worker
	cache       *blob.Cache
	processors  *worker.Processors
	peers       *peers // nil in an embedded node
	streams     counter
	runs        counter
	uploads     allowances
	downloads   allowances
	hubs        hubs
	joining     sync.Mutex // is held to add a member, and to raise the format

	signer        signer
	signedUploads sync.Map // of *openUpload, by uploadKey
	openUploads   counter
	grants        sync.Map // the *grants of each worker's stream, as keys
}

// newNode fills in the defaults. The node has no coordinator until open.
func newNode(config Config) *node {
	config.Logger = cmp.Or(config.Logger, slog.New(slog.DiscardHandler))
	config.Limits = config.Limits.orDefaults()
	if config.Engine.Plan == nil {
		config.Engine = Engine{job.Check, job.Advance, job.Execute}
	}
	worker.GuardHeap()
	memory, cache := worker.Budget(config.Memory)
	threads := parallel.Cores()
	n := &node{config: config, cache: blob.NewCache(cache), processors: &worker.Processors{Cores: threads, Slots: math.MaxInt}}
	n.uploads.each, n.downloads.each = max(memory/8, 2*maxMessageBytes), memory/4
	n.capacity = schedule.Capacity{Slots: threads, SerialSlots: max(threads, minSerialSlots), Memory: memory}
	n.signer.store = signingStore(config)
	if config.NoWorker {
		n.capacity.Slots = 0
	}
	return n
}

func (n *node) open(config coordinator.Config) (err error) {
	config.Store, config.Plan, config.Build, config.Lead = n.config.Store, n.config.Engine.Plan, n.build, n.lead
	config.Memory = n.capacity.Memory
	config.Logger, config.Replica.Logger = n.config.Logger, n.config.Logger
	n.coordinator, err = coordinator.Open(config)
	return err
}

// lead starts what a leader does beside serving calls.
func (n *node) lead(leader *coordinator.Leader) {
	n.joinOwnWorker(leader)
	if n.peers != nil {
		go n.raiseFormat(leader)
		go n.tryStore(leader)
	}
}

// joinOwnWorker gives a leader the worker in this process, which is handed tasks
// and blobs as they lie in memory.
func (n *node) joinOwnWorker(leader *coordinator.Leader) {
	var own *schedule.Worker
	pool := &worker.Pool{Execute: n.config.Engine.Execute, Blobs: leader.Blobs(), Cache: n.cache, Processors: n.processors, Send: func(message *nodev1.AttendRequest) {
		if leader.Context().Err() == nil {
			leader.Peek(func(v coordinator.View) { v.Scheduler().Receive(own, message) })
		}
	}}
	leader.Peek(func(v coordinator.View) {
		own = v.Scheduler().Join(n.capacity, func(order *nodev1.AttendResponse) { pool.Handle(leader.Context(), order) })
	})
}

// register offers the public services.
func (n *node) register(registrar grpc.ServiceRegistrar) {
	concordv1.RegisterDatasetServiceServer(registrar, datasetService{node: n})
	concordv1.RegisterJobServiceServer(registrar, jobService{node: n})
	concordv1.RegisterModelServiceServer(registrar, modelService{node: n})
	concordv1.RegisterStreamServiceServer(registrar, streamService{node: n})
}

// call is what a handler knows of the call that it serves.
type call struct {
	*coordinator.Leader
	caller   caller
	relayed  bool   // by another coordinator
	uploaded func() // see awaitUpload; may be nil
}

type callKey struct{}

// callOf returns the call that the gate has put into a handler's context.
func callOf(ctx context.Context) call {
	c, _ := ctx.Value(callKey{}).(call)
	return c
}
