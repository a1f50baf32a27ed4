package job

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/concord/concord/internal/method/choose"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

// Unless they are given, the runs double until the two halves agree.
const (
	firstRuns, fewestRuns, mostAutoRuns = 100, 20, 400
	goodAgreement                       = 0.9
	// runsBudget, in runOperations, makes large jobs start lower and stop sooner.
	runsBudget = 1e11
)

// fitting is what differs between the bases of a cluster job.
type fitting struct {
	runTasks  func(runsArguments) []taskPlan
	runCost   func(choose.Range) float64 // in runOperations
	consensus []string                   // the blobs that the consensus reads
	spreads   bool                       // the decision is shared with the workers
}

func (c *clusterPlan) fit() error {
	return c.fitWith(fitting{
		runTasks:  func(a runsArguments) []taskPlan { return runTasks(c.prepared, c.blobs, a) },
		runCost:   func(baseK choose.Range) float64 { return runOperations(c.prepared, baseK) },
		consensus: []string{blobPoints, blobRecipe, blobPartitions},
		spreads:   c.prepared.Points > spreadPoints,
	})
}

// fitWith trains runs and combines them, and does both again until there are enough.
func (c *clusterPlan) fitWith(f fitting) error {
	method, err := clusterMethodOf(c.options)
	if err != nil {
		return err
	}
	baseK, err := baseRangeOf(c.options, method, c.prepared)
	if err != nil {
		return err
	}
	affordable := int(min(runsBudget/f.runCost(baseK), mostAutoRuns))
	runs := cmp.Or(int(c.options.GetRuns()), max(fewestRuns, min(firstRuns, affordable/10*10)))
	arguments := consensusArguments{choose.Options{Method: method.Name, Nulls: clusterNulls(c.options), Agreement: true, Levels: true}, int(c.options.GetK())}
	var notes []runsNote
	for done := 0; ; done, runs = runs, 2*runs {
		var memory int64
		if arguments.Leaves, memory, err = treeLeaves(c.options, method, c.prepared, runs); err != nil {
			return err
		}
		tasks := f.runTasks(runsArguments{First: done, Count: runs - done, BaseK: baseK, Population: c.prepared.population()})
		trained, err := runRound[runsNote](c.planner, "runs", tasks...)
		if err != nil {
			return err
		}
		c.blobs.add(trained.blobs)
		notes = append(notes, trained.notes...)
		var made inputs
		whole := taskPlan{step: stepConsensus, inputs: c.blobs.only(f.consensus...), memory: memory + totalSize(c.blobs[blobSpace]), arguments: arguments}
		whole.extra = c.valleyMemory(baseK.High) + partitionMemory(c.prepared)
		if f.spreads && choose.IsOwn(method.Name) {
			c.fitted, made, err = c.spreadConsensus(whole, arguments)
		} else {
			c.fitted, made, err = runSerial[consensusNote](c.planner, "consensus", whole)
		}
		if err != nil {
			return err
		}
		// More runs would change neither the lack of structure nor the communities.
		found := c.fitted.Found
		settled := found.GetAgreement() >= goodAgreement || found.GetStructure() == choose.None || found.GetMethod() == choose.Communities
		if settled || c.options.GetRuns() > 0 || 2*runs > affordable {
			c.blobs.add(made)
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
	c.summary.MeanSqError = finite(errorSum / float64(c.summary.GetRuns()))
	c.summary.BaseK = &concordv1.Range{Low: int32(baseK.Low), High: int32(baseK.High)}
}

// clusterNulls returns the references that the test may draw. One cluster needs no test.
func clusterNulls(o *concordv1.ClusterOptions) int {
	switch {
	case o.GetK() == 1:
		return 0
	case o.Nulls == nil:
		return choose.UsualNulls
	default:
		return int(o.GetNulls())
	}
}
