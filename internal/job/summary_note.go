package job

import (
	"google.golang.org/protobuf/proto"

	nodev1 "github.com/concord/concord/proto/concord/node/v1"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

// summaryNote is the note of a last task that makes the job's whole summary.
type summaryNote []byte

func noteOf(summary *concordv1.Summary) (summaryNote, error) {
	return proto.MarshalOptions{Deterministic: true}.Marshal(summary)
}

func (n summaryNote) outcome(blobs inputs, names ...string) (*nodev1.Outcome, error) {
	summary := &concordv1.Summary{}
	return outcome(summary, blobs, names...), proto.Unmarshal(n, summary)
}
