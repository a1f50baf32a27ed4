package store

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"strings"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"

	"github.com/concord/concord/internal/core/fault"
)

// S3 keeps each blob as an object under a prefix.
type S3 struct {
	*s3Connection
	bucket, prefix string
}

// OpenS3 opens a bucket that exists.
func OpenS3(ctx context.Context, bucket, prefix string) (*S3, error) {
	c, err := connectS3(ctx)
	if err != nil {
		return nil, err
	}
	exists, err := c.client.BucketExists(ctx, bucket)
	if err != nil {
		return nil, fmt.Errorf("open the bucket %q at %s: %w", bucket, c.endpoint.Host, c.explainAnonymous(err))
	}
	if !exists {
		return nil, fault.Invalidf("there is no bucket %q at %s", bucket, c.endpoint.Host)
	}
	if prefix = strings.Trim(prefix, "/"); prefix != "" {
		prefix += "/"
	}
	return &S3{s3Connection: c, bucket: bucket, prefix: prefix}, nil
}

type s3Connection struct {
	client    *minio.Client
	endpoint  *url.URL
	anonymous bool
}

// connectS3 takes the endpoint, the region and the credentials from AWS's usual variables and files.
func connectS3(ctx context.Context) (*s3Connection, error) {
	address := cmp.Or(os.Getenv("AWS_ENDPOINT_URL_S3"), os.Getenv("AWS_ENDPOINT_URL"), "https://s3.amazonaws.com")
	endpoint, err := url.Parse(address)
	if err != nil || endpoint.Scheme != "http" && endpoint.Scheme != "https" {
		// The address is not quoted, since it may have a key before the host.
		return nil, fault.Invalidf("the S3 endpoint in AWS_ENDPOINT_URL_S3 or AWS_ENDPOINT_URL must be https://HOST or http://HOST, with any port and path")
	}
	keys, err := findCredentials(ctx)
	if err != nil {
		return nil, err
	}
	client, err := newClient(endpoint, keys)
	if err != nil {
		return nil, fault.Invalidf("the S3 endpoint %q: %w", endpoint.Host, err)
	}
	return &s3Connection{client: client, endpoint: endpoint, anonymous: keys == nil}, nil
}

func (c *s3Connection) explainAnonymous(err error) error {
	if c.anonymous {
		return fmt.Errorf("no credentials were found (AWS_EC2_METADATA_DISABLED=false uses the machine's role), and without any: %w", err)
	}
	return err
}

func newClient(endpoint *url.URL, keys *credentials.Credentials) (*minio.Client, error) {
	options := &minio.Options{Creds: keys, Secure: endpoint.Scheme == "https", Region: cmp.Or(os.Getenv("AWS_REGION"), os.Getenv("AWS_DEFAULT_REGION"))}
	if strings.Trim(endpoint.Path, "/") != "" {
		transport, err := minio.DefaultTransport(options.Secure)
		if err != nil {
			return nil, err
		}
		options.Transport, options.BucketLookup = underPath{transport, endpoint, keys}, minio.BucketLookupPath
	}
	return minio.New(endpoint.Host, options)
}

// Put implements Store.
func (s *S3) Put(ctx context.Context, name string, data []byte) error {
	if err := checkName(name); err != nil {
		return err
	}
	// One request, so that a crash leaves no parts behind; its MD5 guards the way there.
	options := minio.PutObjectOptions{DisableMultipart: true, SendContentMd5: true, DisableContentSha256: true}
	_, err := s.client.PutObject(ctx, s.bucket, s.prefix+name, bytes.NewReader(data), int64(len(data)), options)
	return s.explain(name, err)
}

// Get implements Store.
func (s *S3) Get(ctx context.Context, name string) ([]byte, error) {
	if err := checkName(name); err != nil {
		return nil, err
	}
	body, info, _, err := minio.Core{Client: s.client}.GetObject(ctx, s.bucket, s.prefix+name, minio.GetObjectOptions{})
	if err != nil {
		return nil, s.explain(name, err)
	}
	defer body.Close()
	data := bytes.NewBuffer(make([]byte, 0, max(0, info.Size)+bytes.MinRead))
	_, err = io.Copy(data, body)
	return data.Bytes(), s.explain(name, err)
}

// Delete implements Store.
func (s *S3) Delete(ctx context.Context, name string) error {
	if err := checkName(name); err != nil {
		return err
	}
	return s.explain(name, s.client.RemoveObject(ctx, s.bucket, s.prefix+name, minio.RemoveObjectOptions{}))
}

// List implements Store.
func (s *S3) List(ctx context.Context) ([]string, error) {
	var names []string
	for object := range s.client.ListObjectsIter(ctx, s.bucket, minio.ListObjectsOptions{Prefix: s.prefix}) {
		if object.Err != nil {
			return nil, s.explain("", object.Err)
		}
		if name := strings.TrimPrefix(object.Key, s.prefix); checkName(name) == nil {
			names = append(names, name)
		}
	}
	return names, ctx.Err() // the listing just stops when ctx ends
}

func (s *S3) explain(name string, err error) error {
	switch response := minio.ToErrorResponse(err); {
	case err == nil:
		return nil
	case response.Code == minio.NoSuchKey:
		return notFound(name)
	case response.StatusCode == http.StatusInsufficientStorage:
		return fmt.Errorf("%w: the bucket %s has no space left", ErrFull, s.bucket)
	default:
		return fmt.Errorf("s3://%s/%s%s: %w", s.bucket, s.prefix, name, err)
	}
}
