package tables

import (
	"context"
	"math"
	"slices"

	"github.com/concord/concord/internal/core/packed"
	"github.com/concord/concord/internal/job/ensemble"
	"github.com/concord/concord/internal/job/plan"
	"github.com/concord/concord/internal/method/fusion"
	"github.com/concord/concord/internal/num/matrix"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

type compareArguments struct {
	Roles []string
	Rows  []int // of each table
	Width int
}

type compareNote struct {
	Splits   []fusion.Split
	Clusters []int // how many of them each table has items of
}

// compare finds which table supports which split, and carries the labels back to each table's rows.
func (s *tablesPlan) compare(r result) (compareNote, error) {
	a := compareArguments{Roles: s.roles, Width: s.width()}
	for _, table := range s.prepared {
		a.Rows = append(a.Rows, table.Items)
	}
	inputs := s.inputs(blobPoints, blobRows)
	inputs[blobPools], inputs[plan.OutputLabels] = s.blobs[blobPools], r.output(plan.OutputLabels).GetChunks()
	needs := plan.Needs{Datasets: s.MainData(), Inputs: inputs, Memory: 32<<20 + sizeOf(inputs) + bytesPerID*int64(s.joined.Items) + 32<<10*int64(a.Width)}
	note, blobs, err := plan.RunOne(s.Planner, "describe", stepCompare.Call(a, needs))
	if err != nil {
		return note, err
	}
	s.blobs.Add(blobs)
	if discounted := blobs[plan.OutputLabels]; discounted != nil {
		r.output(plan.OutputLabels).Chunks = discounted
	}
	if len(s.roles) > 1 {
		*r.tables = s.summarize(note.Splits)
	}
	return note, nil
}

func (s *tablesPlan) summarize(splits []fusion.Split) *concordv1.TablesSummary {
	summary := &concordv1.TablesSummary{}
	for i, table := range s.prepared {
		summary.Tables = append(summary.Tables, &concordv1.JoinedTable{Name: nameOf(s.roles[i]), Items: int32(table.Usable), Features: int32(table.Features)})
	}
	for _, split := range splits {
		message := &concordv1.Split{Left: split.Left, Right: split.Right}
		for i, separation := range split.Separations {
			message.Separations = append(message.Separations, math.Round(100*separation)/100)
			if split.Supports(i) {
				message.SupportedBy = append(message.SupportedBy, nameOf(s.roles[i]))
			}
		}
		summary.Splits = append(summary.Splits, message)
	}
	return summary
}

var stepCompare = plan.NewStep("compare tables", compareTables)

func compareTables(ctx context.Context, t *plan.Task, a compareArguments) (note compareNote, err error) {
	joined, err := t.Source(ctx, plan.Main)
	if err != nil {
		return note, err
	}
	clusters, confidences, err := ensemble.ReadLabels(ctx, t, plan.OutputLabels, joined.Rows())
	if err != nil {
		return note, err
	}
	var pools []fusion.Pool
	if err := t.Read(ctx, t.Input(blobPools)[0], &pools); err != nil {
		return note, err
	}
	if len(pools) > 0 {
		fusion.Discount(confidences, clusters, pools)
		if err := t.WriteItemLabels(ctx, plan.OutputLabels, joined, &concordv1.Labels{Clusters: clusters, Confidences: confidences}); err != nil {
			return note, err
		}
	}
	tables := make([]fusion.Table, len(a.Roles))
	for i, role := range a.Roles {
		rows, err := t.Blobs.Get(ctx, t.Input(ofTable(blobRows, role))[0])
		if err != nil {
			return note, err
		}
		tables[i].Rows = packed.Values[int32](rows)
		if tables[i].Points, err = readPoints(ctx, t, role, a.Rows[i]); err != nil {
			return note, err
		}
		own, present := labelsOfRows(tables[i], clusters, confidences)
		if err := t.WriteLabels(ctx, ofTable(plan.OutputLabels, role), own); err != nil {
			return note, err
		}
		note.Clusters = append(note.Clusters, present)
	}
	sums := matrix.New[float64](int(slices.Max(clusters))+1, a.Width)
	width, _ := joined.Schema.Widths()
	for i := range joined.Chunks() {
		chunk, err := joined.Chunk(ctx, i)
		if err != nil {
			return note, err
		}
		for row := range chunk.Rows {
			sum := sums.Row(int(clusters[joined.Starts[i]+row]))
			for j, v := range chunk.Float32[row*width:][:a.Width] {
				sum[j] += float64(v)
			}
		}
	}
	note.Splits = fusion.Splits(tables, sums, clusters)
	return note, nil
}

// labelsOfRows also counts the clusters among them.
func labelsOfRows(table fusion.Table, clusters []int32, confidences []float32) (*concordv1.Labels, int) {
	own := &concordv1.Labels{Clusters: make([]int32, table.Points.Rows), Confidences: make([]float32, table.Points.Rows)}
	present := map[int32]bool{0: true}
	for item, row := range table.Rows {
		if row >= 0 {
			own.Clusters[row], own.Confidences[row], present[clusters[item]] = clusters[item], confidences[item], true
		}
	}
	return own, len(present) - 1
}
