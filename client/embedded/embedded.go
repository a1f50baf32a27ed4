// Package embedded runs Concord inside the calling process, with no socket.
package embedded

import (
	"errors"

	"github.com/concord/concord/client"
)

// Start returns a client of a private coordinator and worker.
func Start() (*client.Client, error) { return nil, errors.ErrUnsupported }
