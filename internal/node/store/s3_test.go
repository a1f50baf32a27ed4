package store

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/minio/minio-go/v7/pkg/signer"
)

// standIn is, on loopback, every service that AWS's variables can name. Each gives a key named after itself.
type standIn struct {
	*httptest.Server
	mutex   sync.Mutex
	failing bool     // the sources of credentials do
	keys    []string // of the requests to S3; empty for an anonymous one
	paths   []string
}

const standInSecret = "secret"

func newStandIn(t *testing.T) *standIn {
	s := &standIn{}
	s.Server = httptest.NewServer(s)
	t.Cleanup(s.Close)
	for _, pair := range os.Environ() {
		if name, _, _ := strings.Cut(pair, "="); strings.HasPrefix(name, "AWS_") {
			t.Setenv(name, "")
		}
	}
	absent := filepath.Join(t.TempDir(), "absent")
	for name, value := range map[string]string{
		"AWS_ENDPOINT_URL_S3": s.URL, "AWS_ENDPOINT_URL_STS": s.URL + "/sts", "AWS_EC2_METADATA_SERVICE_ENDPOINT": s.URL,
		"AWS_REGION": "eu-north-1", "AWS_CONFIG_FILE": absent, "AWS_SHARED_CREDENTIALS_FILE": absent,
	} {
		t.Setenv(name, value)
	}
	return s
}

func (s *standIn) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	const asJSON = `{"Code": "Success", "AccessKeyId": %q, "SecretAccessKey": %q, "Expiration": %q}`
	const asXML = `<AssumeRoleWithWebIdentityResponse xmlns="https://sts.amazonaws.com/doc/2011-06-15/"><AssumeRoleWithWebIdentityResult><Credentials>
		<AccessKeyId>%s</AccessKeyId><SecretAccessKey>%s</SecretAccessKey><Expiration>%s</Expiration>
		</Credentials></AssumeRoleWithWebIdentityResult></AssumeRoleWithWebIdentityResponse>`
	expired := time.Now().UTC().Add(-time.Minute).Format(time.RFC3339) // so that each request asks again
	switch path := r.URL.Path; {
	case strings.Contains(path, "/bucket"):
		s.serveS3(w, r)
	case s.failing:
		http.Error(w, "broken", http.StatusInternalServerError)
	case path == "/pod":
		fmt.Fprintf(w, asJSON, "pod", standInSecret, expired)
	case path == "/sts":
		fmt.Fprintf(w, asXML, "sts", standInSecret, expired)
	case strings.HasSuffix(path, "/role"):
		fmt.Fprintf(w, asJSON, "machine", standInSecret, expired)
	default: // the metadata service's token, and its list of roles
		fmt.Fprint(w, "role")
	}
}

// serveS3 takes any request that is anonymous, or whose signature covers it as it has arrived.
func (s *standIn) serveS3(w http.ResponseWriter, r *http.Request) {
	given := r.Header.Get("Authorization")
	_, key, _ := strings.Cut(given, "Credential=")
	key, _, _ = strings.Cut(key, "/")
	s.keys, s.paths = append(s.keys, key), append(s.paths, r.URL.Path)
	again := r.Clone(r.Context())
	for name := range again.Header {
		if !strings.Contains(given, strings.ToLower(name)) {
			again.Header.Del(name)
		}
	}
	again = signer.SignV4(*again, key, standInSecret, "", "eu-north-1")
	sameSecond := again.Header.Get("X-Amz-Date") == r.Header.Get("X-Amz-Date") // the signer takes no other time than now
	if sameSecond && again.Header.Get("Authorization") != given {
		w.WriteHeader(http.StatusForbidden)
	}
}

func (s *standIn) fail() {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.failing = true
}

func tempFile(t *testing.T, text string) string {
	path := filepath.Join(t.TempDir(), "file")
	must(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func TestARoleSignsOrFails(t *testing.T) {
	for key, variables := range map[string]func(*testing.T, *standIn){
		"machine": func(*testing.T, *standIn) {},
		"pod": func(t *testing.T, s *standIn) {
			t.Setenv("AWS_EC2_METADATA_DISABLED", "true")
			t.Setenv("AWS_CONTAINER_CREDENTIALS_FULL_URI", s.URL+"/pod")
		},
		"sts": func(t *testing.T, _ *standIn) {
			t.Setenv("AWS_EC2_METADATA_DISABLED", "true")
			t.Setenv("AWS_WEB_IDENTITY_TOKEN_FILE", tempFile(t, "token"))
		},
	} {
		t.Run(key, func(t *testing.T) {
			s := newStandIn(t)
			variables(t, s)
			bucket := open(t, "s3://bucket")
			s.fail()
			if bucket.Put(t.Context(), "blob", nil) == nil {
				t.Error("a blob was written after the role had failed")
			}
			if _, err := Open(t.Context(), "s3://bucket"); err == nil || !strings.Contains(err.Error(), "role") {
				t.Errorf("opening it after the role had failed: %v", err)
			}
			if got := strings.Join(s.keys, ","); got != key {
				t.Errorf("S3 saw the keys %q", got)
			}
		})
	}
}

func TestKeysThatAreSetUpWronglyAreAnError(t *testing.T) {
	for _, variable := range [][2]string{
		{"AWS_ACCESS_KEY_ID", "without its secret"},
		{"AWS_PROFILE", "absent"},
		{"AWS_SHARED_CREDENTIALS_FILE", tempFile(t, "[default]\naws_access_key_id = without its secret\n")},
	} {
		s := newStandIn(t)
		t.Setenv(variable[0], variable[1])
		if _, err := Open(t.Context(), "s3://bucket"); err == nil || !strings.Contains(err.Error(), "get S3 credentials") || len(s.keys) > 0 {
			t.Errorf("%s: got %v, and S3 saw the keys %q", variable[0], err, s.keys)
		}
	}
}

func TestWithNoCredentialsSetUpS3IsAnonymous(t *testing.T) {
	s, gone := newStandIn(t), httptest.NewServer(nil)
	gone.Close()
	t.Setenv("AWS_EC2_METADATA_SERVICE_ENDPOINT", gone.URL)
	t.Setenv("AWS_SHARED_CREDENTIALS_FILE", tempFile(t, "[another]\naws_access_key_id = a\naws_secret_access_key = b\n"))
	must(t, open(t, "s3://bucket").Put(t.Context(), "blob", []byte("data")))
	if got := strings.Join(s.keys, ","); got != "," {
		t.Errorf("S3 saw the keys %q", got)
	}
}

func TestAnEndpointKeepsItsPath(t *testing.T) {
	s := newStandIn(t)
	t.Setenv("AWS_ENDPOINT_URL_S3", s.URL+"/storage/v1/")
	t.Setenv("AWS_ACCESS_KEY_ID", "key")
	t.Setenv("AWS_SECRET_ACCESS_KEY", standInSecret)
	must(t, open(t, "s3://bucket/a prefix").Put(t.Context(), "blob", []byte("data")))
	if got := strings.Join(s.paths, ","); got != "/storage/v1/bucket/,/storage/v1/bucket/a prefix/blob" {
		t.Errorf("S3 saw the paths %q", got)
	}
}

func TestAnErrorDoesNotQuoteAKeyInTheEndpoint(t *testing.T) {
	newStandIn(t)
	for _, address := range []string{"id:secret@127.0.0.1:1", "http://id:secret/x@127.0.0.1:1", "http://id:secret@"} {
		t.Setenv("AWS_ENDPOINT_URL_S3", address)
		if _, err := connectS3(t.Context()); err == nil || strings.Contains(err.Error(), "secret") {
			t.Errorf("%s gave the error %v", address, err)
		}
	}
}
