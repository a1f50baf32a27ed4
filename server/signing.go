package server

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/concord/concord/coordinator"
	"github.com/concord/concord/internal/node/blob"
	"github.com/concord/concord/internal/node/signed"
	"github.com/concord/concord/internal/node/store"
	nodev1 "github.com/concord/concord/proto/concord/node/v1"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

// signer makes the URLs by which others reach the store. Where it gives none, blobs pass through the leader.
type signer struct {
	store   store.Signer // nil if it never gives any
	guarded atomic.Bool  // the store has been seen to refuse uploads that it must
}

// signingStore returns the store, if its URLs may be handed out. Data that TLS protects on its way
// to a coordinator must not go to the store in the clear.
func signingStore(config Config) store.Signer {
	s, ok := config.Store.(store.Signer)
	if !ok || config.NoSignedURLs {
		return nil
	}
	if able, encrypted := s.Signs(); !able || config.TLS != nil && !encrypted {
		return nil
	}
	return s
}

func (s *signer) suits(b *nodev1.Blob) bool {
	return s.store != nil && coordinator.InStore(b)
}

// get returns a URL to read a blob, or nil. A failure to sign shows itself on the leader's own way to the store.
func (s *signer) get(ctx context.Context, b *nodev1.Blob) *concordv1.SignedUrl {
	if !s.suits(b) {
		return nil
	}
	url, err := s.store.SignGet(ctx, b.GetName(), signed.Lifetime)
	if err != nil {
		return nil
	}
	return &concordv1.SignedUrl{Url: url, Size: b.GetSize(), Crc32C: b.GetChecksum()}
}

// put returns a URL to create a blob, or nil.
func (s *signer) put(ctx context.Context, b *nodev1.Blob, md5 []byte) *concordv1.SignedUrl {
	const md5Bytes = 16
	if !s.suits(b) || b.GetSize() < signed.MinBytes || !s.guarded.Load() || len(md5) != md5Bytes {
		return nil
	}
	url, _ := s.signPut(ctx, b, md5)
	return url
}

func (s *signer) signPut(ctx context.Context, b *nodev1.Blob, md5 []byte) (*concordv1.SignedUrl, error) {
	url, headers, err := s.store.SignPut(ctx, b.GetName(), store.Content{Size: b.GetSize(), CRC32C: b.GetChecksum(), MD5: md5}, signed.Lifetime)
	if err != nil {
		return nil, err
	}
	return &concordv1.SignedUrl{Url: url, Headers: headers, Size: b.GetSize(), Crc32C: b.GetChecksum()}, nil
}

// tryStore allows signed uploads once the store has shown that it enforces their terms, as not all that speak S3 do.
func (n *node) tryStore(leader *coordinator.Leader) {
	ctx, logged := leader.Context(), ""
	for tries := 0; n.signer.store != nil && !n.signer.guarded.Load() && ctx.Err() == nil; tries++ {
		err := n.signer.tryUploads(leader)
		if n.signer.guarded.Store(err == nil); err == nil {
			n.config.Logger.Info("the store takes uploads by signed URL")
			return
		}
		if err.Error() != logged && ctx.Err() == nil {
			logged = err.Error()
			n.config.Logger.Warn("uploads go through the leader, and not by signed URL", "cause", err)
		}
		select {
		case <-time.After(time.Second << min(tries, 10)):
		case <-ctx.Done():
		}
	}
}

// tryUploads leaves its blobs to be collected as garbage.
func (s *signer) tryUploads(leader *coordinator.Leader) error {
	writer, done := leader.Upload()
	defer leader.Sweep()
	defer done()
	var route signed.Route
	defer route.Close()
	right := []byte("right")
	b := &nodev1.Blob{Name: writer.Scope + ".1", Size: int64(len(right)), Checksum: blob.Checksum(right)}
	for _, step := range []struct {
		what, body string
		digest     []byte
		allowed    bool
	}{
		{"an upload with the wrong checksum", "wrong", signed.MD5(right), false},
		{"an upload of the wrong length", "longer", signed.MD5([]byte("longer")), false},
		{"a correct upload", "right", signed.MD5(right), true},
		{"an upload that replaces a blob", "right", signed.MD5(right), false},
	} {
		url, err := s.signPut(leader.Context(), b, step.digest)
		if err == nil {
			err = route.Put(leader.Context(), url, []byte(step.body))
		}
		status, _ := errors.AsType[signed.Refusal](err)
		switch {
		case err == nil && !step.allowed:
			return fmt.Errorf("the store took %s", step.what)
		case err != nil && (step.allowed || status/100 != 4):
			return fmt.Errorf("trying %s: %w", step.what, err)
		}
	}
	return nil
}
