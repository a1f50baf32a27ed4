// Package stream is the job that takes a stream's new items into its sample and makes its next model.
package stream

import (
	"cmp"
	"slices"

	"github.com/concord/concord/internal/data/dataset"
	"github.com/concord/concord/internal/job/cluster"
	"github.com/concord/concord/internal/job/combine"
	"github.com/concord/concord/internal/job/input"
	"github.com/concord/concord/internal/job/plan"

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
	// OutputSample holds a SampledItems. There is none if no item is left.
	OutputSample = "sample"
	// OutputModel is the new version's model. There is none if the sample allows none.
	OutputModel = "next-model"
	// OutputResult holds a FinishRefit that names no blob.
	OutputResult = "result"
)

const (
	blobPrevious = "previous"
	blobTrail    = "trail"

	streamRuns = 64
	// The tree starts from tight groups, for on single items it would take most of a refit.
	streamLeaves, leavesPerCluster = 2000, 20

	maxWindow            = 100_000_000
	maxStreamK           = 1000
	maxStreamRuns        = 1000
	maxStreamSample      = 200_000
	maxStreamClusterings = 10_000
)

// Kind is the job that refits a stream. Its spec is that of a cluster job.
var Kind = plan.Kind{Plan: planRefit}

// Check refuses a stream's options if they are wrong whatever the data is.
func Check(o *concordv1.StreamOptions) error {
	_, err := cluster.MethodOf(&concordv1.ClusterOptions{Method: o.GetMethod()})
	maxSample, preparation := maxStreamSample, wire.DecodePreparation(o.GetPreparation())
	if o.GetClusterings() {
		maxSample = maxStreamClusterings
		_, err = combine.MethodOf(&concordv1.CombineOptions{Method: o.GetMethod()})
	}
	if err := cmp.Or(
		err, preparation.Check(), plan.CheckChoice("metric", cmp.Or(o.GetMetric(), "euclidean"), "euclidean", "cosine", "correlation"),
		plan.CheckCount("k", o.GetK(), maxStreamK), plan.CheckCount("runs", o.GetRuns(), maxStreamRuns),
		plan.CheckCount("window", o.GetWindow(), maxWindow), plan.CheckCount("sample", o.GetSample(), maxSample),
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
	case preparation.Batch != "":
		return fault.Invalidf("a stream cannot learn to correct batches; --batch is for cluster and stability")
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
	return &nodev1.Work{Spec: spec, Refit: needed, Datasets: map[string]*nodev1.StoredDataset{plan.Main: shape}}
}

type foldNote struct {
	Done      bool // the fold has left the result itself
	Prepared  input.Prepared
	Renewal   online.Renewal
	Moved     []bool
	NewRecipe bool
}

// planRefit is fold → new runs → consensus.
func planRefit(p *plan.Planner) (*nodev1.Outcome, error) {
	stream, options := p.Work.GetRefit(), proto.CloneOf(p.Work.GetSpec().GetCluster())
	previous := wire.CurrentVersion(stream)
	read, memory := foldInputs(stream)
	folded, blobs, err := plan.RunSerial(p, "sample", stepFold.Call(stream, plan.Needs{Inputs: read, Memory: memory, Extra: foldExtra(p)}))
	if err != nil || folded.Done {
		return plan.Outcome(nil, blobs, OutputResult, OutputSample, OutputModel), err
	}
	lineage, err := wire.DecodeLineage(previous)
	if err != nil {
		return nil, err
	}
	options.K = min(options.GetK(), int32(folded.Prepared.Points))
	method, err := cluster.MethodOf(options)
	if err != nil {
		return nil, err
	}
	baseK, err := cluster.BaseRangeOf(options, method, folded.Prepared)
	if err != nil {
		return nil, err
	}
	leaves, memory, err := cluster.TreeLeaves(options, method, folded.Prepared, int(options.GetRuns()))
	if err != nil {
		return nil, err
	}
	runs := cluster.RunsArguments{First: lineage.NextRun, Count: folded.Renewal.NewRuns, BaseK: baseK, Population: folded.Prepared.Population()}
	trained, err := plan.Run(p, "runs", cluster.RunTasks(folded.Prepared, blobs, runs)...)
	if err != nil {
		return nil, err
	}
	blobs.Add(trained.Blobs)
	blobs.Add(read.Only(blobPrevious))
	_, made, err := plan.RunSerial(p, "consensus", stepSucceed.Call(succeedArguments{
		foldNote: folded, Lineage: lineage, Options: choose.Options{Method: method.Name, Leaves: min(leaves, max(streamLeaves, leavesPerCluster*int(options.GetK())))},
		Items: stream.GetItems(), Span: wire.DecodeRetention(stream.GetOptions()).Span(stream.GetItems()),
	}, plan.Needs{
		Inputs: blobs.Only(input.BlobPoints, plan.BlobRecipe, cluster.BlobPartitions, blobTrail, blobPrevious, plan.OutputModel),
		Memory: memory + 3*(plan.TotalSize(blobs[blobPrevious])+plan.TotalSize(blobs[plan.OutputModel])),
		Extra:  cluster.PieceMemory(folded.Prepared, baseK.High) + cluster.PartitionMemory(folded.Prepared),
	}))
	blobs.Add(made)
	return plan.Outcome(nil, blobs, OutputResult, OutputSample, OutputModel), err
}

// foldInputs returns the blobs that a fold reads, and its memory: a few copies of
// the old sample and of the share of the batches that joins it.
func foldInputs(stream *nodev1.StreamRecord) (read plan.Inputs, memory int64) {
	const copies, fixed = 6, 32 << 20
	read = plan.Inputs{plan.BlobStream: {stream.GetSchema()}}
	add := func(name string, blob *nodev1.Blob) {
		if blob != nil {
			read[name] = append(read[name], blob)
		}
	}
	for _, batch := range stream.GetBatches() {
		add(plan.BlobStream, batch.GetBlob())
	}
	retention := wire.DecodeRetention(stream.GetOptions())
	share := min(1, float64(retention.Sample)/float64(retention.Span(stream.GetItems())))
	memory = int64(share * float64(plan.TotalSize(read[plan.BlobStream])))
	add(plan.BlobStream, stream.GetSample().GetBlob())
	add(blobPrevious, wire.CurrentVersion(stream).GetModel())
	return read, fixed + copies*(memory+stream.GetSample().GetBlob().GetSize()+plan.TotalSize(read[blobPrevious]))
}

// foldExtra is for a stream's sample, once it is prepared or, of clusterings, combined.
func foldExtra(p *plan.Planner) int64 {
	stream, shape := p.Work.GetRefit(), p.Work.GetDatasets()[plan.Main]
	rows := min(stream.GetItems(), int64(wire.DecodeRetention(stream.GetOptions()).Sample))
	if items := int64(plan.ColumnCount(shape)); stream.GetOptions().GetClusterings() {
		return 24*rows*items + combine.ExtraMemory(min(items, combine.UsualSample), rows, stream.GetOptions().GetK())
	}
	return p.FitMemory(shape, 2*rows, false) // the old sample and the new
}
