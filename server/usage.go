package server

import (
	"context"
	"encoding/base64"
	"maps"
	"slices"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/concord/concord/coordinator"
	"github.com/concord/concord/coordinator/state"
	"github.com/concord/concord/internal/node/blob"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

// ListUsage uses the name of a page's last owner as the token of the next.
func (adminService) ListUsage(ctx context.Context, request *concordv1.ListUsageRequest) (*concordv1.ListUsageResponse, error) {
	size, after, err := readPaging(request)
	if err != nil {
		return nil, err
	}
	c := callOf(ctx)
	response := &concordv1.ListUsageResponse{LeaderSince: timestamppb.New(c.Since)}
	err = c.Read(ctx, func(v coordinator.View) error {
		usage := usageByOwner(v)
		owners := slices.DeleteFunc(slices.Sorted(maps.Keys(usage)), func(owner string) bool { return owner <= string(after) })
		if len(owners) > size {
			owners = owners[:size]
			response.NextPageToken = base64.RawURLEncoding.EncodeToString([]byte(owners[size-1]))
		}
		for _, owner := range owners {
			usage[owner].StoredBytes = v.StoredBytes(owner)
			response.Owners = append(response.Owners, usage[owner])
		}
		return nil
	})
	return response, err
}

// usageByOwner leaves out the stored bytes, which take a pass over the records for each owner.
func usageByOwner(v coordinator.View) map[string]*concordv1.OwnerUsage {
	usage := map[string]*concordv1.OwnerUsage{}
	for owner, u := range v.Scheduler().Usage() {
		usage[owner] = &concordv1.OwnerUsage{Owner: owner, RunningTasks: int32(u.Running), QueuedTasks: int32(u.Queued), ProcessorSeconds: u.Processor.Seconds()}
	}
	for record := range v.Records() {
		owner := record.GetOwner()
		if usage[owner] == nil {
			usage[owner] = &concordv1.OwnerUsage{Owner: owner}
		}
		switch u := usage[owner]; {
		case record.GetDataset() != nil:
			u.Datasets++
		case record.GetModel() != nil:
			u.Models++
		case record.GetStream() != nil:
			u.Streams++
			u.StreamBytes += blob.Size(blob.In(record))
			for _, batch := range record.GetStream().GetBatches() {
				u.StreamBytes += int64(len(batch.GetData()))
			}
		case state.Running(record):
			u.Jobs++
			u.RunningJobs++
		case record.GetJob() != nil:
			u.Jobs++
		}
	}
	delete(usage, "") // tokens have no owner
	return usage
}
