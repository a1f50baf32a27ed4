package job

import (
	"context"

	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/method/consensus"
	"github.com/concord/concord/internal/node/wire"
	"github.com/concord/concord/internal/num/matrix"
	nodev1 "github.com/concord/concord/proto/concord/node/v1"
)

// The step that writes rows of the co-association matrix of an Ensemble blob.
const (
	stepMatrix   = "matrix"
	blobEnsemble = "ensemble"
	outputMatrix = "matrix"
)

func checkMatrixItems(items int) error {
	const most = 100_000
	if items > most {
		return fault.TooLargef("the matrix of %d items would take %.0f GB; the limit is %d items", items, 4e-9*float64(items)*float64(items), most)
	}
	return nil
}

type matrixArguments struct{ First, Count int }

func matrixTasks(ensemble []*nodev1.Blob, items int) []taskPlan {
	const cellsPerTask = 32 << 20
	var tasks []taskPlan
	for first, rows := 0, max(1, cellsPerTask/items); first < items; first += rows {
		tasks = append(tasks, taskPlan{
			step: stepMatrix, inputs: inputs{blobEnsemble: ensemble},
			arguments: matrixArguments{first, min(rows, items-first)}, memory: 4*chunkBytes + 5*totalSize(ensemble),
		})
	}
	return tasks
}

func writeMatrixRows(ctx context.Context, t *task, a matrixArguments) (none, error) {
	var message nodev1.Ensemble
	if err := t.read(ctx, t.input(blobEnsemble)[0], &message); err != nil {
		return none{}, err
	}
	ensemble := wire.DecodeEnsemble(&message)
	return none{}, t.writeMatrix(ctx, outputMatrix, ensemble.Items(), a, consensus.NewCoassociation(ensemble).Row)
}

// writeMatrix writes some rows of an n × n output, as fill makes them.
func (t *task) writeMatrix(ctx context.Context, name string, n int, a matrixArguments, fill func(dst []float32, row int)) error {
	tile := matrix.New[float32](min(a.Count, max(1, chunkBytes/4/n)), n)
	for done := 0; done < a.Count; done += tile.Rows {
		rows := tile.Span(0, min(tile.Rows, a.Count-done))
		for i := range rows.Rows {
			fill(rows.Row(i), a.First+done+i)
		}
		if err := writeNumbers(ctx, t, name, rows.Data, int64(n), int64(n)); err != nil {
			return err
		}
	}
	return nil
}
