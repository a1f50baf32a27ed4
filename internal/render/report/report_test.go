package report

import (
	"slices"
	"strings"
	"testing"

	concordv1 "github.com/concord/concord/proto/concord/v1"
)

func TestVerdictFollowsTheTest(t *testing.T) {
	for _, c := range []struct {
		k              int32
		p              *float64
		headline, says string
	}{
		{3, new(0.002), "3 clusters among 1,234,000 items", "clearer than"},
		{3, new(0.4), "3 clusters among 1,234,000 items, but they may be noise", "p = 0.4"},
		{1, new(0.4), "No clusters among 1,234,000 items", "left as one group"},
		{3, nil, "3 clusters among 1,234,000 items", "not tested"},
	} {
		got := verdictOf(Job{Summary: &concordv1.StabilitySummary{PValue: c.p}, View: &concordv1.View{K: c.k, Items: 1234005, Unlabelled: 5}})
		if got.Headline != c.headline || !strings.Contains(got.Sentences[0], c.says) {
			t.Errorf("got %+v, want %q and %q", got, c.headline, c.says)
		}
	}
}

func TestAWildValueDoesNotFlattenTheMap(t *testing.T) {
	if axis := axisOver("", []float64{3, 1, 99999999, 2, 5, 4, 6, 0}); axis.Low > 0 || axis.High < 6 || axis.High > 7 {
		t.Errorf("got %+v", axis)
	}
}

func TestTrackingKeepsColours(t *testing.T) {
	if got := inherit([]int32{1, 1, 1, 2, 2}, []int32{2, 2, 3, 1, 1}); !slices.Equal(got, []int32{1, 1, 3, 2, 2}) {
		t.Errorf("got %v", got)
	}
}
