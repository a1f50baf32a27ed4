package report_test

import (
	"os/exec"
	"testing"

	"github.com/concord/concord/internal/testenv"
)

// TestReportInABrowser runs testdata/report.test.js, which writes reports with the command and uses them as a reader would.
func TestReportInABrowser(t *testing.T) {
	if testing.Short() {
		t.Skip("it drives other processes")
	}
	node, browser := testenv.Program(t, "node"), testenv.Program(t, "chromium")
	tests := exec.CommandContext(t.Context(), node, "--test-reporter=spec", testenv.Root("internal/render/report/testdata/report.test.js"))
	tests.Dir = t.TempDir()
	tests.Env = append(tests.Environ(), "CONCORD_SERVER=", "CONCORD_BINARY="+testenv.Concord(t), "CHROMIUM="+browser, "EXAMPLES="+testenv.Root("examples"))
	said, err := tests.CombinedOutput()
	if err != nil {
		t.Error(err)
	}
	t.Logf("%s", said)
}
