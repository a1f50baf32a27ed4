package describe

import (
	"context"
	"slices"

	"github.com/concord/concord/internal/core/memory"
	"github.com/concord/concord/internal/core/packed"
	"github.com/concord/concord/internal/data/dataset"
	"github.com/concord/concord/internal/job/input"
	"github.com/concord/concord/internal/job/plan"
	"github.com/concord/concord/internal/method/marker"
	"github.com/concord/concord/internal/num/matrix"
	"github.com/concord/concord/internal/render/view"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

func readSample(ctx context.Context, t *plan.Task) (s sample, err error) {
	err = t.Read(ctx, t.Input(blobSample)[0], &s)
	return s, err
}

type gatherArguments struct {
	Items   span
	Stripes []span // of the features
}

// itemWeights is what ranking needs of some items, beside their values.
type itemWeights struct{ Weights, Depths []float64 }

var stepGather = plan.NewStep("gather features", gatherFeatures)

// gatherFeatures reads some items of the sample, and writes their values by feature.
func gatherFeatures(ctx context.Context, t *plan.Task, a gatherArguments) (plan.None, error) {
	s, err := readSample(ctx, t)
	if err != nil {
		return plan.None{}, err
	}
	data, err := openTable(ctx, t)
	if err != nil {
		return plan.None{}, err
	}
	rows, weights := s.Rows[a.Items.Lo:a.Items.Hi], s.StandsFor[a.Items.Lo:a.Items.Hi]
	parts := make(featureParts, len(rows))
	err = view.Visit(ctx, data.Source, rows, func(part *dataset.Chunk, first int) error {
		data.weigh(weights[first:], part)
		parts[first] = new(data.binding.Features(part, true))
		return nil
	})
	if err != nil {
		return plan.None{}, err
	}
	block, depths := parts.columns(a.Items.Lo, a.Stripes[len(a.Stripes)-1].Hi)
	for i, stripe := range a.Stripes {
		if err := t.WriteBytes(ctx, toTask(blobBlocks, i), encodeBlock(block.Span(stripe.Lo, stripe.Hi))); err != nil {
			return plan.None{}, err
		}
	}
	return plan.None{}, t.Write(ctx, blobWeights, itemWeights{weights, depths})
}

// encodeBlock lays the arrays out as they lie in memory, so that decodeBlock copies nothing.
func encodeBlock(b marker.Block) []byte {
	head := []int64{int64(b.First), int64(len(b.Starts))}
	data := memory.Make[byte](8*(len(head)+len(b.Starts)) + 10*len(b.Values))[:0]
	for _, array := range [][]byte{packed.Bytes(head), packed.Bytes(b.Starts), packed.Bytes(b.Values), packed.Bytes(b.Items)} {
		data = append(data, array...)
	}
	return data
}

func decodeBlock(data []byte) marker.Block {
	head, data := packed.Values[int64](data[:16]), data[16:]
	starts, data := packed.Values[int64](data[:8*head[1]]), data[8*head[1]:]
	entries := starts[len(starts)-1]
	return marker.Block{First: int(head[0]), Starts: starts, Values: packed.Values[float64](data[:8*entries]), Items: packed.Values[uint16](data[8*entries:])}
}

type rankArguments struct {
	Counts  int    // see marker.Features
	Batches []span // of the clusters
}

var stepRank = plan.NewStep("rank features", rankFeatures)

// rankFeatures compares the clusters in a stripe of the features.
func rankFeatures(ctx context.Context, t *plan.Task, a rankArguments) (plan.None, error) {
	s, err := readSample(ctx, t)
	if err != nil {
		return plan.None{}, err
	}
	items, features := marker.Items{Groups: s.Groups, K: len(s.Numbers)}, marker.Features{Counts: a.Counts}
	for i, blob := range t.Input(blobBlocks) {
		data, err := t.Blobs.Get(ctx, blob)
		if err != nil {
			return plan.None{}, err
		}
		var part itemWeights
		if err := t.Read(ctx, t.Input(blobWeights)[i], &part); err != nil {
			return plan.None{}, err
		}
		items.Weights = append(items.Weights, part.Weights...)
		features.Depths = append(features.Depths, part.Depths...)
		features.Blocks = append(features.Blocks, decodeBlock(data))
	}
	figures, err := marker.Compare(ctx, items, features)
	if err != nil {
		return plan.None{}, err
	}
	for i, batch := range a.Batches {
		if err := t.Write(ctx, toTask(blobFigures, i), figures[batch.Lo:batch.Hi]); err != nil {
			return plan.None{}, err
		}
	}
	return plan.None{}, nil
}

type listArguments struct {
	Clusters span
	Featured []int32 // the numbers of the clusters whose best markers go into the note
}

// bestMarkers has those of some clusters, by number.
type bestMarkers map[int32][]*concordv1.Marker

var stepList = plan.NewStep("list markers", listMarkers)

// listMarkers writes the rows of some clusters.
func listMarkers(ctx context.Context, t *plan.Task, a listArguments) (bestMarkers, error) {
	s, err := readSample(ctx, t)
	if err != nil {
		return nil, err
	}
	recipe, err := input.ReadRecipe(ctx, t)
	if err != nil {
		return nil, err
	}
	figures, err := readFigures(ctx, t, a.Clusters.Hi-a.Clusters.Lo)
	if err != nil {
		return nil, err
	}
	names, _ := recipe.Features(true)
	columns := []*concordv1.RecordColumn{
		{Name: "cluster"}, {Name: "feature"}, {Name: "mean"}, {Name: "mean_elsewhere"}, {Name: "auc"},
		{Name: "p_value"}, {Name: "p_adjusted"}, {Name: "nonzero"}, {Name: "nonzero_elsewhere"},
	}
	best := bestMarkers{}
	for i, f := range figures {
		number, order, p := s.Numbers[a.Clusters.Lo+i], f.Best(), f.PValues()
		adjusted := marker.Adjust(p)
		columns[0].Integers = append(columns[0].Integers, slices.Repeat([]int32{number}, len(order))...)
		columns[1].Texts = append(columns[1].Texts, matrix.Pick(names, order)...)
		for c, values := range [][]float64{f.Mean, f.MeanElsewhere, f.AUC, p, adjusted, f.Nonzero, f.NonzeroElsewhere} {
			columns[2+c].Numbers = append(columns[2+c].Numbers, matrix.Pick(values, order)...)
		}
		for _, j := range order[:min(len(order), summaryMarkers)] {
			if f.AUC[j] > 0.5 && slices.Contains(a.Featured, number) {
				best[number] = append(best[number], &concordv1.Marker{
					Feature: plan.Shortened(names[j]), Mean: plan.Finite(f.Mean[j]), MeanElsewhere: plan.Finite(f.MeanElsewhere[j]), Auc: f.AUC[j], PAdjusted: plan.Finite(adjusted[j]),
				})
			}
		}
	}
	return best, t.WriteRecords(ctx, OutputMarkers, columns)
}

// readFigures joins the stripes of so many clusters.
func readFigures(ctx context.Context, t *plan.Task, clusters int) ([]marker.Figures, error) {
	figures := make([]marker.Figures, clusters)
	for _, blob := range t.Input(blobFigures) {
		var stripe []marker.Figures
		if err := t.Read(ctx, blob, &stripe); err != nil {
			return nil, err
		}
		for i, more := range stripe {
			figures[i].Append(more)
		}
	}
	return figures, nil
}
