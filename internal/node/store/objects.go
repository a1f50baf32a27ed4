package store

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/minio/minio-go/v7"

	"github.com/concord/concord/internal/core/fault"
)

// Objects reads a user's own files by paths of the form s3://BUCKET/KEY, with that user's settings.
// It is for clients: a server reads only its store. It looks for credentials at its first use.
type Objects struct {
	connect func() (*s3Connection, error)
}

// NewObjects returns the objects that AWS's usual variables and files give access to.
func NewObjects() *Objects {
	return &Objects{sync.OnceValues(func() (*s3Connection, error) { return connectS3(context.Background()) })}
}

func (o *Objects) locate(path string) (c *s3Connection, bucket, key string, err error) {
	bucket, key, _ = strings.Cut(strings.TrimPrefix(path, "s3://"), "/")
	if bucket == "" {
		return nil, "", "", fault.Invalidf("the path names no bucket")
	}
	c, err = o.connect()
	return c, bucket, key, err
}

// IsFile reports whether there is an object at a path.
func (o *Objects) IsFile(path string) (bool, error) {
	c, bucket, key, err := o.locate(path)
	if err != nil || key == "" || strings.HasSuffix(key, "/") {
		return false, err
	}
	info, err := c.client.StatObject(context.Background(), bucket, key, minio.StatObjectOptions{})
	if minio.ToErrorResponse(err).StatusCode == http.StatusNotFound {
		return false, nil
	}
	return info.Size > 0, c.blame(err) // some tools mark a folder by an empty object
}

// List returns the names directly under a prefix. Those of further prefixes end with a slash.
func (o *Objects) List(folder string) (names []string, err error) {
	c, bucket, prefix, err := o.locate(strings.TrimSuffix(folder, "/") + "/")
	if err != nil {
		return nil, err
	}
	for object := range c.client.ListObjectsIter(context.Background(), bucket, minio.ListObjectsOptions{Prefix: prefix}) {
		if object.Err != nil {
			return nil, c.blame(object.Err)
		}
		if name := strings.TrimPrefix(object.Key, prefix); name != "" && (object.Size > 0 || strings.HasSuffix(name, "/")) {
			names = append(names, name)
		}
	}
	if len(names) == 0 && strings.Contains(prefix, "*") {
		return nil, fault.Invalidf("a * is not expanded in S3: name the prefix that holds the objects, or each of them")
	}
	if len(names) == 0 {
		return nil, fault.Invalidf("there is no such object or prefix at %s, or it is empty", c.endpoint.Host)
	}
	return names, nil
}

// Open returns an object's bytes. If the connection breaks, it goes on from where it was.
func (o *Objects) Open(path string) (io.ReadCloser, error) {
	c, bucket, key, err := o.locate(path)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(context.Background())
	r := &objectReader{connection: c, ctx: ctx, cancel: cancel, bucket: bucket, key: key}
	if err := r.request(); err != nil {
		cancel()
		return nil, err
	}
	return r, nil
}

// blame marks a refusal as the user's to mend.
func (c *s3Connection) blame(err error) error {
	if err == nil {
		return nil
	}
	if status := minio.ToErrorResponse(err).StatusCode; status/100 == 4 {
		return fault.Invalidf("%s says: %w", c.endpoint.Host, c.explainAnonymous(err))
	}
	return errors.New(err.Error()) // lest an EOF in it pass for the end of the file
}

type objectReader struct {
	connection        *s3Connection
	ctx               context.Context
	cancel            context.CancelFunc
	bucket, key, etag string
	body              io.ReadCloser
	abandon           context.CancelFunc // ends the request of body
	offset, size      int64
	failure           error
}

// request asks for the rest of the version that has been read so far.
func (r *objectReader) request() error {
	var options minio.GetObjectOptions
	if r.offset > 0 {
		options.Set("Range", fmt.Sprintf("bytes=%d-", r.offset))
	}
	ctx, abandon := context.WithCancel(r.ctx)
	r.abandon = abandon
	body, info, _, err := minio.Core{Client: r.connection.client}.GetObject(ctx, r.bucket, r.key, options)
	switch {
	case err != nil:
		return r.connection.blame(err)
	case r.offset == 0:
		r.etag, r.size = info.ETag, info.Size
	case info.ETag != r.etag || info.Size != r.size-r.offset:
		return errors.Join(errors.New("the object changed while it was being read"), body.Close())
	}
	r.body = body
	return nil
}

func (r *objectReader) Read(p []byte) (int, error) {
	const tries, silence = 3, time.Minute
	for try := 1; r.failure == nil; try++ {
		stalled := time.AfterFunc(silence, r.abandon)
		n, err := r.body.Read(p)
		stalled.Stop()
		if r.offset += int64(n); n > 0 || err == nil {
			return n, nil
		}
		_ = r.body.Close() // it was only read
		switch {
		case errors.Is(err, io.EOF):
			r.failure = io.EOF
		case try == tries:
			r.failure = fmt.Errorf("the download broke off after %d bytes: %s", r.offset, err.Error())
		default:
			r.failure = r.request()
		}
	}
	return 0, r.failure
}

// Close also ends a Read that is waiting.
func (r *objectReader) Close() error {
	r.cancel()
	return nil
}
