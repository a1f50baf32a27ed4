//go:build unix

package main

import (
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

func TestAHangUpLeavesNoPartialFile(t *testing.T) {
	signal.Notify(make(chan os.Signal, 1), syscall.SIGHUP) // or under nohup the child would ignore it
	defer signal.Reset(syscall.SIGHUP)
	var rows strings.Builder
	for i := range 20_000 {
		fmt.Fprintln(&rows, i)
	}
	dir := t.TempDir()
	command := exec.CommandContext(t.Context(), "concord", "pdist", "-", "--server=", "-o", filepath.Join(dir, "distances.csv"))
	command.Stdin = strings.NewReader(rows.String())
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	for deadline := time.Now().Add(time.Minute); !hasBytes(dir); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("nothing was written")
		}
	}
	for range 2 {
		_ = command.Process.Signal(syscall.SIGHUP) // it may have ended
		time.Sleep(time.Millisecond)
	}
	err := command.Wait()
	if left, _ := os.ReadDir(dir); command.ProcessState.ExitCode() != 1 || len(left) > 0 {
		t.Errorf("it ended with %v, and left %v", err, left)
	}
}

func hasBytes(dir string) bool {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && info.Size() > 0 {
			return true
		}
	}
	return false
}
