// Package job turns a job into rounds of pure tasks, and runs those tasks. Each
// job kind has a file with its defaults, validation, plan, tasks and summary.
package job

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/concord/concord/internal/core/memory"

	"github.com/concord/concord/internal/core/fault"
	nodev1 "github.com/concord/concord/proto/concord/node/v1"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

// Main is the role of the dataset that a spec names first.
const Main = "data"

// Blobs is where tasks read and write bulk. It is safe for concurrent use, and
// nobody changes bytes that have passed through it.
type Blobs interface {
	Get(ctx context.Context, blob *nodev1.Blob) ([]byte, error)
	Put(ctx context.Context, data []byte) (*nodev1.Blob, error)
}

// Round is tasks that may run in any order, at once, or twice.
type Round struct {
	Stage string // what the user sees: "prepare", "runs", …
	Tasks []*nodev1.Task
}

// kind is one sort of job.
type kind struct {
	// check refuses what is wrong whatever the cells hold.
	check func(work *nodev1.Work) error
	// roles names the datasets that it may have beside Main.
	roles []string
	// plan is replayed from the top after each round, so it is quick and reads
	// nothing but the planner.
	plan  func(p *planner) (*nodev1.Outcome, error)
	steps map[string]step
	// derive opens the output, if the kind has one, that is computed as it is read.
	derive func(ctx context.Context, t *task) (listing, error)
}

// step is the body of a task.
type step func(ctx context.Context, t *task) error

func kindOf(spec *concordv1.JobSpec) (kind, error) {
	switch spec.GetKind().(type) {
	case *concordv1.JobSpec_Cluster:
		if baseOf(spec.GetCluster()).byPairs() {
			return clusterOnPairsKind(), nil
		}
		return withRefits(clusterKind()), nil
	case *concordv1.JobSpec_Pdist:
		return pdistKind(), nil
	case *concordv1.JobSpec_Linkage:
		return linkageKind(), nil
	case *concordv1.JobSpec_Tree:
		return treeKind(), nil
	case *concordv1.JobSpec_Predict:
		return predictKind(), nil
	case *concordv1.JobSpec_Inspect:
		return inspectKind(), nil
	case *concordv1.JobSpec_Combine:
		return combineKind(), nil
	case *concordv1.JobSpec_Score:
		return scoreKind(), nil
	case *concordv1.JobSpec_Kmeans:
		return kmeansKind(), nil
	case *concordv1.JobSpec_Stability:
		return stabilityKind(), nil
	default:
		return kind{}, fault.Invalidf("the job has no kind that this server knows")
	}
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
	if work.GetDatasets()[Main] == nil {
		return fault.Invalidf("the job has no data")
	}
	return k.check(work)
}

// CheckRoles refuses further datasets that the job would pass over.
func CheckRoles(spec *concordv1.JobSpec, roles iter.Seq[string]) error {
	k, err := kindOf(spec)
	if err != nil {
		return err
	}
	for _, role := range slices.Sorted(roles) {
		if !slices.Contains(k.roles, role) {
			return fault.Invalidf("this kind of job takes no further dataset %.60q; it takes %s", role, cmp.Or(strings.Join(k.roles, ", "), "none"))
		}
	}
	return nil
}

// Advance takes the outputs of every finished round, by round and task, and
// returns either the next round or the job's outcome. It is a pure function.
func Advance(work *nodev1.Work, finished [][]*nodev1.TaskOutput) (*Round, *nodev1.Outcome, error) {
	k, err := kindOf(work.GetSpec())
	if err != nil {
		return nil, nil, err
	}
	p := &planner{work: work, finished: finished}
	outcome, err := k.plan(p)
	if errors.Is(err, errPending) {
		return p.pending, nil, nil
	}
	return nil, outcome, err
}

// Execute runs one task. A panic in it becomes an error, and a lack of memory a *memory.Shortage.
func Execute(ctx context.Context, blobs Blobs, spec *nodev1.Task) (output *nodev1.TaskOutput, err error) {
	k, err := kindOf(spec.GetWork().GetSpec())
	if err != nil {
		return nil, err
	}
	run, ok := k.steps[spec.GetStep()]
	if !ok {
		return nil, fmt.Errorf("unknown step %q", spec.GetStep())
	}
	defer func() {
		if p := recover(); p != nil {
			output, err = nil, fmt.Errorf("step %q panicked: %v", spec.GetStep(), p)
		}
	}()
	t := &task{Task: spec, blobs: blobs, output: &nodev1.TaskOutput{Blobs: map[string]*nodev1.Blobs{}}}
	if err := memory.Guard(ctx, func(ctx context.Context) error { return run(ctx, t) }); err != nil {
		return nil, err
	}
	return t.output, nil
}
