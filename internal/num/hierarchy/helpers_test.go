package hierarchy_test

import (
	"testing"

	"gonum.org/v1/gonum/floats"
)

func assertClose(t *testing.T, name string, got, want []float64, tolerance float64) {
	t.Helper()
	if !floats.EqualApprox(got, want, tolerance) {
		t.Fatalf("%s: got %v, want %v", name, got, want)
	}
}
