package cluster

import (
	"context"
	"slices"

	"github.com/concord/concord/internal/job/plan"
	"github.com/concord/concord/internal/method/choose"
	"github.com/concord/concord/internal/num/matrix"
	"github.com/concord/concord/internal/num/numbering"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

const outputLevels = "levels"

// numberedLevel has, for each cluster of the finest level, the number that users see at this one.
type numberedLevel struct {
	K       int32
	Numbers []int32
}

// numberLevels numbers each level's clusters by size, given the items' tally at the finest.
// If the result's clusters have steady numbers, its level takes those.
func numberLevels(levels []choose.Level, finest numbering.Tally, steady []int32) (numbered []numberedLevel, described []*concordv1.Level) {
	for _, level := range levels {
		tally := finest.Merged(level.Of)
		numbers, sizes := tally.Numbers()
		k := int32(len(sizes))
		if level.K == len(steady) {
			numbers, sizes = steady, tally.SizesUnder(steady)
		}
		numbered = append(numbered, numberedLevel{k, matrix.Pick(numbers, level.Of[:len(finest.Sizes)])})
		summary := &concordv1.Level{K: k, Sizes: sizes}
		if level.Score > 0 {
			summary.Silhouette, summary.Support, summary.Score = &level.Silhouette, &level.Support, &level.Score
		}
		described = append(described, summary)
	}
	return numbered, described
}

// writeLevels appends the levels of some items, if the job asks for that output. An item of -1 has no cluster.
func writeLevels(ctx context.Context, t *plan.Task, ids []string, finest []int32, levels []numberedLevel) error {
	if !wantsLevels(t.Spec()) || len(levels) == 0 {
		return nil
	}
	for lo, hi := range plan.ItemChunks(len(finest), ids) {
		chunk := &concordv1.Levels{Ids: plan.Span(ids, lo, hi), Clusters: make([]int32, (hi-lo)*len(levels))}
		for place, level := range levels {
			chunk.Ks = append(chunk.Ks, level.K)
			for i, number := range numbering.Apply(level.Numbers, finest[lo:hi]) {
				chunk.Clusters[i*len(levels)+place] = number
			}
		}
		if err := t.Write(ctx, outputLevels, &concordv1.ResultChunk{Content: &concordv1.ResultChunk_Levels{Levels: chunk}}); err != nil {
			return err
		}
	}
	return nil
}

// wantsLevels reports whether the job writes its levels. A view shows them.
func wantsLevels(spec *concordv1.JobSpec) bool {
	return spec.GetCluster().GetLevels() || spec.GetView()
}

// readLevels returns the clusters of the n items at each level of the input outputLevels, by its k.
func readLevels(ctx context.Context, t *plan.Task, n int) (map[int32][]int32, error) {
	levels := map[int32][]int32{}
	for _, blob := range t.Input(outputLevels) {
		var chunk concordv1.ResultChunk
		if err := t.Read(ctx, blob, &chunk); err != nil {
			return nil, err
		}
		ks, clusters := chunk.GetLevels().GetKs(), chunk.GetLevels().GetClusters()
		for place, k := range ks {
			column := slices.Grow(levels[k], n-len(levels[k]))
			for i := place; i < len(clusters); i += len(ks) {
				column = append(column, clusters[i])
			}
			levels[k] = column
		}
	}
	return levels, nil
}
