package kernel

import (
	"os"
	"os/exec"
	"runtime"
	"strings"
	"testing"

	"github.com/concord/concord/internal/testenv"
	"github.com/concord/concord/internal/testenv/must"
)

// TestNEONUnderEmulation runs this package's tests again, built for arm64.
func TestNEONUnderEmulation(t *testing.T) {
	if testing.Short() || runtime.GOARCH == "arm64" {
		t.Skip("only drives another process, and is not needed on arm64")
	}
	command := exec.CommandContext(t.Context(), "go", "test", "-vet=off", "-v", "-exec", testenv.Program(t, "qemu-aarch64"), ".")
	command.Env = append(os.Environ(), "GOARCH=arm64", "CGO_ENABLED=0", "GODEBUG=")
	// The cached result of this test must depend on the files that only arm64 builds.
	must.Get(os.ReadDir("."))
	output, err := command.CombinedOutput()
	if err != nil || !strings.Contains(string(output), "PASS: TestNearest/neon") {
		t.Fatalf("%v\n%s", err, output)
	}
}
