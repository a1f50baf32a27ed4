package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"

	"github.com/concord/concord/internal/data/table/tabletest"
	"github.com/concord/concord/internal/testenv"
)

func TestDataInS3ReadsAsOnDisk(t *testing.T) {
	type row struct {
		ID int64   `parquet:"id"`
		X  float64 `parquet:"x"`
	}
	files := []string{
		"one file.csv", "id,x\na,0\nb,1\nc,9\n",
		"parts/part-9.csv", "id,x\na,0\nb,1\n", "parts/part-10.csv", "id,x\nc,9\n", "parts/_SUCCESS", "", "parts/old/part-1.csv", "id,x\nd,5\n", "parts2/part-1.csv", "id,x\ne,5\n",
		"hive/m=2/0.parquet", tabletest.ParquetFile(t, []row{{1, 0}, {2, 1}}), "hive/m=10/0.parquet", tabletest.ParquetFile(t, []row{{3, 9}}),
		"tenx/matrix.mtx", "%%MatrixMarket matrix coordinate integer general\n2 3 3\n1 1 1\n1 2 2\n2 3 9\n", "tenx/barcodes.tsv", "a\nb\nc\n", "tenx/features.tsv", "g\nh\n",
		"delta/_delta_log/0.json", "{}", "delta/m=1/0.csv", "x\n1\n2\n",
	}
	bucket, folder := testenv.S3(t), tabletest.Folder(t, files...)
	keys := credentials.NewEnvAWS()
	s3, err := minio.New(strings.TrimPrefix(os.Getenv("AWS_ENDPOINT_URL_S3"), "http://"), &minio.Options{Creds: keys})
	for i := 0; i < len(files) && err == nil; i += 2 {
		_, err = s3.PutObject(t.Context(), bucket, files[i], strings.NewReader(files[i+1]), int64(len(files[i+1])), minio.PutObjectOptions{DisableContentSha256: true})
	}
	if err != nil {
		t.Fatal(err)
	}
	run := func(path string) (printed, said string, status int) {
		var stderr strings.Builder
		command := exec.CommandContext(t.Context(), "concord", "kmeans", path, "-k", "2")
		command.Stderr = &stderr
		stdout, _ := command.Output()
		return string(stdout), stderr.String(), command.ProcessState.ExitCode()
	}
	for _, name := range []string{"one file.csv", "parts", "parts/", "hive", "tenx"} {
		want, _, _ := run(filepath.Join(folder, name))
		if got, said, _ := run("s3://" + bucket + "/" + name); got != want || strings.Count(got, "\n") != 4 {
			t.Errorf("%s: got %q, want %q\n%s", name, got, want, said)
		}
	}
	refused := func(path, cause string) {
		if _, said, status := run(path); status != 2 || !strings.Contains(said, cause) || strings.Contains(said, os.Getenv("AWS_SECRET_ACCESS_KEY")) {
			t.Errorf("%s: status %d, and it said: %s", path, status, said)
		}
	}
	refused("s3://", "names no bucket")
	refused("s3://"+bucket+"/part", "no such object or prefix")
	refused("s3://"+bucket+"/*.csv", "a * is not expanded")
	refused("s3://"+bucket+"/delta/m=1", "Delta Lake")
	t.Setenv("AWS_SECRET_ACCESS_KEY", "a-wrong-secret")
	refused("s3://"+bucket+"/one file.csv", "Access Denied")
}
