package replica

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"sync/atomic"
	"time"

	"github.com/concord/concord/internal/node/private"

	"github.com/hashicorp/go-hclog"
	"github.com/hashicorp/raft"
	raftboltdb "github.com/hashicorp/raft-boltdb/v2"
	"go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"

	"github.com/concord/concord/coordinator/state"
)

// The keys that lie beside raft's own.
const (
	idKey     = "concord-id"
	formatKey = "concord-format"
)

// storage is a data directory, or the same in memory.
type storage struct {
	id        string
	log       raft.LogStore
	disk      watchedLog
	stable    raft.StableStore
	snapshots raft.SnapshotStore
	close     func() error
}

func openStorage(directory string, logger hclog.Logger) (*storage, error) {
	s := &storage{id: strings.ToLower(rand.Text()[:16])}
	if directory == "" {
		memory := raft.NewInmemStore()
		s.log, s.stable, s.snapshots, s.close = memory, memory, raft.NewInmemSnapshotStore(), func() error { return nil }
		return s, nil
	}
	if err := private.MkdirAll(directory); err != nil {
		return nil, err
	}
	db, err := raftboltdb.New(raftboltdb.Options{
		Path:        filepath.Join(directory, "raft.db"),
		BoltOptions: &bbolt.Options{Timeout: time.Second, NoFreelistSync: true, FreelistType: bbolt.FreelistMapType},
	})
	if errors.Is(err, bolterrors.ErrTimeout) {
		return nil, fmt.Errorf("another coordinator is using %s", directory)
	}
	if err != nil {
		return nil, fmt.Errorf("open the log in %s: %w", directory, err)
	}
	s.disk.LogStore, s.stable, s.close = db, db, db.Close
	if err = s.identify(directory); err == nil {
		s.log, err = raft.NewLogCache(256, &s.disk)
	}
	if err == nil {
		s.snapshots, err = raft.NewFileSnapshotStoreWithLogger(directory, 2, logger)
	}
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return s, nil
}

// identify reads the directory's id, or gives it one.
func (s *storage) identify(directory string) error {
	format, err := s.stable.GetUint64([]byte(formatKey))
	if errors.Is(err, raftboltdb.ErrKeyNotFound) {
		if err := s.stable.Set([]byte(idKey), []byte(s.id)); err != nil {
			return err
		}
		return s.stable.SetUint64([]byte(formatKey), state.FirstFormat) // the log says when it has risen
	}
	if err != nil {
		return err
	}
	if err := state.CheckFormat("the data directory "+directory, int32(format)); err != nil {
		return err
	}
	id, err := s.stable.Get([]byte(idKey))
	s.id = string(id)
	return err
}

// watchedLog remembers why the last write failed, which raft only logs.
type watchedLog struct {
	raft.LogStore
	trouble atomic.Pointer[error]
}

func (w *watchedLog) StoreLogs(entries []*raft.Log) error {
	err := w.LogStore.StoreLogs(entries)
	w.trouble.Store(&err)
	return err
}

// DiskTrouble returns the error of the last write to the log, if that failed.
func (r *Replica) DiskTrouble() error {
	if err := r.storage.disk.trouble.Load(); err != nil {
		return *err
	}
	return nil
}

// adapter makes a raft.FSM of a Machine.
type adapter struct{ machine Machine }

func (a adapter) Apply(entry *raft.Log) any { return a.machine.Apply(entry.Data) }

func (a adapter) Snapshot() (raft.FSMSnapshot, error) {
	data, err := a.machine.Snapshot()
	return snapshot(data), err
}

func (a adapter) Restore(from io.ReadCloser) error {
	data, err := io.ReadAll(from) // raft closes it
	if err != nil {
		return err
	}
	return a.machine.Restore(data)
}

type snapshot []byte

func (s snapshot) Persist(sink raft.SnapshotSink) error {
	if _, err := sink.Write(s); err != nil {
		return errors.Join(err, sink.Cancel())
	}
	return sink.Close()
}

func (snapshot) Release() {}
