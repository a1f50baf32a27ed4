package cluster

import (
	"cmp"
	"context"

	"github.com/concord/concord/internal/core/packed"
	"github.com/concord/concord/internal/core/random"
	"github.com/concord/concord/internal/data/prepare"
	"github.com/concord/concord/internal/job/ensemble"
	"github.com/concord/concord/internal/job/input"
	"github.com/concord/concord/internal/job/plan"
	"github.com/concord/concord/internal/method/choose"
	"github.com/concord/concord/internal/method/model"
	"github.com/concord/concord/internal/method/resample"
	"github.com/concord/concord/internal/node/wire"
	"github.com/concord/concord/internal/num/kernel"
	nodev1 "github.com/concord/concord/proto/concord/node/v1"
)

// BlobPartitions holds the labels of some runs.
const BlobPartitions = "partitions"

// runSeeds names the random numbers of the runs.
const runSeeds = "runs"

// RunsArguments names consecutive runs, the range of their numbers of clusters, and how many rows they draw from.
type RunsArguments struct {
	First, Count int
	BaseK        choose.Range
	Population   int
}

type runsNote struct {
	Errors []float64 // by run: the mean squared distance to the centroid
	Kernel string
}

// runOperations measures the work of a run, in units of about a tenth of a nanosecond.
func runOperations(prepared input.Prepared, baseK choose.Range) float64 {
	const samples = 21
	clusters := 0
	for run := range samples {
		clusters += baseK.At(run)
	}
	return float64(prepared.Points) * float64(clusters/samples+16) * float64(prepared.Width+8)
}

// RunTasks splits runs into tasks that take about a tenth of a second, or one run.
func RunTasks(prepared input.Prepared, blobs plan.Inputs, runs RunsArguments) []plan.Call[runsNote] {
	const operationsPerTask, minTasks = 1e9, 4
	each := max(1, min(int(operationsPerTask/runOperations(prepared, runs.BaseK)), runs.Count/minTasks))
	points, high, width := int64(prepared.Points), int64(runs.BaseK.High), int64(prepared.Width)
	padding := 3 * 4 * kernel.Lanes * width // the drawn points, the others and the centroids each fill up a last tile
	var tasks []plan.Call[runsNote]
	for done := 0; done < runs.Count; done += each {
		part := runs
		part.First, part.Count = runs.First+done, min(each, runs.Count-done)
		tasks = append(tasks, stepRuns.Call(part, plan.Needs{
			Inputs: blobs.Only(input.BlobPoints, blobBackground),
			Memory: points*(12*width+high/8+64) + padding + 8*high*width + int64(each)*(16*points+8*high*width) + 3*plan.TotalSize(blobs[blobBackground]),
		}))
	}
	return tasks
}

var stepRuns = plan.NewStep("runs", trainRuns)

func trainRuns(ctx context.Context, t *plan.Task, a RunsArguments) (runsNote, error) {
	points, err := input.ReadPoints(ctx, t, input.BlobPoints)
	if err != nil {
		return runsNote{}, err
	}
	_, note, err := train(ctx, t, points, a)
	return note, err
}

// train makes some runs, and writes their labels and their part of the model.
func train(ctx context.Context, t *plan.Task, points *prepare.Points, a RunsArguments) (_ []*nodev1.Partition, note runsNote, err error) {
	note.Kernel = kernel.Name()
	var background *prepare.Points
	if len(t.Input(blobBackground)) > 0 {
		if background, err = input.ReadPoints(ctx, t, blobBackground); err != nil {
			return nil, note, err
		}
	}
	options := t.Spec().GetCluster()
	resampling, population := resamplingOf(options), resample.NewPopulation(points.Weights, a.Population)
	trainer := model.Trainer{Points: points.Dense, Residuals: points.Residuals, Steps: cmp.Or(int(options.GetIters()), defaultIters)}
	partitions, part := &nodev1.Partitions{}, &nodev1.Model{}
	for run := a.First; run < a.First+a.Count; run++ {
		source := random.New(t.Spec().GetSeed(), runSeeds, run)
		draw, features := resampling.Draw(population, points.Cols, source)
		trained, err := trainer.Train(ctx, draw, features, a.BaseK.At(run), source)
		if err != nil {
			return nil, note, err
		}
		partition := &nodev1.Partition{
			Clusters: int32(trained.Centroids.Rows), Labels: packed.Bytes(trained.Labels),
			Distances: packed.Bytes(trained.Distances), Remoteness: packed.Bytes(trained.Remoteness),
		}
		if background != nil {
			partition.Background = packed.Bytes(trained.Run.Distances(background.Dense, background.Residuals))
		}
		if resampling.Unsampled != ensemble.UnsampledAssign {
			partition.Unsampled = packed.Bytes(draw.Others)
		}
		partitions.Runs, part.Runs = append(partitions.Runs, partition), append(part.Runs, wire.EncodeRun(trained.Run))
		note.Errors = append(note.Errors, weightedMean(trained.Errors, points.Weights))
	}
	if err := t.Write(ctx, BlobPartitions, partitions); err != nil {
		return nil, note, err
	}
	return partitions.GetRuns(), note, ensemble.WriteModelPart(ctx, t, plan.OutputModel, part)
}

func weightedMean(values []float32, weights []float64) float64 {
	var total, whole float64
	for i, value := range values {
		total, whole = total+float64(weights[i]*float64(value)), whole+weights[i]
	}
	return total / whole
}
