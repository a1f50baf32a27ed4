package certs

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"time"

	"github.com/concord/concord/internal/node/private"

	"github.com/concord/concord/internal/core/fault"
)

const (
	authorityKeyFile = "ca-key.pem"
	authorityYears   = 20
)

// Holder is whom a certificate is for.
type Holder struct {
	Name  string   // the certificate's common name
	Role  string   // its organisational unit: coordinator, worker, admin or client
	Hosts []string // the names and addresses at which a coordinator is reached
	Days  int      // how long it lasts
}

// Authority signs the certificates of one cluster.
type Authority struct {
	certificate *x509.Certificate
	key         crypto.PrivateKey
}

// Exists reports whether dir holds an authority's certificate.
func Exists(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, authorityFile))
	return !errors.Is(err, fs.ErrNotExist)
}

// OpenAuthority loads the authority in dir, after making one if there is none.
func OpenAuthority(dir string) (*Authority, error) {
	certificatePath, keyPath := filepath.Join(dir, authorityFile), filepath.Join(dir, authorityKeyFile)
	if !Exists(dir) {
		if err := private.MkdirAll(dir); err != nil {
			return nil, err
		}
		template := &x509.Certificate{
			Subject:  pkix.Name{CommonName: "Concord authority"},
			NotAfter: time.Now().AddDate(authorityYears, 0, 0),
			KeyUsage: x509.KeyUsageCertSign,
			IsCA:     true, BasicConstraintsValid: true, MaxPathLenZero: true,
		}
		if err := create(template, nil, certificatePath, keyPath); err != nil {
			return nil, err
		}
	}
	pair, err := tls.LoadX509KeyPair(certificatePath, keyPath)
	if err != nil {
		return nil, fault.Invalidf("read the authority in %s: %w", dir, err)
	}
	return &Authority{pair.Leaf, pair.PrivateKey}, nil
}

// Issue makes a holder's directory, which must not exist yet.
func (a *Authority) Issue(dir string, holder Holder) error {
	template := &x509.Certificate{
		Subject:     pkix.Name{CommonName: holder.Name, OrganizationalUnit: []string{holder.Role}},
		NotAfter:    time.Now().AddDate(0, 0, holder.Days),
		KeyUsage:    x509.KeyUsageDigitalSignature,
		ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth},
	}
	// No other holder can pose as a server.
	if len(holder.Hosts) > 0 {
		template.ExtKeyUsage = append(template.ExtKeyUsage, x509.ExtKeyUsageServerAuth)
	}
	for _, host := range holder.Hosts {
		if ip := net.ParseIP(host); ip != nil {
			template.IPAddresses = append(template.IPAddresses, ip)
		} else {
			template.DNSNames = append(template.DNSNames, host)
		}
	}
	if err := private.Mkdir(dir); errors.Is(err, fs.ErrExist) {
		return fault.Invalidf("%s exists already: move it away to make a new certificate", dir)
	} else if err != nil {
		return err
	}
	err := errors.Join(
		writeCertificate(filepath.Join(dir, authorityFile), a.certificate.Raw),
		create(template, a, filepath.Join(dir, certificateFile), filepath.Join(dir, keyFile)),
	)
	if err != nil {
		return errors.Join(err, os.RemoveAll(dir))
	}
	return nil
}

// create writes a new key and its certificate. With no signer it signs itself.
func create(template *x509.Certificate, signer *Authority, certificatePath, keyPath string) error {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return err
	}
	if signer == nil {
		signer = &Authority{template, key}
	}
	template.NotBefore = time.Now().Add(-time.Hour) // for clocks that lag
	certificate, err := x509.CreateCertificate(rand.Reader, template, signer.certificate, key.Public(), signer.key)
	if err != nil {
		return err
	}
	secret, err := x509.MarshalPKCS8PrivateKey(key)
	if err != nil {
		return err
	}
	if err := private.WriteFile(keyPath, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: secret})); err != nil {
		return err
	}
	return writeCertificate(certificatePath, certificate)
}

// writeCertificate never replaces a file.
func writeCertificate(path string, data []byte) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return err
	}
	return errors.Join(pem.Encode(file, &pem.Block{Type: "CERTIFICATE", Bytes: data}), file.Close())
}
