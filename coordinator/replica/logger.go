package replica

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"strings"
	"sync"
	"time"

	"github.com/hashicorp/go-hclog"
)

// repeatAfter spaces out the complaints that raft makes several times a second about a dead peer.
const repeatAfter = 30 * time.Second

// newLogger passes raft's warnings and errors to slog as warnings, and the rest as debugging.
func newLogger(to *slog.Logger) hclog.Logger {
	logger := hclog.NewInterceptLogger(&hclog.LoggerOptions{Output: io.Discard, Level: hclog.Off})
	logger.RegisterSink(&sink{to: to, said: map[string]time.Time{}})
	return logger
}

type sink struct {
	to    *slog.Logger
	mutex sync.Mutex
	said  map[string]time.Time
}

func (s *sink) Accept(_ string, from hclog.Level, message string, args ...any) {
	level := slog.LevelDebug
	// An election is no trouble in itself: every cluster starts with one.
	if from >= hclog.Warn && !strings.HasSuffix(message, "starting election") && s.fresh(message) {
		level = slog.LevelWarn
	}
	if !s.to.Enabled(context.Background(), level) {
		return
	}
	texts := make([]any, len(args))
	for i, arg := range args {
		texts[i] = fmt.Sprint(arg)
	}
	s.to.Log(context.Background(), level, "raft: "+message, texts...)
}

func (s *sink) fresh(message string) bool {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if time.Since(s.said[message]) < repeatAfter {
		return false
	}
	s.said[message] = time.Now()
	return true
}
