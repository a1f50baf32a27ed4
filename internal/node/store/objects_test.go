package store

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"sync/atomic"
	"testing"
	"time"
)

func TestABrokenDownloadGoesOnOrFails(t *testing.T) {
	const content = "0123456789"
	for name, c := range map[string]struct {
		step   int // the bytes of each answer but the first
		etag   string
		intact bool
	}{"goes on": {3, "first", true}, "no progress": {0, "first", false}, "replaced": {3, "second", false}} {
		var answers atomic.Int32
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			from, step, etag := 0, c.step, c.etag
			if answers.Add(1) == 1 {
				step, etag = 3, "first"
			}
			_, _ = fmt.Sscanf(r.Header.Get("Range"), "bytes=%d-", &from)
			w.Header().Set("ETag", etag)
			w.Header().Set("Last-Modified", time.Now().UTC().Format(http.TimeFormat))
			w.Header().Set("Content-Length", strconv.Itoa(len(content)-from))
			_, _ = io.WriteString(w, content[from:min(len(content), from+step)])
		}))
		newStandIn(t)
		t.Setenv("AWS_ENDPOINT_URL_S3", server.URL)
		body, err := NewObjects().Open("s3://bucket/key")
		must(t, err)
		got, err := io.ReadAll(body)
		if c.intact != (err == nil) || c.intact && string(got) != content || errors.Is(err, io.ErrUnexpectedEOF) {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
		must(t, body.Close())
		server.Close()
	}
}

// countedTransport sends nothing.
type countedTransport struct{ requests int }

func (c *countedTransport) RoundTrip(*http.Request) (*http.Response, error) {
	c.requests++
	return nil, errors.New("not sent")
}

func TestNobodyIsAskedForCredentialsByDefault(t *testing.T) {
	newStandIn(t)
	t.Setenv("AWS_EC2_METADATA_SERVICE_ENDPOINT", "")
	var counted countedTransport
	http.DefaultClient.Transport = &counted // which retrieve uses
	defer func() { http.DefaultClient.Transport = nil }()
	if keys, err := findCredentials(t.Context()); keys != nil || err != nil || counted.requests > 0 {
		t.Errorf("got %v after %d requests", err, counted.requests)
	}
}
