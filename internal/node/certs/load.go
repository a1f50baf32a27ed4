// Package certs makes and loads the certificates that secure a cluster, and sends tokens.
// Each holder has a directory with ca.pem and, unless it uses a token, cert.pem and key.pem.
package certs

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/concord/concord/internal/core/fault"
)

const (
	authorityFile   = "ca.pem"
	certificateFile = "cert.pem"
	keyFile         = "key.pem"
)

// Load returns the TLS settings of a holder's directory.
func Load(dir string) (*tls.Config, error) {
	path := filepath.Join(dir, authorityFile)
	authority, err := os.ReadFile(path)
	if err != nil {
		return nil, fault.Invalidf("read the certificates: %w", err)
	}
	config := &tls.Config{MinVersion: tls.VersionTLS12, RootCAs: x509.NewCertPool()}
	if !config.RootCAs.AppendCertsFromPEM(authority) {
		return nil, fault.Invalidf("%s holds no certificate", path)
	}
	path = filepath.Join(dir, certificateFile)
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		return config, nil
	}
	own, err := tls.LoadX509KeyPair(path, filepath.Join(dir, keyFile))
	if err != nil {
		return nil, fault.Invalidf("read the certificates in %s: %w", dir, err)
	}
	config.Certificates = []tls.Certificate{own}
	return config, nil
}
