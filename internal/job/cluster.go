package job

import (
	"errors"

	nodev1 "github.com/concord/concord/proto/concord/node/v1"
)

func clusterKind() kind {
	return kind{check: func(*nodev1.Work) error { return errors.ErrUnsupported }}
}
