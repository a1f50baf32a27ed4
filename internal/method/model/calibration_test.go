package model

import (
	"math"
	"slices"
	"testing"

	"github.com/concord/concord/internal/core/random"
)

func TestAboutOneNewPointInAHundredPassesTheFence(t *testing.T) {
	const trials = 200
	for _, n := range []int{40, 300, 5000} {
		alarms := 0.0
		for trial := range trials {
			r, remoteness := random.New(1, "remoteness", trial), make([]float32, n)
			for i := range remoteness {
				remoteness[i] = float32(2 + 0.2*r.NormFloat64())
			}
			remoteness[0] = 50 // an outlier must not raise the fence
			c, _ := Calibrate(remoteness)
			alarms += math.Erfc((float64(c.Fence)-2)/0.2/math.Sqrt2) / 2 / trials
		}
		if alarms > 0.02 || n > 100 && alarms < 0.004 {
			t.Errorf("%d points: %.4f false alarms", n, alarms)
		}
	}
}

func TestOnlyTheRunsThatDidNotDrawAPointCount(t *testing.T) {
	got := HeldOut([][]uint16{{Half(0, true), Half(1, true)}, {Half(3, false), Half(2, true)}, {Half(5, false), Half(6, true)}})
	if !slices.Equal(got, []float32{4, 3}) {
		t.Errorf("means %v", got)
	}
}
