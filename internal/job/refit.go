package job

import (
	"cmp"
	"slices"

	"github.com/concord/concord/internal/data/dataset"

	"google.golang.org/protobuf/proto"

	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/method/choose"
	"github.com/concord/concord/internal/method/online"
	"github.com/concord/concord/internal/node/wire"
	nodev1 "github.com/concord/concord/proto/concord/node/v1"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

// The outputs of a refit, each one blob.
const (
	// RefitSample holds a SampledItems. There is none if no item is left.
	RefitSample = "sample"
	// RefitModel is the new version's model. There is none if the sample allows none.
	RefitModel = "next-model"
	// RefitResult holds a FinishRefit that names no blob.
	RefitResult = "result"
)

const (
	stepFold     = "fold"
	stepSucceed  = "succeed"
	blobStream   = "stream"
	blobPrevious = "previous"
	blobTrail    = "trail"

	streamRuns = 64
	// The tree starts from tight groups, for on single items it would take most of a refit.
	streamLeaves, leavesPerCluster = 2000, 20

	mostWindow            = 100_000_000
	mostStreamK           = 1000
	mostStreamRuns        = 1000
	mostStreamSample      = 200_000
	mostStreamClusterings = 10_000
)

// withRefits adds to the cluster job the plan and the steps that refit a stream.
func withRefits(k kind) kind {
	planBatch := k.plan
	k.steps[stepFold], k.steps[stepSucceed] = stepOf(foldStream), stepOf(succeedModel)
	k.plan = func(p *planner) (*nodev1.Outcome, error) {
		if p.work.GetRefit() != nil {
			return planRefit(p)
		}
		return planBatch(p)
	}
	return k
}

// CheckStream refuses a stream's options if they are wrong whatever the data is.
func CheckStream(o *concordv1.StreamOptions) error {
	_, err := clusterMethodOf(&concordv1.ClusterOptions{Method: o.GetMethod()})
	mostSample, preparation := mostStreamSample, wire.DecodePreparation(o.GetPreparation())
	if o.GetClusterings() {
		mostSample = mostStreamClusterings
		_, err = combineMethod(&concordv1.CombineOptions{Method: o.GetMethod()})
	}
	if err := cmp.Or(
		err, preparation.Check(), checkChoice("metric", cmp.Or(o.GetMetric(), "euclidean"), "euclidean", "cosine", "correlation"),
		checkCount("k", o.GetK(), mostStreamK), checkCount("runs", o.GetRuns(), mostStreamRuns),
		checkCount("window", o.GetWindow(), mostWindow), checkCount("sample", o.GetSample(), mostSample),
	); err != nil {
		return err
	}
	prepares, retention := proto.Size(o.GetPreparation()) > 0 || o.GetMetric() != "", wire.DecodeRetention(o)
	switch held := min(retention.Sample, cmp.Or(retention.Window, retention.Sample)); {
	case o.GetClusterings() && (prepares || o.GetRuns() > 0 || o.GetModel() != ""):
		return fault.Invalidf("a stream of clusterings takes only the options k, window, sample, method and seed")
	case o.GetModel() != "" && prepares:
		return fault.Invalidf("a stream that starts from a model takes no metric, and no options that choose or prepare columns: the model has its own")
	case !o.GetClusterings() && int(o.GetK()) > held:
		return fault.Invalidf("k = %d exceeds the %d items that the window and the sample leave to train on", o.GetK(), held)
	case preparation.Input != "" && preparation.Input != "observations":
		return fault.Invalidf("a stream takes observations, not %s", preparation.Input)
	}
	return nil
}

// Refit returns the job that takes a stream's new items into its sample and makes
// its next version. The stream may go on changing.
func Refit(stream *nodev1.StreamRecord, schema *dataset.Schema) *nodev1.Work {
	o, sampled := stream.GetOptions(), stream.GetSample().GetItems()
	needed := &nodev1.StreamRecord{
		Options: o, Schema: stream.GetSchema(), Items: stream.GetItems(), Sample: stream.GetSample(),
		Removed: slices.Clone(stream.GetRemoved()), Removals: stream.GetRemovals(),
	}
	for _, batch := range stream.GetBatches() {
		if batch.GetOffset()+int64(batch.GetCount()) > sampled {
			needed.Batches = append(needed.Batches, batch)
		}
	}
	if current := wire.CurrentVersion(stream); current != nil {
		needed.Versions = []*nodev1.StoredVersion{current}
	}
	cluster := &concordv1.ClusterOptions{K: o.GetK(), Runs: cmp.Or(o.GetRuns(), streamRuns), Method: o.GetMethod(), Metric: o.GetMetric()}
	spec := &concordv1.JobSpec{Preparation: o.GetPreparation(), Seed: o.GetSeed(), Kind: &concordv1.JobSpec_Cluster{Cluster: cluster}}
	numbers, texts := schema.Widths()
	shape := &nodev1.StoredDataset{NumberColumns: int32(numbers), TextColumns: int32(texts)} // for estimates alone
	return &nodev1.Work{Spec: spec, Refit: needed, Datasets: map[string]*nodev1.StoredDataset{Main: shape}}
}

type foldNote struct {
	Done      bool // the fold has left the result itself
	Prepared  prepareNote
	Renewal   online.Renewal
	Moved     []bool
	NewRecipe bool
}

// planRefit is fold → new runs → consensus.
func planRefit(p *planner) (*nodev1.Outcome, error) {
	stream, options := p.work.GetRefit(), proto.CloneOf(p.work.GetSpec().GetCluster())
	encoded, err := proto.MarshalOptions{Deterministic: true}.Marshal(stream)
	if err != nil {
		return nil, err
	}
	previous := wire.CurrentVersion(stream)
	read, memory := foldInputs(stream)
	folded, blobs, err := runSerial[foldNote](p, "sample", taskPlan{step: stepFold, inputs: read, arguments: encoded, memory: memory, extra: p.foldExtra()})
	if err != nil || folded.Done {
		return outcome(nil, blobs, RefitResult, RefitSample, RefitModel), err
	}
	lineage, err := wire.DecodeLineage(previous)
	if err != nil {
		return nil, err
	}
	options.K = min(options.GetK(), int32(folded.Prepared.Points))
	method, err := clusterMethodOf(options)
	if err != nil {
		return nil, err
	}
	baseK, err := baseRangeOf(options, method, folded.Prepared)
	if err != nil {
		return nil, err
	}
	leaves, memory, err := treeLeaves(options, method, folded.Prepared, int(options.GetRuns()))
	if err != nil {
		return nil, err
	}
	runs := runsArguments{First: lineage.NextRun, Count: folded.Renewal.NewRuns, BaseK: baseK, Population: folded.Prepared.population()}
	trained, err := runRound[none](p, "runs", runTasks(folded.Prepared, blobs, runs)...)
	if err != nil {
		return nil, err
	}
	blobs.add(trained.blobs)
	blobs.add(read.only(blobPrevious))
	_, made, err := runSerial[none](p, "consensus", taskPlan{
		step: stepSucceed, inputs: blobs.only(blobPoints, blobRecipe, blobPartitions, blobTrail, blobPrevious, outputModel),
		memory: memory + 3*(totalSize(blobs[blobPrevious])+totalSize(blobs[outputModel])),
		extra:  pieceMemory(folded.Prepared, baseK.High) + partitionMemory(folded.Prepared),
		arguments: succeedArguments{
			foldNote: folded, Lineage: lineage, Options: choose.Options{Method: method.Name, Leaves: min(leaves, max(streamLeaves, leavesPerCluster*int(options.GetK())))},
			Items: stream.GetItems(), Span: wire.DecodeRetention(stream.GetOptions()).Span(stream.GetItems()),
		},
	})
	blobs.add(made)
	return outcome(nil, blobs, RefitResult, RefitSample, RefitModel), err
}

// foldInputs returns the blobs that a fold reads, and its memory: a few copies of
// the old sample and of the share of the batches that joins it.
func foldInputs(stream *nodev1.StreamRecord) (read inputs, memory int64) {
	const copies, fixed = 6, 32 << 20
	read = inputs{blobStream: {stream.GetSchema()}}
	add := func(name string, blob *nodev1.Blob) {
		if blob != nil {
			read[name] = append(read[name], blob)
		}
	}
	for _, batch := range stream.GetBatches() {
		add(blobStream, batch.GetBlob())
	}
	retention := wire.DecodeRetention(stream.GetOptions())
	share := min(1, float64(retention.Sample)/float64(retention.Span(stream.GetItems())))
	memory = int64(share * float64(totalSize(read[blobStream])))
	add(blobStream, stream.GetSample().GetBlob())
	add(blobPrevious, wire.CurrentVersion(stream).GetModel())
	return read, fixed + copies*(memory+stream.GetSample().GetBlob().GetSize()+totalSize(read[blobPrevious]))
}
