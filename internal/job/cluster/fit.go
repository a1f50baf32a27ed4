package cluster

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/concord/concord/internal/job/ensemble"
	"github.com/concord/concord/internal/job/input"
	"github.com/concord/concord/internal/job/plan"
	"github.com/concord/concord/internal/method/choose"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

// Unless they are given, the runs double until the two halves agree.
const (
	minRuns, fewRuns, usualRuns, maxAutoRuns = 20, 50, 100, 400
	goodAgreement                            = 0.9
	// In runOperations, the first round may cost firstBudget unless that leaves it under fewRuns, and all rounds runsBudget.
	firstBudget, runsBudget = 2e10, 1e11
)

// plannedRuns returns the runs of the first round, and the most that may be made, for the cost of one.
func plannedRuns(cost float64) (first, most int) {
	most = int(min(runsBudget/cost, maxAutoRuns))
	first = int(min(max(firstBudget/cost, fewRuns), usualRuns))
	return max(minRuns, min(first, most)/10*10), most
}

// fitting is what differs between a job that makes a model and one that does not.
type fitting struct {
	runTasks  func(RunsArguments) []plan.Call[runsNote]
	runCost   func(choose.Range) float64 // in runOperations
	consensus plan.Step[consensusArguments, consensusNote]
	inputs    []string // the blobs that the consensus reads
	sifts     bool     // background is looked for after the first runs
	spreads   bool     // the decision is shared with the workers
}

func (c *clusterPlan) fit() error {
	return c.fitWith(fitting{
		runTasks:  func(a RunsArguments) []plan.Call[runsNote] { return RunTasks(c.prepared, c.blobs, a) },
		runCost:   func(baseK choose.Range) float64 { return runOperations(c.prepared, baseK) },
		consensus: stepConsensus,
		inputs:    []string{input.BlobPoints, plan.BlobRecipe, BlobPartitions, blobPrevious, blobBackground},
		sifts:     c.options.GetK() != 1 && !c.refitted,
		spreads:   c.prepared.Points > spreadPoints,
	})
}

// fitWith trains runs and combines them, and does both again until there are enough.
func (c *clusterPlan) fitWith(f fitting) error {
	method, err := MethodOf(c.options)
	if err != nil {
		return err
	}
	baseK, err := BaseRangeOf(c.options, method, c.prepared)
	if err != nil {
		return err
	}
	first, affordable := plannedRuns(f.runCost(baseK))
	runs := cmp.Or(int(c.options.GetRuns()), first)
	arguments := consensusArguments{Options: choose.Options{Method: method.Name, Nulls: nullsOf(c.options), Agreement: true, Levels: true, KeepValleys: c.refitted}, K: int(c.options.GetK())}
	if arguments.K == 0 && c.options.GetBaseK() == nil && choose.IsOwn(method.Name) {
		arguments.Population = c.prepared.Population()
	}
	var notes []runsNote
	for done := 0; ; done, runs = runs, 2*runs {
		var memory int64
		if arguments.Leaves, memory, err = TreeLeaves(c.options, method, c.prepared, runs); err != nil {
			return err
		}
		tasks := f.runTasks(RunsArguments{First: done, Count: runs - done, BaseK: baseK, Population: c.prepared.Population()})
		trained, err := plan.Run(c.Planner, "runs", tasks...)
		if err != nil {
			return err
		}
		if f.sifts {
			f.sifts = false
			if found, err := c.setBackgroundAside(trained.Blobs); err != nil {
				return err
			} else if found {
				return c.fitWith(f)
			}
		}
		c.blobs.Add(trained.Blobs)
		notes = append(notes, trained.Notes...)
		var made plan.Inputs
		whole := plan.Needs{Inputs: c.blobs.Only(f.inputs...), Memory: memory + plan.TotalSize(c.blobs[ensemble.BlobSpace])}
		whole.Extra = c.valleyMemory(baseK.High) + PartitionMemory(c.prepared)
		if f.spreads && choose.IsOwn(method.Name) {
			c.fitted, made, err = c.spreadConsensus(whole, arguments)
		} else {
			c.fitted, made, err = plan.RunSerial(c.Planner, "consensus", f.consensus.Call(arguments, whole))
		}
		if err != nil {
			return err
		}
		// More runs would change neither the lack of structure nor the communities.
		found := c.fitted.Found
		settled := found.GetAgreement() >= goodAgreement || found.GetStructure() == choose.None || found.GetMethod() == choose.Communities
		if settled || c.options.GetRuns() > 0 || 2*runs > affordable {
			c.blobs.Add(made)
			c.unfitted = proto.CloneOf(c.summary)
			c.describeRuns(notes, baseK)
			c.describeFit()
			return nil
		}
	}
}

func (c *clusterPlan) describeRuns(notes []runsNote, baseK choose.Range) {
	kernels, errorSum := map[string]bool{}, 0.0
	for _, note := range notes {
		for _, meanError := range note.Errors {
			kernels[note.Kernel], errorSum = true, errorSum+meanError
			c.summary.Runs++
		}
	}
	c.summary.Kernel = strings.Join(slices.Sorted(maps.Keys(kernels)), ",")
	c.summary.MeanSqError = plan.Finite(errorSum / float64(c.summary.GetRuns()))
	c.summary.BaseK = &concordv1.Range{Low: int32(baseK.Low), High: int32(baseK.High)}
}

// nullsOf returns the references that the test may draw. One cluster needs no test.
func nullsOf(o *concordv1.ClusterOptions) int {
	switch {
	case o.GetK() == 1:
		return 0
	case o.Nulls == nil:
		return choose.UsualNulls
	default:
		return int(o.GetNulls())
	}
}
