package certs

import (
	"crypto/x509"
	"os"
	"path/filepath"
	"testing"

	"github.com/concord/concord/internal/core/fault"
)

func issue(t *testing.T, dir string, holder Holder) error {
	t.Helper()
	authority, err := OpenAuthority(dir)
	if err != nil {
		t.Fatal(err)
	}
	holder.Days = 1
	return authority.Issue(filepath.Join(dir, holder.Name), holder)
}

func TestOnlyACoordinatorCanServe(t *testing.T) {
	dir := t.TempDir()
	for _, holder := range []Holder{{Name: "c", Role: "coordinator", Hosts: []string{"*.nodes.test", "10.0.0.1"}}, {Name: "lab", Role: "client"}} {
		if err := issue(t, dir, holder); err != nil {
			t.Fatal(err)
		}
	}
	trust, err := Load(dir)
	if err != nil || len(trust.Certificates) > 0 {
		t.Fatalf("a directory without cert.pem: %v", err)
	}
	for _, test := range []struct {
		holder, host string
		usage        x509.ExtKeyUsage
		valid        bool
	}{
		{"c", "a.nodes.test", x509.ExtKeyUsageServerAuth, true},
		{"c", "10.0.0.1", x509.ExtKeyUsageServerAuth, true},
		{"c", "", x509.ExtKeyUsageClientAuth, true},
		{"c", "other.test", x509.ExtKeyUsageServerAuth, false},
		{"lab", "", x509.ExtKeyUsageClientAuth, true},
		{"lab", "", x509.ExtKeyUsageServerAuth, false},
	} {
		config, err := Load(filepath.Join(dir, test.holder))
		if err != nil {
			t.Fatal(err)
		}
		_, err = config.Certificates[0].Leaf.Verify(x509.VerifyOptions{Roots: trust.RootCAs, DNSName: test.host, KeyUsages: []x509.ExtKeyUsage{test.usage}})
		if (err == nil) != test.valid {
			t.Errorf("%+v: %v", test, err)
		}
	}
}

func TestKeysArePrivateAndNeverReplaced(t *testing.T) {
	dir, holder := t.TempDir(), Holder{Name: "lab", Role: "client"}
	if first, second := issue(t, dir, holder), issue(t, dir, holder); first != nil || !fault.IsInput(second) {
		t.Errorf("first %v, second %v", first, second)
	}
	for _, key := range []string{authorityKeyFile, filepath.Join("lab", keyFile)} {
		if info, err := os.Stat(filepath.Join(dir, key)); err != nil || info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s: %v, %v", key, info, err)
		}
	}
}
