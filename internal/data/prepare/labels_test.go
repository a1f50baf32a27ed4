package prepare

import "testing"

func TestLabelsThatFloatsMayHaveMergedAreRefused(t *testing.T) {
	labels, err := LoadLabels[int32](t.Context(), sheet{numbers: column(1<<53-1, 1<<53-2)}.source(), []int{0})
	if err != nil || labels.Counts[0] != 2 {
		t.Fatalf("got %v, %v, want two labels", labels, err)
	}
	_, err = LoadLabels[int32](t.Context(), sheet{numbers: column(1, -1<<53)}.source(), []int{0})
	wantRefusal(t, err, "column 1", "save them as text")
}
