package server

import (
	"bytes"
	"context"
	"slices"

	"github.com/concord/concord/coordinator"
	"github.com/concord/concord/coordinator/state"
	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/node/blob"
	"github.com/concord/concord/internal/render/report"
	nodev1 "github.com/concord/concord/proto/concord/node/v1"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

// reportOutput is not stored: it is drawn from the output "view" when it is read.
const reportOutput = "report"

const reportChunkBytes = 64 << 10

// sendReport sends a job's report, whose size is bounded like that of its view. A download that resumes draws it again.
func (s jobService) sendReport(request *concordv1.ReadResultRequest, stream concordv1.JobService_ReadResultServer) error {
	job, view, err := s.readView(stream.Context(), request.GetJob(), func() error { return stream.Send(&concordv1.ReadResultResponse{}) })
	if err != nil {
		return err
	}
	drawn, err := report.Of(job, view, func(...string) string { return "" })
	if err != nil {
		return err
	}
	var page bytes.Buffer
	if err := drawn.WriteHTML(&page); err != nil {
		return err
	}
	pieces, first := slices.Collect(slices.Chunk(page.Bytes(), reportChunkBytes)), int(request.GetFirstChunk())
	if first < 0 || first > len(pieces) {
		return fault.Invalidf("first_chunk is %d, and the report has %d chunks", first, len(pieces))
	}
	for _, piece := range pieces[first:] {
		chunk := &concordv1.ResultChunk{Content: &concordv1.ResultChunk_Data{Data: piece}}
		if err := stream.Send(&concordv1.ReadResultResponse{Chunk: chunk}); err != nil {
			return err
		}
	}
	return nil
}

// readView returns a job and the bytes of its view, and calls beat while it waits for memory.
func (s jobService) readView(ctx context.Context, id string, beat func() error) (job *concordv1.Job, view []byte, err error) {
	c := callOf(ctx)
	var output *nodev1.Output
	err = c.Read(ctx, func(v coordinator.View) error {
		record, err := v.Find(c.caller.viewer(), state.Job, id)
		if err != nil {
			return err
		}
		job = presentJob(v, record)
		output, err = state.FindOutput(record, "view")
		v.Hold(ctx, blob.In(output))
		return err
	})
	if err != nil {
		return nil, nil, err
	}
	err = s.sendChunks(ctx, output, 0, func(chunk *concordv1.ResultChunk) error {
		view = append(view, chunk.GetData()...)
		return nil
	}, beat)
	return job, view, err
}
