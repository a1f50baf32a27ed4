package memory

import (
	"context"
	"errors"
	"runtime"
	"strings"
	"testing"

	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/core/parallel"
)

const testLimit = 64 << 20

func guarded(t *testing.T, work func(context.Context) error) error {
	defer SetLimit(SetLimit(testLimit))
	return Guard(t.Context(), work)
}

func TestAnArrayThatCannotFitIsRefusedOnAnyGoroutine(t *testing.T) {
	err := guarded(t, func(ctx context.Context) error {
		return parallel.For(ctx, 8, func(int) { Table[float32](20_000, 400_000) })
	})
	if !errors.Is(err, fault.ErrTooLarge) || !strings.Contains(err.Error(), "20000 × 400000 numbers (30 GiB)") || strings.Contains(err.Error(), "goroutine") {
		t.Errorf("got %v", err)
	}
	if err := guarded(t, func(context.Context) error { Table[float64](1<<32, 1<<32); return nil }); !errors.Is(err, fault.ErrTooLarge) {
		t.Errorf("a size that overflows: %v", err)
	}
}

func TestOnlyLiveArraysCount(t *testing.T) {
	var kept [][]byte
	for _, keep := range []bool{false, true} {
		err := guarded(t, func(context.Context) error {
			for range 10 {
				if array := Make[byte](testLimit / 4); keep {
					kept = append(kept, array)
				}
			}
			return nil
		})
		if _, short := Refused(err); short != keep {
			t.Errorf("keeping them is %v: got %v", keep, err)
		}
	}
	if len(kept) != 3 {
		t.Errorf("%d quarters of the limit were granted", len(kept))
	}
}

func TestSmallAllocationsThatAddUpEndTheWork(t *testing.T) {
	err := guarded(t, func(ctx context.Context) error {
		kept := make([][]byte, 2*testLimit>>10)
		for i := range kept {
			kept[i] = make([]byte, 1<<10)
		}
		<-ctx.Done()
		runtime.KeepAlive(kept)
		return ctx.Err()
	})
	if _, short := Refused(err); !short {
		t.Errorf("got %v", err)
	}
}

func TestOtherPanicsPassThrough(t *testing.T) {
	defer func() {
		if p := recover(); p != "a fault" {
			t.Errorf("recovered %v", p)
		}
	}()
	_ = guarded(t, func(context.Context) error { panic("a fault") })
}
