package job

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/concord/concord/internal/consensus"
	"github.com/concord/concord/internal/kernel"
	"github.com/concord/concord/internal/model"
	"github.com/concord/concord/internal/packed"
	"github.com/concord/concord/internal/random"
	"github.com/concord/concord/internal/resample"
	"github.com/concord/concord/internal/wire"
	nodev1 "github.com/concord/concord/proto/concord/node/v1"
)

// The step that trains a cluster job's runs, and the blobs that it leaves.
const (
	stepRuns       = "runs"
	blobPartitions = "partitions"
	outputModel    = "model"
)

// baseRange is the numbers of clusters that runs draw from, both ends included.
type baseRange struct{ Low, High int }

// at returns run i's. Steps of the golden ratio cover the range evenly, however
// many runs there are.
func (b baseRange) at(i int) int {
	_, share := math.Modf(0.5 + float64(float64(i)*(math.Phi-1)))
	return b.Low + int(share*float64(b.High-b.Low+1))
}

type runsArguments struct {
	First, Count int
	BaseK        baseRange
	Population   int
}

type runsNote struct {
	Errors []float64 // by run: the mean squared distance to the centroid
	Kernel string
}

// runTasks splits runs into tasks that take some tens of milliseconds, or one run.
func runTasks(prepared prepareNote, blobs inputs, runs runsArguments) []taskPlan {
	const operationsPerTask, fewestTasks = 4e8, 4
	operations := float64(prepared.Points) * float64(runs.BaseK.Low+runs.BaseK.High+32) / 2 * float64(prepared.Width+8)
	each := max(1, min(int(operationsPerTask/operations), runs.Count/fewestTasks))
	points, high, width := int64(prepared.Points), int64(runs.BaseK.High), int64(prepared.Width)
	var tasks []taskPlan
	for done := 0; done < runs.Count; done += each {
		part := runs
		part.First, part.Count = runs.First+done, min(each, runs.Count-done)
		tasks = append(tasks, taskPlan{
			step: stepRuns, inputs: inputs{blobPoints: blobs[blobPoints]}, arguments: part,
			memory: points*(12*width+high/8+64) + 8*high*width + int64(each)*(12*points+8*high*width),
		})
	}
	return tasks
}

func trainRuns(ctx context.Context, t *task, a runsArguments) (runsNote, error) {
	note := runsNote{Kernel: kernel.Name()}
	points, err := t.points(ctx)
	if err != nil {
		return note, err
	}
	options := t.spec().GetCluster()
	resampling, population := clusterResampling(options), resample.NewPopulation(points.Weights, a.Population)
	trainer := model.Trainer{Points: points.Dense, Steps: cmp.Or(int(options.GetIters()), defaultIters)}
	partitions, part, remoteness := &nodev1.Partitions{}, &nodev1.Model{}, make([]float32, points.Rows)
	for run := a.First; run < a.First+a.Count; run++ {
		source := random.New(t.spec().GetSeed(), stepRuns, run)
		draw, features := resampling.draw(population, points.Cols, source)
		trained, err := trainer.Train(ctx, draw, features, a.BaseK.at(run), source)
		if err != nil {
			return note, err
		}
		partition := &nodev1.Partition{Clusters: int32(trained.Centroids.Rows), Labels: packed.Bytes(trained.Labels)}
		if resampling.unsampled != unsampledAssign {
			partition.Unsampled = packed.Bytes(draw.Others)
		}
		trained.AddRemoteness(remoteness)
		partitions.Runs, part.Runs = append(partitions.Runs, partition), append(part.Runs, wire.EncodeRun(trained.Run))
		note.Errors = append(note.Errors, weightedMean(trained.Errors, points.Weights))
	}
	partitions.Remoteness = packed.Bytes(remoteness)
	if err := t.write(ctx, blobPartitions, partitions); err != nil {
		return note, err
	}
	return note, t.writeModelPart(ctx, outputModel, part)
}

func weightedMean(values []float32, weights []float64) float64 {
	var total, whole float64
	for i, value := range values {
		total, whole = total+float64(weights[i]*float64(value)), whole+weights[i]
	}
	return total / whole
}

// trainedRuns is the input blobPartitions, joined.
type trainedRuns struct {
	// counted has gaps where a run's unsampled points do not count; complete has none.
	counted, complete *consensus.Ensemble
	remoteness        []float32 // each point's mean
}

func (t *task) trainedRuns(ctx context.Context, weights []float64) (trainedRuns, error) {
	var runs []*nodev1.Partition
	remoteness := make([]float32, len(weights))
	for _, blob := range t.input(blobPartitions) {
		var partitions nodev1.Partitions
		if err := t.read(ctx, blob, &partitions); err != nil {
			return trainedRuns{}, err
		}
		runs = append(runs, partitions.GetRuns()...)
		for i, total := range packed.Values[float32](partitions.GetRemoteness()) {
			remoteness[i] += total
		}
	}
	for i := range remoteness {
		remoteness[i] /= float32(len(runs))
	}
	complete, columns := &consensus.Ensemble{Weights: weights}, make([][]uint16, len(runs))
	for r, run := range runs {
		columns[r], complete.Clusters = packed.Values[uint16](run.GetLabels()), append(complete.Clusters, int(run.GetClusters()))
	}
	complete.Labels = consensus.Transpose(columns)
	rule := clusterResampling(t.spec().GetCluster()).unsampled
	if rule == unsampledAssign {
		return trainedRuns{complete, complete, remoteness}, nil
	}
	counted := *complete
	counted.Labels.Data, counted.Pairwise = slices.Clone(complete.Labels.Data), rule == unsampledSkip
	for r, run := range runs {
		for _, point := range packed.Values[int32](run.GetUnsampled()) {
			counted.Labels.Row(int(point))[r] = consensus.Missing
		}
	}
	return trainedRuns{&counted, complete, remoteness}, nil
}
