package wire

import (
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/data/prepare"
	"github.com/concord/concord/internal/method/consensus"
	"github.com/concord/concord/internal/method/model"
	"github.com/concord/concord/internal/num/matrix"
	nodev1 "github.com/concord/concord/proto/concord/node/v1"
)

func smallModel(t testing.TB, format uint32) []byte {
	t.Helper()
	run := model.Run{Centroids: matrix.Dense[float32]{Rows: 2, Cols: 1, Data: []float32{0, 10}}, Radii: []float32{1, 1}, Detours: []float32{0, 0}}
	file, err := proto.Marshal(&nodev1.Model{
		Format: format, Runs: []*nodev1.ModelRun{EncodeRun(run)}, Fence: 2, Numbers: []int32{2, 1},
		Recipe: EncodeRecipe(&prepare.Recipe{TableColumns: 1, Numbers: []prepare.Column{{Number: 1}}, Fills: []float64{0}, Origin: []float64{0}, Unit: 1}),
		Votes:  EncodeVotes(&consensus.Votes{K: 2, Starts: []int32{0, 1, 2}, Clusters: []int32{0, 1}, Shares: []float32{1, 1}}),
	})
	if err != nil {
		t.Fatal(err)
	}
	return file
}

func TestModelFormats(t *testing.T) {
	if _, err := DecodeModel(smallModel(t, ModelFormat)); err != nil {
		t.Error(err)
	}
	if _, err := DecodeModel(smallModel(t, ModelFormat+1)); !fault.IsInput(err) {
		t.Errorf("a newer format gave %v", err)
	}
}

// FuzzDecodeModel holds that whatever decodes can label a point.
func FuzzDecodeModel(f *testing.F) {
	whole := smallModel(f, ModelFormat)
	for cut := 0; cut <= len(whole); cut += 7 {
		f.Add(whole[:len(whole)-cut])
	}
	f.Fuzz(func(t *testing.T, file []byte) {
		m, err := DecodeModel(file)
		if err != nil {
			return
		}
		labels := model.NewLabels(1)
		if err := m.Label(t.Context(), matrix.New[float32](1, m.Recipe.Width()), nil, []int32{0}, labels); err != nil || int(labels.Clusters[0]) >= m.Votes.K {
			t.Errorf("cluster %d of %d, error %v", labels.Clusters[0], m.Votes.K, err)
		}
	})
}
