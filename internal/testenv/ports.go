package testenv

import (
	"fmt"
	"math/rand/v2"
	"net"
	"testing"
)

// FreePort returns a loopback port that stays the test's own, whether or not its
// server is up. The port lies below those that the system hands out, and a UDP socket
// of the same number keeps it from other tests, in this process or another.
func FreePort(tb testing.TB) int {
	tb.Helper()
	var config net.ListenConfig
	for range 100 {
		port := 20_000 + rand.IntN(12_000)
		claim, err := config.ListenPacket(tb.Context(), "udp", loopback(port))
		if err != nil {
			continue
		}
		tb.Cleanup(func() { _ = claim.Close() })
		if listener, err := config.Listen(tb.Context(), "tcp", loopback(port)); err == nil && listener.Close() == nil {
			return port
		}
	}
	tb.Fatal("no port is free")
	return 0
}

// FreeAddress returns the HOST:PORT of a FreePort.
func FreeAddress(tb testing.TB) string {
	tb.Helper()
	return loopback(FreePort(tb))
}

func loopback(port int) string { return fmt.Sprint("127.0.0.1:", port) }
