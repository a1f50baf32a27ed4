package main

import (
	"context"
	"runtime"
	"testing"
	"testing/synctest"
	"time"
	"weak"
)

func TestGarbageUnderTheFloorIsCollectedWithinASecond(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		heapFloor = make([]byte, daemonFloor)
		defer func() { heapFloor = nil }()
		runtime.GC()
		ctx, stop := context.WithCancel(t.Context())
		go collectWhenSlow(ctx)
		synctest.Wait()
		garbage := weak.Make(new([daemonFloor / 2]byte))
		time.Sleep(time.Second)
		synctest.Wait()
		if garbage.Value() != nil {
			t.Error("it is still there")
		}
		stop()
		time.Sleep(time.Second)
	})
}
