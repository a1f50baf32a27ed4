package store

import (
	"context"
	"encoding/base64"
	"encoding/binary"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/minio/minio-go/v7"
)

// Signer is a store that others can reach without credentials, by URLs that it signs.
type Signer interface {
	// Signs reports whether it can sign at all, and whether its URLs use TLS.
	Signs() (able, encrypted bool)
	SignGet(ctx context.Context, name string, lifetime time.Duration) (url string, err error)
	// SignPut allows one request with the returned headers, which creates a blob with the given content, and replaces none.
	SignPut(ctx context.Context, name string, content Content, lifetime time.Duration) (url string, headers map[string]string, err error)
	// Size returns an error that matches ErrNotFound if there is no such blob.
	Size(ctx context.Context, name string) (int64, error)
}

// Content identifies the bytes of a blob.
type Content struct {
	Size   int64
	CRC32C uint32
	MD5    []byte
}

// Signs implements Signer. minio cannot sign a URL under an endpoint's path.
func (s *S3) Signs() (able, encrypted bool) {
	return !s.anonymous && strings.Trim(s.endpoint.Path, "/") == "", s.endpoint.Scheme == "https"
}

// SignGet implements Signer.
func (s *S3) SignGet(ctx context.Context, name string, lifetime time.Duration) (string, error) {
	return s.sign(ctx, http.MethodGet, name, nil, lifetime)
}

// SignPut implements Signer. It signs two checksums, because some stores, such as SeaweedFS, ignore the CRC.
func (s *S3) SignPut(ctx context.Context, name string, content Content, lifetime time.Duration) (string, map[string]string, error) {
	headers := map[string]string{
		"Content-Length":        strconv.FormatInt(content.Size, 10),
		"Content-Md5":           base64.StdEncoding.EncodeToString(content.MD5),
		"X-Amz-Checksum-Crc32c": base64.StdEncoding.EncodeToString(binary.BigEndian.AppendUint32(nil, content.CRC32C)),
		"If-None-Match":         "*",
	}
	url, err := s.sign(ctx, http.MethodPut, name, headers, lifetime)
	return url, headers, err
}

func (s *S3) sign(ctx context.Context, method, name string, headers map[string]string, lifetime time.Duration) (string, error) {
	if err := checkName(name); err != nil {
		return "", err
	}
	covered := http.Header{}
	for header, value := range headers {
		covered.Set(header, value)
	}
	url, err := s.client.PresignHeader(ctx, method, s.bucket, s.prefix+name, lifetime, nil, covered)
	if err != nil {
		return "", s.explain(name, err)
	}
	return url.String(), nil
}

// Size implements Signer.
func (s *S3) Size(ctx context.Context, name string) (int64, error) {
	if err := checkName(name); err != nil {
		return 0, err
	}
	info, err := s.client.StatObject(ctx, s.bucket, s.prefix+name, minio.StatObjectOptions{})
	return info.Size, s.explain(name, err)
}
