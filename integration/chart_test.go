package integration

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/concord/concord/internal/testenv"
)

func TestTheChartNeedsAnImageOfOneBuild(t *testing.T) {
	helm := testenv.Program(t, "helm")
	for image, taken := range map[string]bool{
		"": false, "concord": false, "concord:latest": false, "registry:5000/concord": false,
		"registry:5000/concord:1.2": true, "concord@sha256:0123": true,
	} {
		text, err := exec.CommandContext(t.Context(), helm, "template", "test", testenv.Root("deploy/helm/concord"), "--set", "store=s3://bucket,image="+image).CombinedOutput()
		want := "set image to one build"
		if taken {
			want = "fsGroupChangePolicy: OnRootMismatch"
		}
		if taken != (err == nil) || !strings.Contains(string(text), want) {
			t.Errorf("the image %q: %v\n%s", image, err, text)
		}
	}
}
