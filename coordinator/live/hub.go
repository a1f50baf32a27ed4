// Package live serves streams on the leader: it checks, stores and labels their
// batches, and has them refitted. All that must outlast a leader is in the state.
package live

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/concord/concord/coordinator"
	"github.com/concord/concord/coordinator/state"
	"github.com/concord/concord/internal/method/online"
	"github.com/concord/concord/internal/node/wire"
	nodev1 "github.com/concord/concord/proto/concord/node/v1"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

// heartbeat is the longest silence of a streaming call, and how often whoever waits checks that the stream still exists.
const heartbeat = 800 * time.Millisecond

// Config describes a hub.
type Config struct {
	Build   string // the fingerprint of this program
	MaxSize int64  // of one stream's batches, in bytes
	Memory  int64  // bytes, of the leader's own worker
	Logger  *slog.Logger
}

// Hub holds the streams that are in use during one epoch.
type Hub struct {
	Leader *coordinator.Leader
	config Config

	mutex   sync.Mutex
	streams map[string]*Stream // by id
}

// NewHub returns the hub of a leader.
func NewHub(leader *coordinator.Leader, config Config) *Hub {
	return &Hub{Leader: leader, config: config, streams: map[string]*Stream{}}
}

// Stream is what the leader knows of a stream beside its record.
type Stream struct {
	*Hub
	id, owner string
	logger    *slog.Logger // names the stream and its owner
	options   *concordv1.StreamOptions
	retention online.Retention
	users     int           // guarded by the hub's mutex
	wake      chan struct{} // says that a refit may have become due
	models    models
	sealer    sealer

	mutex     sync.Mutex       // guards the rest
	senders   map[string]*call // by producer: the latest call that has sent numbered rows
	refitted  chan struct{}    // closed, and replaced, when a refit ends
	attempted int64            // the stream's items at the last refit, even one that failed
	inFlight  int64            // items that have been labelled and are on their way to the log
	watched   int64            // the version whose labels the monitor counts
	monitor   *online.Monitor
	surprised bool
	urgent    int64 // a sender has closed, and waits for the labels up to this offset
	// When the latest item came, and the first that no refit has seen.
	arrived, firstArrived time.Time
	ended                 time.Time // the last refit
	took                  time.Duration
}

// Open returns a stream, which is kept up to date at least until ctx ends.
func (h *Hub) Open(ctx context.Context, stream *concordv1.Stream) *Stream {
	id, options := stream.GetId(), stream.GetOptions()
	h.mutex.Lock()
	defer h.mutex.Unlock()
	s := h.streams[id]
	if s == nil {
		s = &Stream{
			Hub: h, id: id, owner: stream.GetOwner(), options: options, retention: wire.DecodeRetention(options),
			logger: h.config.Logger.With("stream", id, "name", stream.GetName(), "owner", stream.GetOwner()),
			wake:   make(chan struct{}, 1), refitted: make(chan struct{}), senders: map[string]*call{},
		}
		h.streams[id] = s
		go s.keepRefitting()
	}
	s.users++
	context.AfterFunc(ctx, func() {
		h.mutex.Lock()
		defer h.mutex.Unlock()
		s.users--
	})
	return s
}

// retire forgets a stream that nobody uses.
func (h *Hub) retire(s *Stream) bool {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	if s.users == 0 {
		delete(h.streams, s.id)
	}
	return s.users == 0
}

// peek shows look the stream's record. Its batches, versions, sample and list of
// removed items may be kept, but not the list of batches.
func (s *Stream) peek(look func(coordinator.View, *nodev1.StreamRecord)) (err error) {
	s.Leader.Peek(func(v coordinator.View) {
		var record *nodev1.Record
		if record, err = v.Find(state.Anybody, state.Stream, s.id); err == nil {
			look(v, record.GetStream())
		}
	})
	return err
}

func (s *Stream) command(change *nodev1.StreamChange) *nodev1.Command {
	return &nodev1.Command{Record: s.id, Change: &nodev1.Command_Stream{Stream: change}}
}

func (s *Stream) commit(ctx context.Context, change *nodev1.StreamChange) error {
	_, err := s.Leader.Commit(ctx, s.command(change))
	return err
}

func (s *Stream) read() wire.ReadBlob { return s.Leader.Blobs().Read }

// nextRefit returns a channel that is closed when the next refit ends, and the items that the last one saw.
func (s *Stream) nextRefit() (<-chan struct{}, int64) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.refitted, s.attempted
}

func (s *Stream) wakeRefitter() {
	select {
	case s.wake <- struct{}{}:
	default:
	}
}
