// Package job is the door to every kind of job. It checks a job, plans its rounds of pure tasks
// and runs those tasks. Package plan has the machinery, and each family of jobs has a package beside it.
package job

import (
	"cmp"
	"context"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/job/cluster"
	"github.com/concord/concord/internal/job/combine"
	"github.com/concord/concord/internal/job/plan"
	"github.com/concord/concord/internal/job/stability"
	"github.com/concord/concord/internal/job/stream"
	"github.com/concord/concord/internal/job/tables"
	"github.com/concord/concord/internal/job/toolbox"
	nodev1 "github.com/concord/concord/proto/concord/node/v1"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

// kinds has each kind of job, under the name of its field in JobSpec.
var kinds = map[string]plan.Kind{
	"cluster":   tables.Around(cluster.Kind),
	"predict":   cluster.Predict,
	"stability": tables.Around(stability.Kind),
	"combine":   combine.Kind,
	"inspect":   toolbox.Inspect,
	"kmeans":    toolbox.Kmeans,
	"linkage":   toolbox.Linkage,
	"pdist":     toolbox.Pdist,
	"score":     toolbox.Score,
	"tree":      toolbox.Tree,
}

func kindOf(spec *concordv1.JobSpec) (plan.Kind, error) {
	message := spec.ProtoReflect()
	field := message.WhichOneof(message.Descriptor().Oneofs().ByName("kind"))
	if field == nil {
		return plan.Kind{}, fault.Invalidf("the job has no kind that this server knows")
	}
	return kinds[string(field.Name())], nil
}

// Check refuses a job whose options are wrong, or do not suit the shape of its data.
func Check(work *nodev1.Work) error {
	k, err := kindOf(work.GetSpec())
	if err != nil {
		return err
	}
	if err := CheckRoles(work.GetSpec(), maps.Keys(work.GetSpec().GetOtherDatasets())); err != nil {
		return err
	}
	if work.GetDatasets()[plan.Main] == nil {
		return fault.Invalidf("the job has no data")
	}
	if spec := work.GetSpec(); spec.GetPreparation().GetBatch() != "" && !k.Ensemble && spec.GetInspect() == nil && spec.GetPredict() == nil {
		return fault.Invalidf("--batch is for cluster and stability; --drop leaves the column out")
	}
	return k.Check(work)
}

// CheckRoles refuses further datasets that the job would pass over.
func CheckRoles(spec *concordv1.JobSpec, roles iter.Seq[string]) error {
	k, err := kindOf(spec)
	if err != nil {
		return err
	}
	taken := k.Roles
	if k.Ensemble {
		taken = append(slices.Clip(taken), tables.RolePrefix+"NAME")
	}
	for _, role := range slices.Sorted(roles) {
		if name, more := strings.CutPrefix(role, tables.RolePrefix); k.Ensemble && more && name != "" {
			continue
		}
		if !slices.Contains(k.Roles, role) {
			return fault.Invalidf("this kind of job takes no further dataset %.60q; it takes %s", role, cmp.Or(strings.Join(taken, ", "), "none"))
		}
	}
	return nil
}

// Advance takes the outputs of every finished round, by round and task, and
// returns either the next round or the job's outcome. It is a pure function.
func Advance(work *nodev1.Work, finished [][]*nodev1.TaskOutput) (*plan.Round, *nodev1.Outcome, error) {
	k, err := kindOf(work.GetSpec())
	if err != nil {
		return nil, nil, err
	}
	if work.GetRefit() != nil {
		k = stream.Kind
	}
	return k.Advance(work, finished)
}

// Execute runs one task. A panic in it becomes an error, and a lack of memory a *memory.Shortage.
func Execute(ctx context.Context, blobs plan.Blobs, spec *nodev1.Task) (*nodev1.TaskOutput, error) {
	return plan.Execute(ctx, blobs, spec)
}

// Derive computes an output that is not stored, and emits its chunks from first on.
func Derive(ctx context.Context, blobs plan.Blobs, d *nodev1.Derivation, first int, emit func(*concordv1.ResultChunk) error) error {
	k, err := kindOf(d.GetWork().GetSpec())
	if err != nil {
		return err
	}
	return k.Emit(ctx, blobs, d.GetWork(), first, emit)
}
