package main

import (
	"fmt"
	"net"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/concord/concord/internal/certs"
	"github.com/concord/concord/internal/fault"
)

func certsCommand() *cobra.Command {
	var hosts, clients, roles []string
	days := int32(1095)
	command := &cobra.Command{
		Use:   "certs DIR",
		Short: "Make the certificates that a cluster needs",
		Long: `Makes an authority in DIR and, signed by it, DIR/coordinator, DIR/worker and
DIR/admin. Give each to its holder as --certs, and keep DIR/ca-key.pem to yourself.
If DIR has an authority already, it makes only what the flags name. It replaces nothing.`,
		Example: `  concord certs certs --hosts node1,node2,node3
  concord certs certs --client lab`,
		Args: cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			dir := args[0]
			if !certs.Exists(dir) {
				roles = []string{"coordinator", "worker", "admin"}
			} else if len(hosts) > 0 && len(roles) == 0 {
				roles = []string{"coordinator"}
			}
			holders, err := certificateHolders(roles, hosts, clients)
			if err != nil {
				return err
			}
			authority, err := certs.OpenAuthority(dir)
			if err != nil {
				return err
			}
			for _, holder := range holders {
				holder.Days = int(days)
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
	flags.StringSliceVar(&roles, "renew", nil, "make DIR/ROLE anew for this `ROLE`: coordinator, worker or admin")
	flags.Int32Var(&days, "days", days, "the certificates last `N` days")
	return command
}

func certificateHolders(roles, hosts, clients []string) ([]certs.Holder, error) {
	var holders []certs.Holder
	isRole := func(name string) bool { return name == "coordinator" || name == "worker" || name == "admin" }
	for _, role := range roles {
		if !isRole(role) {
			return nil, fault.Invalidf("--renew must be coordinator, worker or admin, not %q", role)
		}
		holder := certs.Holder{Name: role, Role: role}
		if role == "coordinator" {
			holder.Hosts = []string{"localhost", "127.0.0.1", "::1"}
			for _, host := range hosts {
				host = strings.TrimSpace(host)
				if name, _, err := net.SplitHostPort(host); err == nil { // as in --peers
					host = name
				}
				holder.Hosts = append(holder.Hosts, host)
			}
		}
		holders = append(holders, holder)
	}
	for _, name := range clients {
		if isRole(name) || !filepath.IsLocal(name) || filepath.Base(name) != name {
			return nil, fault.Invalidf("%q cannot be a client's name", name)
		}
		holders = append(holders, certs.Holder{Name: name, Role: "client"})
	}
	if len(holders) == 0 {
		return nil, fault.Invalidf("there is an authority already: say what to make, with --client, --hosts or --renew")
	}
	return holders, nil
}
