package server

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"log/slog"
	"strings"
	"time"

	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/job/cluster"
	"github.com/concord/concord/internal/node/store"
)

// Config describes a coordinator. Only Data and Listen are required.
type Config struct {
	Data      string   // the directory of its log
	Listen    string   // the one port for clients, workers and peers
	Advertise string   // where the others reach it; default: Listen, with the host's name for a wildcard
	Peers     []string // the cluster's coordinators, itself included
	Join      bool     // never found a cluster, only join the one that Peers are in
	// Store is shared by all coordinators. Default: the directory "store" in Data.
	Store store.Store
	// NoSignedURLs keeps workers and clients from reaching an S3 store themselves.
	NoSignedURLs bool
	NoWorker     bool   // run serial tasks only
	Memory       int64  // bytes; default: the machine's or container's
	Metrics      string // where to serve /metrics and /healthz over HTTP; default: nowhere
	// Token is the admin token. Default: the one in, or a new one put in, the file admin.token in Data.
	Token string
	// TLS holds its certificate and, as RootCAs, the cluster's authority. Without it only loopback is allowed.
	TLS    *tls.Config
	Limits Limits
	Logger *slog.Logger
	// Listening, if set, is told the address once the port is open.
	Listening func(address string)
	Engine    Engine

	uploadWait time.Duration // tests shorten it
}

func (c *Config) check() error {
	c.Token = strings.TrimSpace(c.Token)
	switch {
	case c.Data == "":
		return fault.Invalidf("a coordinator needs a data directory")
	case c.Join && len(c.Peers) == 0:
		return fault.Invalidf("--join needs --peers")
	case c.TLS != nil && len(c.TLS.Certificates) == 0:
		return fault.Invalidf("a coordinator needs a certificate of its own, not only the authority's")
	case c.TLS != nil && !servesTLS(c.TLS.Certificates[0].Leaf):
		return fault.Invalidf("the certificate is not a coordinator's: give --certs the directory named coordinator")
	case len(c.Peers) > 1 && c.Store == nil:
		return fault.Invalidf("coordinators must share a store: give each the same --store")
	case len(c.Peers) > 0 && c.TLS == nil && c.Token == "":
		return fault.Invalidf("coordinators must know one another: set the same CONCORD_TOKEN for each, or give each --certs")
	}
	addresses := append([]string{c.Listen}, c.Peers...)
	if c.Advertise != "" {
		addresses = append(addresses, c.Advertise)
	}
	for _, address := range addresses {
		if err := checkAddress(address, c.TLS); err != nil {
			return err
		}
	}
	return nil
}

// servesTLS reports whether callers could accept a certificate from a server. One that is not parsed passes.
func servesTLS(leaf *x509.Certificate) bool {
	return leaf == nil || len(leaf.DNSNames)+len(leaf.IPAddresses) > 0
}

// Limits keep one caller from taking a cluster. 0 means the default.
type Limits struct {
	DatasetBytes int64 // of one dataset; default 256 GiB
	ModelBytes   int64 // of one uploaded model; default 2 GiB
	StoredBytes  int64 // of one owner's datasets, models and results; default 4 TiB
	QueuedJobs   int32 // unfinished jobs of one owner; default 1,000
	Records      int32 // datasets, jobs and models of one owner; default 20,000
	OpenStreams  int32 // streaming calls of one client; default 1,024
	Runs         int32 // Run calls of one client at once; default 64
}

// The limits that are fixed.
const (
	maxMessageBytes = 32 << 20
	maxReplyBytes   = 4<<20 - 1<<10 // what gRPC's clients take unless told otherwise, less the envelope
	maxSpecBytes    = 1 << 20
	maxRequestID    = 128
	maxDisplayName  = 256
	maxPredicted    = cluster.MaxInteractiveRows
	maxInlineTables = 8
)

func (l Limits) orDefaults() Limits {
	return Limits{
		DatasetBytes: cmp.Or(l.DatasetBytes, 256<<30),
		ModelBytes:   cmp.Or(l.ModelBytes, 2<<30),
		StoredBytes:  cmp.Or(l.StoredBytes, 4<<40),
		QueuedJobs:   cmp.Or(l.QueuedJobs, 1000),
		Records:      cmp.Or(l.Records, 20_000),
		OpenStreams:  cmp.Or(l.OpenStreams, 1024),
		Runs:         cmp.Or(l.Runs, 64),
	}
}
