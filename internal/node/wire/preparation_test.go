package wire

import (
	"errors"
	"reflect"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/data/prepare"
	"github.com/concord/concord/internal/num/matrix"
	nodev1 "github.com/concord/concord/proto/concord/node/v1"
)

func TestRecipeComesBackWholeOrIsRefused(t *testing.T) {
	want := &prepare.Recipe{
		TableColumns: 4, IDName: "tag", Numbers: []prepare.Column{{Name: "a", Number: 2}, {Name: "b", Index: 1, Number: 3}},
		Categories: []prepare.Column{{Name: "c", Index: 3, Number: 5, Levels: []string{"x", "y"}}},
		Missing:    prepare.Drop, Depth: 9, Kept: []int32{1}, Fills: []float64{1}, Centers: []float64{2}, Factors: []float64{3},
		Metric: prepare.Cosine, Origin: []float64{4, 5, 6}, Unit: 0.5, Basis: matrix.Dense[float32]{Rows: 1, Cols: 3, Data: []float32{1, 0, 0}},
	}
	if got, err := DecodeRecipe(EncodeRecipe(want)); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v", got, err)
	}
	for name, damage := range map[string]func(*nodev1.Recipe){
		"a column beyond the table": func(m *nodev1.Recipe) { m.TableColumns = 3 },
		"a column twice":            func(m *nodev1.Recipe) { m.Numbers[1].Index = 0 },
		"a level twice":             func(m *nodev1.Recipe) { m.Categories[0].Levels[1] = "x" },
		"keeps what is not there":   func(m *nodev1.Recipe) { m.Kept[0] = 2 },
		"no centres":                func(m *nodev1.Recipe) { m.Centers = nil },
		"part of an axis":           func(m *nodev1.Recipe) { m.Basis = m.GetBasis()[4:] },
		"another metric":            func(m *nodev1.Recipe) { m.Metric = "dice" },
	} {
		message := proto.CloneOf(EncodeRecipe(want))
		damage(message)
		if _, err := DecodeRecipe(message); !errors.Is(err, fault.ErrInvalid) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
