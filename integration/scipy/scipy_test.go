// Package scipy_test holds the pdist, linkage and tree jobs, through the Go client, to SciPy's answers.
package scipy_test

import (
	"encoding/json"
	"math"
	"os"
	"os/exec"
	"slices"
	"testing"

	"github.com/concord/concord/internal/num/matrix"
	"github.com/concord/concord/internal/testenv"
)

type suite struct {
	Inputs map[string]input
	Cases  []testCase
}

type input struct {
	Kind string // "observations" or "condensed"
	Data numbers
}

type testCase struct {
	Name, Op, Input, Method, Metric, Criterion, Monocrit, Compare string
	P, T, Atol, Rtol                                              float64
	Depth                                                         int32
	Expected                                                      numbers
}

// numbers is a list of rows, or a plain list as one column.
type numbers matrix.Dense[float64]

func (n *numbers) UnmarshalJSON(text []byte) error {
	var rows [][]float64
	if json.Unmarshal(text, &rows) != nil {
		n.Cols = 1
		return json.Unmarshal(text, &n.Data)
	}
	n.Cols, n.Data = len(rows[0]), slices.Concat(rows...)
	return nil
}

func TestSciPysOwnCases(t *testing.T) {
	text, err := os.ReadFile(testenv.Data(t, "scipy_suite.json"))
	if err != nil {
		t.Fatal(err)
	}
	runSuite(t, text, 62)
}

func TestRandomInputs(t *testing.T) {
	if testing.Short() {
		t.Skip("it is long")
	}
	script := exec.CommandContext(t.Context(), testenv.Python(t, "scipy"), "testdata/random_cases.py")
	script.Stderr = os.Stderr
	text, err := script.Output()
	if err != nil {
		t.Fatal(err)
	}
	runSuite(t, text, 250)
}

func runSuite(t *testing.T, text []byte, minCases int) {
	t.Helper()
	var s suite
	if err := json.Unmarshal(text, &s); err != nil || len(s.Cases) < minCases {
		t.Fatalf("%d cases, %v", len(s.Cases), err)
	}
	c := start(t)
	for _, test := range s.Cases {
		t.Run(test.Name, func(t *testing.T) { test.check(t, run{t, c, test, s.Inputs[test.Input]}.answer()) })
	}
}

func (c testCase) check(t *testing.T, got []float64) {
	t.Helper()
	want := c.Expected.Data
	if c.Compare == "same_partition" {
		got, want = firstMembers(got), firstMembers(want)
	}
	if len(got) != len(want) {
		t.Fatalf("got %d values, want %d", len(got), len(want))
	}
	for i := range got {
		if c.Compare == "at_most" && got[i] < want[i] {
			continue
		}
		if !(math.Abs(got[i]-want[i]) <= c.Atol+c.Rtol*math.Abs(want[i])) {
			t.Fatalf("value %d is %v, want %v", i, got[i], want[i])
		}
	}
}

// firstMembers names each cluster by its first item.
func firstMembers(labels []float64) (named []float64) {
	for _, label := range labels {
		named = append(named, float64(slices.Index(labels, label)))
	}
	return named
}
