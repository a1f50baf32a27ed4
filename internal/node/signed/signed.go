// Package signed moves blobs to and from the store by signed URLs, and remembers when it could not.
// Its errors never quote a URL or the store's answer, which may repeat one.
package signed

import (
	"bytes"
	"context"
	"crypto/md5"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/concord/concord/internal/node/blob"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

const (
	// MinBytes is the smallest blob that is worth a second round trip.
	MinBytes = 64 << 10
	// Lifetime is how long a URL can be used.
	Lifetime = time.Minute

	connectLimit = time.Second
	// A transfer may take transferGrace, and a second for each slowestRate bytes.
	transferGrace, slowestRate = 3 * time.Second, 1 << 20
	// rest is how long after a failure blobs go through the coordinator.
	rest = time.Minute
	// trial is how long the first caller after a rest has the route to itself.
	trial = 10 * time.Second
)

// Route is one process's way to the store. Its zero value is ready, and it is safe for concurrent use.
type Route struct {
	NoProxy bool
	Logger  *slog.Logger // if set, is told of failures

	mutex       sync.Mutex
	transport   *http.Transport
	closedUntil time.Time // zero while it works
}

// Open reports whether to try the route. When a rest is over, one caller tries it for all.
func (r *Route) Open() bool {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.closedUntil.IsZero() {
		return true
	}
	if time.Now().Before(r.closedUntil) {
		return false
	}
	r.closedUntil = time.Now().Add(trial)
	return true
}

// Close ends the connections that are idle.
func (r *Route) Close() { r.roundTripper().CloseIdleConnections() }

// MD5 returns the digest that a store checks an upload against.
func MD5(data []byte) []byte {
	digest := md5.Sum(data)
	return digest[:]
}

// Get returns a blob that matches its checksum.
func (r *Route) Get(ctx context.Context, from *concordv1.SignedUrl) ([]byte, error) {
	var data bytes.Buffer
	err := r.exchange(ctx, http.MethodGet, from, nil, func(body io.Reader) error {
		const trusted = 256 << 20 // a size beyond this must show itself before it is allocated
		data.Grow(int(max(0, min(from.GetSize(), trusted))) + bytes.MinRead)
		if _, err := data.ReadFrom(io.LimitReader(body, from.GetSize()+1)); err != nil {
			return withoutURL(err)
		}
		if int64(data.Len()) != from.GetSize() || blob.Checksum(data.Bytes()) != from.GetCrc32C() {
			return errors.New("the blob does not match its checksum")
		}
		return nil
	})
	return data.Bytes(), err
}

// Put returns once the store has the blob.
func (r *Route) Put(ctx context.Context, to *concordv1.SignedUrl, data []byte) error {
	return r.exchange(ctx, http.MethodPut, to, data, func(io.Reader) error { return nil })
}

// Refusal is the HTTP status of a request that the store did not carry out.
type Refusal int

func (r Refusal) Error() string {
	return fmt.Sprintf("the store answered %d %s", int(r), http.StatusText(int(r)))
}

func (r *Route) exchange(ctx context.Context, method string, url *concordv1.SignedUrl, body []byte, read func(io.Reader) error) (err error) {
	defer func() {
		if ctx.Err() == nil {
			r.note(err)
		}
	}()
	limited, cancel := context.WithTimeout(ctx, transferGrace+time.Duration(url.GetSize())*(time.Second/slowestRate))
	defer cancel()
	request, err := http.NewRequestWithContext(limited, method, url.GetUrl(), bytes.NewReader(body))
	if err != nil {
		return withoutURL(err)
	}
	for name, value := range url.GetHeaders() {
		request.Header.Set(name, value)
	}
	response, err := r.roundTripper().RoundTrip(request) // which follows no redirect
	if err != nil {
		return withoutURL(err)
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return Refusal(response.StatusCode)
	}
	return read(response.Body)
}

func (r *Route) roundTripper() *http.Transport {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.transport == nil {
		dialer := &net.Dialer{Timeout: connectLimit}
		r.transport = &http.Transport{DialContext: dialer.DialContext, TLSHandshakeTimeout: transferGrace, DisableCompression: true, MaxIdleConnsPerHost: 64, IdleConnTimeout: 15 * time.Second}
		if !r.NoProxy {
			r.transport.Proxy = http.ProxyFromEnvironment
		}
	}
	return r.transport
}

func (r *Route) note(err error) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if err == nil {
		r.closedUntil = time.Time{}
		return
	}
	if r.closedUntil.IsZero() && r.Logger != nil {
		r.Logger.Warn("a transfer by signed URL failed; blobs go through the coordinator until one works again", "error", err)
	}
	r.closedUntil = time.Now().Add(rest)
}

// withoutURL keeps only those of net/http's errors that are known to quote neither the request nor the answer.
func withoutURL(err error) error {
	if network, ok := errors.AsType[*net.OpError](err); ok {
		return network
	}
	if certificate, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return certificate
	}
	if errors.Is(err, context.DeadlineExceeded) {
		return errors.New("the store was too slow")
	}
	return errors.New("the exchange with the store broke off")
}
