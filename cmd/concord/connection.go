package main

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/pflag"

	"github.com/concord/concord/client"
	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/node/certs"
)

// connectionFlags say where the cluster is and who is calling.
type connectionFlags struct {
	server, tokenFile, certs string
}

func (c *connectionFlags) register(flags *pflag.FlagSet) {
	flags.StringVar(&c.server, "server", os.Getenv("CONCORD_SERVER"), "the coordinators, as `HOST:PORT,...` (or set CONCORD_SERVER)")
	flags.StringVar(&c.tokenFile, "token-file", "", "read the token from this `FILE` (or set CONCORD_TOKEN)")
	registerCerts(flags, &c.certs)
}

func registerCerts(flags *pflag.FlagSet, dir *string) {
	flags.StringVar(dir, "certs", os.Getenv("CONCORD_CERTS"), "use TLS, with the certificates in this `DIR` (or set CONCORD_CERTS)")
}

func (c *connectionFlags) options() (client.Options, error) {
	options := client.Options{Servers: strings.Split(c.server, ",")}
	if c.server == "" {
		return options, fault.Invalidf("this needs a server: give --server HOST:PORT or set CONCORD_SERVER")
	}
	if c.tokenFile != "" {
		token, err := os.ReadFile(c.tokenFile)
		if err != nil {
			return options, fault.Invalidf("--token-file: %w", err)
		}
		options.Token = string(token)
	}
	options.Token = cmp.Or(options.Token, os.Getenv("CONCORD_TOKEN"))
	var err error
	if c.certs != "" {
		options.TLS, err = certs.Load(c.certs)
	}
	return options, err
}

// credentialFiles lists what a command reads to connect, which no result may replace.
func credentialFiles(flags *pflag.FlagSet) []string {
	files, dir := []string{flags.Lookup("token-file").Value.String()}, flags.Lookup("certs").Value.String()
	entries, _ := os.ReadDir(dir) // connecting reports a fault
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) == ".pem" {
			files = append(files, filepath.Join(dir, entry.Name()))
		}
	}
	return files
}

func (c *connectionFlags) connect() (*client.Client, error) {
	options, err := c.options()
	if err != nil {
		return nil, err
	}
	return client.Connect(options)
}
