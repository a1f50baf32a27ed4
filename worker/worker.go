// Package worker pulls tasks from the leader, caches their blobs and runs them.
package worker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/status"

	"github.com/concord/concord/internal/core/parallel"
	"github.com/concord/concord/internal/job"
	"github.com/concord/concord/internal/node/blob"
	"github.com/concord/concord/internal/node/failure"
	"github.com/concord/concord/internal/node/signed"
	nodev1 "github.com/concord/concord/proto/concord/node/v1"
)

const (
	// Heartbeat is how often each end of a worker's stream sends a message.
	Heartbeat = time.Second
	// leaderSilence is how long a worker listens to nothing before it looks for another leader.
	leaderSilence = 3 * Heartbeat
)

// Config describes a worker. Only Servers is required.
type Config struct {
	Servers []grpc.ClientConnInterface // one for each coordinator
	Name    string                     // default: the host's name and the process's id
	Slots   int                        // tasks at once; default: GOMAXPROCS
	Memory  int64                      // bytes; default: the machine's or container's
	Execute Execute                    // default: job.Execute
	Logger  *slog.Logger
}

type worker struct {
	Config
	hello      *nodev1.Hello
	cache      *blob.Cache
	route      *signed.Route
	processors *Processors // on which tasks wait that were sent ahead, or by the next leader
}

// Run works for whichever coordinator leads. When ctx ends it finishes the tasks
// that it holds and returns. Under a leader of another build it waits. It fails only if the cluster refuses it.
func Run(ctx context.Context, config Config) error {
	if len(config.Servers) == 0 {
		return errors.New("a worker needs the address of a coordinator")
	}
	w := newWorker(config)
	defer w.route.Close()
	for waiting := false; ctx.Err() == nil; {
		l, err := w.connect(ctx)
		if err == nil {
			if !waiting {
				w.Logger.Info("working", "name", w.hello.GetName(), "slots", w.hello.GetSlots(), "memory", w.hello.GetMemory(), "build", w.hello.GetBuild())
			}
			err = w.attend(ctx, l)
		}
		// An older leader turns a worker of another build away, where this build would keep it connected.
		if failure.WrongBuild.Is(err) {
			if !waiting {
				w.Logger.Info("waiting for a leader of this build", "reason", status.Convert(err).Message())
			}
			waiting = true
			pause(ctx, Heartbeat/2)
			continue
		}
		waiting = false
		if refused(err) {
			return fmt.Errorf("the cluster refused this worker: %s", status.Convert(err).Message())
		}
		if ctx.Err() == nil {
			w.Logger.Warn("lost the leader", "error", status.Convert(err).Message())
		}
	}
	return nil
}

func newWorker(config Config) *worker {
	config.Logger = cmp.Or(config.Logger, slog.New(slog.DiscardHandler))
	if config.Execute == nil {
		config.Execute = job.Execute
	}
	host, _ := os.Hostname() // the name is only for people
	slots := cmp.Or(config.Slots, parallel.Cores())
	GuardHeap()
	tasks, cache := Budget(config.Memory)
	return &worker{
		Config:     config,
		hello:      &nodev1.Hello{Name: cmp.Or(config.Name, fmt.Sprintf("%s/%d", host, os.Getpid())), Build: Build(), Slots: int32(slots), Memory: tasks},
		cache:      blob.NewCache(cache),
		route:      &signed.Route{Logger: config.Logger},
		processors: &Processors{Cores: slots, Slots: slots},
	}
}

// attend serves one leader, until it goes silent or, once stop has ended, dismisses the worker.
func (w *worker) attend(stop context.Context, l *link) error {
	ctx, cancel := context.WithCancel(context.WithoutCancel(stop))
	defer cancel()
	defer l.close()
	messages := make(chan *nodev1.AttendRequest)
	pool := &Pool{Execute: w.Execute, Processors: w.processors, Blobs: remoteBlobs{l.client, w.route, l.signs}, Cache: w.cache, Remote: true, Send: func(message *nodev1.AttendRequest) {
		select {
		case messages <- message:
		case <-ctx.Done():
		}
	}}
	go w.sendMessages(ctx, l, messages, stop.Done())

	silence := time.AfterFunc(leaderSilence, l.close)
	defer silence.Stop()
	for {
		order, err := l.Recv()
		if !silence.Reset(leaderSilence) {
			return fmt.Errorf("it was silent for %v", leaderSilence)
		}
		if err != nil || order.GetDismiss() {
			return err
		}
		pool.Handle(ctx, order)
	}
}

// sendMessages is the only sender on a link. Recv reports why a Send failed.
func (w *worker) sendMessages(ctx context.Context, l *link, messages <-chan *nodev1.AttendRequest, drain <-chan struct{}) {
	heartbeat := time.NewTicker(Heartbeat)
	defer heartbeat.Stop()
	for message := (&nodev1.AttendRequest{Event: &nodev1.AttendRequest_Hello{Hello: w.hello}}); l.Send(message) == nil; {
		message = &nodev1.AttendRequest{}
		select {
		case message = <-messages:
		case <-drain:
			w.Logger.Info("draining: finishing the tasks in hand")
			message.Event, drain = &nodev1.AttendRequest_Drain{Drain: true}, nil
		case <-heartbeat.C:
		case <-ctx.Done():
			return
		}
	}
}
