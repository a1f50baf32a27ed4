package wire

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/concord/concord/internal/core/packed"
	"github.com/concord/concord/internal/data/dataset"
	"github.com/concord/concord/internal/method/online"
	nodev1 "github.com/concord/concord/proto/concord/node/v1"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

// DecodeRetention returns which items a stream with these options keeps.
func DecodeRetention(o *concordv1.StreamOptions) online.Retention {
	const items, perCluster, clusterings = 10_000, 50, 1000
	sample := max(items, perCluster*int(o.GetK()))
	if o.GetClusterings() {
		sample = clusterings
	}
	return online.Retention{Window: int(o.GetWindow()), Sample: cmp.Or(int(o.GetSample()), sample)}
}

// Batch returns the items of a stream's batch.
func (read ReadBlob) Batch(ctx context.Context, batch *nodev1.StreamBatch) (_ online.Items, err error) {
	var rows concordv1.Rows
	if batch.GetBlob() != nil {
		err = read.Into(ctx, batch.GetBlob(), &rows)
	} else {
		err = proto.Unmarshal(batch.GetData(), &rows)
	}
	return online.Consecutive(DecodeRows(&rows), batch.GetOffset()), err
}

// Sample returns the items of a stream's sample, which may be none.
func (read ReadBlob) Sample(ctx context.Context, sample *nodev1.StreamSample) (online.Items, error) {
	if sample.GetBlob() == nil {
		return online.Items{Chunk: &dataset.Chunk{}}, nil
	}
	var m nodev1.SampledItems
	err := read.Into(ctx, sample.GetBlob(), &m)
	return online.Items{Chunk: DecodeRows(m.GetRows()), Offsets: packed.Values[int64](m.GetOffsets())}, err
}

// EncodeSample returns the message for a sample. The two share memory.
func EncodeSample(items online.Items) *nodev1.SampledItems {
	return &nodev1.SampledItems{Offsets: packed.Bytes(items.Offsets), Rows: EncodeRows(items.Chunk)}
}

// IsRemoved reports whether a stream's item has been removed.
func IsRemoved(stream *nodev1.StreamRecord, offset int64) bool {
	_, removed := slices.BinarySearch(stream.GetRemoved(), offset)
	return removed
}

// EncodeVersion returns a version that has yet to be given its model and its place in a stream.
func EncodeVersion(s online.Succession) (*nodev1.StoredVersion, error) {
	version := &concordv1.StreamVersion{}
	for _, c := range s.Clusters {
		if c.ID > 0 {
			version.Clusters = append(version.Clusters, &concordv1.StreamCluster{Id: c.ID, Share: float64(c.Rows) / float64(max(1, s.Rows))})
		}
	}
	slices.SortFunc(version.Clusters, func(a, b *concordv1.StreamCluster) int { return cmp.Compare(a.GetId(), b.GetId()) })
	for _, e := range s.Events {
		version.Events = append(version.Events, &concordv1.StreamEvent{Kind: e.Kind, Cluster: e.Cluster, Other: e.Other})
	}
	lineage, err := json.Marshal(s.Lineage)
	return &nodev1.StoredVersion{Version: version, Lineage: lineage}, err
}

// DecodeLineage returns a version's lineage, or for nil, that of a stream with no model.
func DecodeLineage(version *nodev1.StoredVersion) (*online.Lineage, error) {
	lineage := &online.Lineage{}
	if version == nil {
		return lineage, nil
	}
	return lineage, json.Unmarshal(version.GetLineage(), lineage)
}

// CurrentVersion returns a stream's latest version, or nil.
func CurrentVersion(stream *nodev1.StreamRecord) *nodev1.StoredVersion {
	if versions := stream.GetVersions(); len(versions) > 0 {
		return versions[len(versions)-1]
	}
	return nil
}

// KeptRows returns the places in a batch of the rows that were not skipped.
func KeptRows(rows int, skipped []*concordv1.SkippedRow) []int {
	kept := make([]int, 0, rows)
	for row := range rows {
		if len(skipped) > 0 && int(skipped[0].GetRow()) == row {
			skipped = skipped[1:]
		} else {
			kept = append(kept, row)
		}
	}
	return kept
}
