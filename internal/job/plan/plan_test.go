package plan

import (
	"context"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"google.golang.org/protobuf/testing/protocmp"

	nodev1 "github.com/concord/concord/proto/concord/node/v1"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

var (
	stepSquare = NewStep("square", func(_ context.Context, _ *Task, n int) (int, error) { return n * n, nil })
	stepPanic  = NewStep("panic", func(context.Context, *Task, None) (None, error) { panic("out of range") })
)

// finish plays the coordinator, and returns the outcome and the stage of each round.
func finish(t *testing.T, kind Kind) (*nodev1.Outcome, []string, error) {
	var finished [][]*nodev1.TaskOutput
	var stages []string
	for {
		round, outcome, err := kind.Advance(&nodev1.Work{}, finished)
		if round == nil {
			return outcome, stages, err
		}
		outputs := make([]*nodev1.TaskOutput, len(round.Tasks))
		for i, task := range slices.Backward(round.Tasks) {
			if outputs[i], err = Execute(t.Context(), nil, task); err != nil {
				return nil, stages, err
			}
		}
		finished, stages = append(finished, outputs), append(stages, round.Stage)
	}
}

func TestAPlanIsReplayedFromItsRecordedNotes(t *testing.T) {
	outcome, stages, err := finish(t, Kind{Plan: func(p *Planner) (*nodev1.Outcome, error) {
		squares, err := Run(p, "first", stepSquare.Call(3, Needs{}), stepSquare.Call(1, Needs{}))
		if err != nil {
			return nil, err
		}
		if _, err := Run[int](p, "empty"); err != nil {
			return nil, err
		}
		k, _, err := RunSerial(p, "last", stepSquare.Call(squares.Notes[0]+2*squares.Notes[1], Needs{}))
		return Outcome(&concordv1.Summary{Kind: &concordv1.Summary_Cluster{Cluster: &concordv1.ClusterSummary{K: int32(k)}}}, nil), err
	}})
	if k := outcome.GetSummary().GetCluster().GetK(); err != nil || k != 121 || !slices.Equal(stages, []string{"first", "last"}) {
		t.Errorf("k = %d after the stages %v: %v", k, stages, err)
	}
}

func TestAPanicInAStepIsAnError(t *testing.T) {
	_, _, err := finish(t, Kind{Plan: func(p *Planner) (*nodev1.Outcome, error) {
		_, _, err := RunSerial(p, "only", stepPanic.Call(None{}, Needs{}))
		return nil, err
	}})
	if err == nil || !strings.Contains(err.Error(), `step "panic" panicked: out of range`) {
		t.Errorf("error %v", err)
	}
}

func survives[T any](t *testing.T, value T) {
	t.Helper()
	var got T
	data, err := Encode(value)
	if err == nil {
		err = Decode(data, &got)
	}
	if diff := cmp.Diff(value, got, protocmp.Transform(), cmpopts.EquateNaNs()); err != nil || diff != "" {
		t.Errorf("%T: %v\n%.500s", value, err, diff)
	}
}

func TestValuesSurviveEncoding(t *testing.T) {
	survives(t, []float64{math.NaN(), math.Inf(-1), 0.1})
	survives(t, "caf\xe9")
	survives(t, make([]int32, 200_000))
	survives(t, struct{ Found *concordv1.ClusterSummary }{&concordv1.ClusterSummary{PValue: new(0.0)}})
	survives(t, &concordv1.Summary{Kind: &concordv1.Summary_Score{Score: &concordv1.ScoreSummary{K: 2}}})
}
