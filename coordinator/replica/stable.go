package replica

import (
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hashicorp/raft"
)

// retryWrite is how often a term that could not be saved is tried again.
const retryWrite = 250 * time.Millisecond

// retryingStore holds raft up until its term is on the disk. Raft panics at an error there, and
// must not go on without it. To the others, the replica is meanwhile one that has paused.
type retryingStore struct {
	raft.StableStore
	trouble *atomic.Pointer[error]
	closed  chan struct{}
	giveUp  func()
}

func newRetryingStore(stable raft.StableStore, trouble *atomic.Pointer[error]) *retryingStore {
	closed := make(chan struct{})
	return &retryingStore{stable, trouble, closed, sync.OnceFunc(func() { close(closed) })}
}

func (p *retryingStore) SetUint64(key []byte, value uint64) error {
	// Raft writes its term back as it starts, which must work on a full disk too.
	if stored, _ := p.GetUint64(key); stored == value {
		return nil
	}
	for {
		err := p.StableStore.SetUint64(key, value)
		if p.trouble.Store(&err); err == nil {
			return nil
		}
		select {
		case <-time.After(retryWrite):
		case <-p.closed:
			runtime.Goexit() // ends raft's goroutine, as its shutdown would
		}
	}
}
