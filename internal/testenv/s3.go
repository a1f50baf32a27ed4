package testenv

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
)

// S3 starts SeaweedFS on loopback, points AWS's variables at it for the rest of
// the test, and returns the name of an empty bucket.
func S3(tb testing.TB) string {
	tb.Helper()
	const bucket, key, secret = "concord", "test-key", "test-secret"
	weed, dir := Program(tb, "weed"), tb.TempDir()
	var ports [8]int
	for i := range ports {
		ports[i] = FreePort(tb)
	}
	endpoint := loopback(ports[0])
	for name, value := range map[string]string{
		"AWS_ENDPOINT_URL_S3": "http://" + endpoint, "AWS_REGION": "us-east-1", "AWS_EC2_METADATA_DISABLED": "true",
		"AWS_ACCESS_KEY_ID": key, "AWS_SECRET_ACCESS_KEY": secret, "AWS_SESSION_TOKEN": "",
	} {
		tb.Setenv(name, value)
	}
	args := []string{
		"server", "-s3", "-dir=" + dir, "-ip=127.0.0.1", "-master.telemetry=false", "-master.electionTimeout=100ms", "-master.heartbeatInterval=20ms", "-s3.port.iceberg=0",
		"-master.volumeSizeLimitMB=64", "-volume.max=32", "-volume.minFreeSpace=0",
		"-filer.localSocket=" + filepath.Join(dir, "filer"), "-s3.localSocket=" + filepath.Join(dir, "s3"),
	}
	parts := []string{"s3", "master", "volume", "filer"}
	for i, part := range parts {
		args = append(args, fmt.Sprintf("-%s.port=%d", part, ports[2*i]), fmt.Sprintf("-%s.port.grpc=%d", part, ports[2*i+1]))
	}
	log, err := os.Create(filepath.Join(dir, "log"))
	if err != nil {
		tb.Fatal(err)
	}
	defer log.Close()
	server := exec.CommandContext(tb.Context(), weed, args...)
	server.Dir, server.Stderr = dir, log
	if err := server.Start(); err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() {
		_ = server.Wait() // killed as the test's context ends
		for i, part := range parts {
			_ = os.Remove(fmt.Sprintf("/tmp/seaweedfs-%s-grpc-%d.sock", part, ports[2*i+1]))
		}
	})

	client, err := minio.New(endpoint, &minio.Options{Creds: credentials.NewStaticV4(key, secret, ""), Region: "us-east-1", MaxRetries: 1})
	if err != nil {
		tb.Fatal(err)
	}
	for deadline := time.Now().Add(90 * time.Second); ; time.Sleep(100 * time.Millisecond) {
		if err = client.MakeBucket(tb.Context(), bucket, minio.MakeBucketOptions{}); err == nil {
			return bucket
		}
		if time.Now().After(deadline) {
			text, _ := os.ReadFile(log.Name())
			tb.Fatalf("SeaweedFS did not start: %v\n%s", err, text)
		}
	}
}
