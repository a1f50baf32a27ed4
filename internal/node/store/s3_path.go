package store

import (
	"net/http"
	"net/url"
	"strings"

	"github.com/minio/minio-go/v7/pkg/credentials"
	"github.com/minio/minio-go/v7/pkg/signer"
)

// underPath moves requests under an endpoint's path, for which minio has no option, and signs them again.
type underPath struct {
	http.RoundTripper
	endpoint    *url.URL
	credentials *credentials.Credentials
}

func (u underPath) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.URL.Hostname() != u.endpoint.Hostname() { // it is for credentials
		return u.RoundTripper.RoundTrip(request)
	}
	moved := request.Clone(request.Context())
	moved.URL.Path = strings.TrimSuffix(u.endpoint.Path, "/") + request.URL.Path
	moved.URL.RawPath = strings.TrimSuffix(u.endpoint.EscapedPath(), "/") + request.URL.EscapedPath()
	// The header holds Credential=KEY/DATE/REGION/s3/aws4_request.
	if scope, _, signed := strings.Cut(request.Header.Get("Authorization"), "/s3/aws4_request"); signed {
		keys, err := u.credentials.GetWithContext(&credentials.CredContext{Client: http.DefaultClient, Context: request.Context()})
		if err != nil {
			return nil, err
		}
		moved = signer.SignV4(*moved, keys.AccessKeyID, keys.SecretAccessKey, keys.SessionToken, scope[strings.LastIndex(scope, "/")+1:])
	}
	return u.RoundTripper.RoundTrip(moved)
}
