package dataset

import (
	"strings"
	"testing"
)

func TestMereRowNumbers(t *testing.T) {
	for others, want := range map[string]bool{
		"a b c d": true, "0 1 2 3": true, "2 0 3 1": true, "1 2 4 7": true, "31 2 17 1": true, "01 02 03 04": true,
		"1 2 3 4": false, "4 2 1 3": false, "4 1 3 9": false, "a b c": false,
	} {
		if got := MereRowNumbers(strings.Fields("1 2 3 4"), strings.Fields(others)); got != want {
			t.Errorf("beside %s: got %v", others, got)
		}
	}
	if MereRowNumbers([]string{"2", "3"}, []string{"a", "b"}) {
		t.Error("2 and 3 were taken for row numbers")
	}
}
