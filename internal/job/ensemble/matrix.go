package ensemble

import (
	"context"

	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/job/plan"
	"github.com/concord/concord/internal/method/consensus"
	"github.com/concord/concord/internal/node/wire"
	"github.com/concord/concord/internal/num/matrix"
	nodev1 "github.com/concord/concord/proto/concord/node/v1"
)

// The rows of the output are written from the Ensemble in the blob.
const (
	BlobEnsemble = "ensemble"
	OutputMatrix = "matrix"
)

// CheckMatrixItems refuses a consensus matrix that would be too large to write.
func CheckMatrixItems(items int) error {
	const maxItems = 100_000
	if items > maxItems {
		return fault.TooLargef("the matrix of %d items would take %.0f GB; the limit is %d items", items, 4e-9*float64(items)*float64(items), maxItems)
	}
	return nil
}

// MatrixArguments names consecutive rows of a matrix.
type MatrixArguments struct{ First, Count int }

// MatrixTasks reads BlobEnsemble, and takes the ids from the labels.
func MatrixTasks(blobs plan.Inputs, items int) []plan.Call[plan.None] {
	const cellsPerTask = 32 << 20
	var tasks []plan.Call[plan.None]
	for first, rows := 0, max(1, cellsPerTask/items); first < items; first += rows {
		inputs := blobs.Only(BlobEnsemble)
		if first == 0 {
			inputs.Add(blobs.Only(plan.OutputLabels))
		}
		tasks = append(tasks, stepMatrix.Call(MatrixArguments{first, min(rows, items-first)}, plan.Needs{
			Inputs: inputs,
			Memory: 4*plan.ChunkBytes + 5*plan.TotalSize(inputs[BlobEnsemble]) + 4*plan.TotalSize(inputs[plan.OutputLabels]),
		}))
	}
	return tasks
}

var stepMatrix = plan.NewStep("matrix", writeMatrixRows)

func writeMatrixRows(ctx context.Context, t *plan.Task, a MatrixArguments) (plan.None, error) {
	var message nodev1.Ensemble
	if err := t.Read(ctx, t.Input(BlobEnsemble)[0], &message); err != nil {
		return plan.None{}, err
	}
	ensemble := wire.DecodeEnsemble(&message)
	labels, err := readItemRows(ctx, t, plan.OutputLabels)
	if err != nil {
		return plan.None{}, err
	}
	return plan.None{}, WriteMatrix(ctx, t, OutputMatrix, ensemble.Items(), labels.IDs, a, consensus.NewCoassociation(ensemble).Row)
}

// WriteMatrix writes some rows of an n × n output, as fill makes them, after any ids.
func WriteMatrix(ctx context.Context, t *plan.Task, name string, n int, ids []string, a MatrixArguments, fill func(dst []float32, row int)) error {
	if err := t.WriteIDs(ctx, name, ids, int64(n), int64(n)); err != nil {
		return err
	}
	tile := matrix.New[float32](min(a.Count, max(1, plan.ChunkBytes/4/n)), n)
	for done := 0; done < a.Count; done += tile.Rows {
		rows := tile.Span(0, min(tile.Rows, a.Count-done))
		for i := range rows.Rows {
			fill(rows.Row(i), a.First+done+i)
		}
		if err := plan.WriteNumbers(ctx, t, name, rows.Data, nil, int64(n), int64(n)); err != nil {
			return err
		}
	}
	return nil
}
