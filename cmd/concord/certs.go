package main

import (
	"cmp"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/node/certs"
)

func certsCommand() *cobra.Command {
	var hosts, clients []string
	var days int32
	command := &cobra.Command{
		Use:   "certs DIR",
		Short: "Make the certificates that a cluster needs",
		Long: `Makes an authority in DIR and, signed by it, DIR/coordinator, DIR/worker and
DIR/admin. Give each to its holder as --certs, and keep DIR/ca-key.pem to yourself.
If DIR has an authority already, it makes only the clients named or, with none, the
directories that are missing. It replaces nothing.`,
		Example: `  concord certs certs --hosts node1,node2,node3
  concord certs certs --client lab`,
		Args: cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			dir := args[0]
			holders, err := certificateHolders(dir, hosts, clients)
			if err != nil {
				return err
			}
			authority, err := certs.OpenAuthority(dir)
			if err != nil {
				return err
			}
			for _, holder := range holders {
				holder.Days = int(cmp.Or(days, 1095))
				path := filepath.Join(dir, holder.Name)
				if err := authority.Issue(path, holder); err != nil {
					return err
				}
				fmt.Println(path)
			}
			return nil
		},
	}
	flags := command.Flags()
	flags.StringSliceVar(&hosts, "hosts", nil, "the `NAMES` and addresses at which the coordinators are reached, besides loopback")
	flags.StringSliceVar(&clients, "client", nil, "make DIR/NAME for a client of this `NAME`")
	flags.Var(count{&days}, "days", "the certificates last `N` days (default: 1095)")
	return command
}

// certificateHolders returns the clients and, unless they join an existing
// cluster, each role whose directory is missing.
func certificateHolders(dir string, hosts, clients []string) ([]certs.Holder, error) {
	var holders []certs.Holder
	roles := []string{"coordinator", "worker", "admin"}
	for _, role := range roles {
		holder := certs.Holder{Name: role, Role: role}
		_, err := os.Stat(filepath.Join(dir, role))
		wanted := err != nil && (len(clients) == 0 || !certs.Exists(dir))
		if role == "coordinator" {
			holder.Hosts, wanted = coordinatorHosts(hosts), wanted || len(hosts) > 0
		}
		if wanted {
			holders = append(holders, holder)
		}
	}
	for _, name := range clients {
		if slices.Contains(roles, name) || !filepath.IsLocal(name) || filepath.Base(name) != name {
			return nil, fault.Invalidf("%q cannot be a client's name", name)
		}
		holders = append(holders, certs.Holder{Name: name, Role: "client"})
	}
	if len(holders) == 0 {
		return nil, fault.Invalidf("%s has its certificates already: move a holder's directory away to make it anew", dir)
	}
	return holders, nil
}

func coordinatorHosts(given []string) []string {
	hosts := []string{"localhost", "127.0.0.1", "::1"}
	for _, host := range given {
		host = strings.TrimSpace(host)
		if name, _, err := net.SplitHostPort(host); err == nil { // as in --peers
			host = name
		}
		hosts = append(hosts, host)
	}
	return hosts
}
