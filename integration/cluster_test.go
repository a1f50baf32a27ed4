//go:build unix

package integration

import (
	"bytes"
	"cmp"
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/concord/concord/client"
	"github.com/concord/concord/internal/testenv"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

const token = "the-token-of-the-tests"

// TestMain runs more tests at once than there are cores, for they mostly wait.
func TestMain(m *testing.M) {
	_ = flag.Set("test.parallel", "4")
	m.Run()
}

// process is a coordinator or a worker, which can be killed and started again.
type process struct {
	tb      testing.TB
	program string // default: the command, built from this tree
	args    []string
	log     string
	command *exec.Cmd // nil while it is down
}

func concord(tb testing.TB, args ...string) *exec.Cmd {
	command := exec.CommandContext(tb.Context(), testenv.Concord(tb), args...)
	command.Env = append(os.Environ(), "CONCORD_TOKEN="+token, "CONCORD_SERVER=", "CONCORD_CERTS=")
	return command
}

func startProcess(tb testing.TB, program, log string, args ...string) *process {
	p := &process{tb: tb, program: program, args: args, log: log}
	p.start()
	tb.Cleanup(func() {
		if p.kill(); tb.Failed() {
			text, _ := os.ReadFile(log)
			tb.Logf("%s:\n%s", args, text[max(0, len(text)-4000):])
		}
	})
	return p
}

func (p *process) start() {
	log, err := os.OpenFile(p.log, os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
	check(p.tb, err)
	defer log.Close()
	p.command = concord(p.tb, p.args...)
	p.command.Path, p.command.Stderr = cmp.Or(p.program, p.command.Path), log
	check(p.tb, p.command.Start())
}

func (p *process) signal(signal syscall.Signal) { check(p.tb, p.command.Process.Signal(signal)) }

// stop sends SIGTERM, and waits for the process to end well.
func (p *process) stop() {
	p.signal(syscall.SIGTERM)
	err := p.command.Wait()
	p.command = nil
	check(p.tb, err)
}

// kill sends SIGKILL. A process that has ended by itself fails the test.
func (p *process) kill() {
	if p.command == nil {
		return
	}
	_ = p.command.Process.Kill()
	_ = p.command.Wait()
	if p.command.ProcessState.Exited() {
		p.tb.Errorf("%s had ended by itself: %v", p.args, p.command.ProcessState)
	}
	p.command = nil
}

// coordinator is reached by clients and workers at address, and by its peers at advertised.
type coordinator struct {
	*process
	address, advertised, metrics, data string
	alone                              *client.Client // knows no other address
}

type cluster struct {
	tb           testing.TB
	directory    string
	store        string
	network      *network
	coordinators []*coordinator
	workers      []*process
	client       *client.Client
}

// layout describes a cluster. With no workers, coordinators work themselves unless idle is set.
type layout struct {
	coordinators, workers int
	idle                  bool
	cuttable              bool   // the coordinators reach one another through a network that can be cut
	store                 string // default: a directory
	program               string // default: the command, built from this tree
}

func startCluster(tb testing.TB, l layout) *cluster {
	if testing.Short() {
		tb.Skip("only drives other processes")
	}
	c := &cluster{tb: tb, directory: tb.TempDir(), store: l.store, network: newNetwork(tb)}
	if c.store == "" {
		c.store = filepath.Join(c.directory, "store")
	}
	var peers []string
	for i := range l.coordinators {
		n := &coordinator{address: testenv.FreeAddress(tb), metrics: testenv.FreeAddress(tb), data: filepath.Join(c.directory, fmt.Sprint("data", i))}
		if n.advertised, n.alone = n.address, c.connect(n.address); l.cuttable {
			n.advertised = c.network.lead(n.address)
		}
		c.coordinators, peers = append(c.coordinators, n), append(peers, n.advertised)
	}
	for _, n := range c.coordinators {
		n.process = startProcess(tb, l.program, n.data+".log", "serve", "--data", n.data, "--listen", n.address, "--advertise", n.advertised,
			"--peers", strings.Join(peers, ","), "--store", c.store, "--metrics", n.metrics, fmt.Sprint("--no-worker=", l.idle || l.workers > 0))
	}
	c.client = c.connect(c.addresses()...)
	c.awaitHealth()
	for i := range l.workers {
		log := filepath.Join(c.directory, fmt.Sprint("worker", i, ".log"))
		c.workers = append(c.workers, startProcess(tb, l.program, log, "worker", "--server", c.servers(), "--threads", "1"))
	}
	c.awaitHealth()
	return c
}

func (c *cluster) addresses() (addresses []string) {
	for _, n := range c.coordinators {
		addresses = append(addresses, n.address)
	}
	return addresses
}

func (c *cluster) servers() string { return strings.Join(c.addresses(), ",") }

func (c *cluster) connect(addresses ...string) *client.Client {
	connection, err := client.Connect(client.Options{Servers: addresses, Token: token})
	check(c.tb, err)
	c.tb.Cleanup(func() { _ = connection.Close() })
	return connection
}

// members asks one coordinator, and returns nil unless it answers soon.
func (n *coordinator) members() *concordv1.ListMembersResponse {
	ctx, cancel := context.WithTimeout(n.tb.Context(), 2*time.Second)
	defer cancel()
	response, _ := n.alone.Admin.ListMembers(ctx, &concordv1.ListMembersRequest{})
	return response
}

// awaitHealth waits until every coordinator and worker is in touch with the leader, and returns that.
func (c *cluster) awaitHealth() (leader *coordinator) {
	eventually(c.tb, "the cluster is whole", func() bool {
		for _, n := range c.coordinators {
			seen := n.members()
			unreachable := slices.ContainsFunc(seen.GetMembers(), func(m *concordv1.Member) bool { return !m.GetReachable() || m.GetJoining() })
			if unreachable || len(seen.GetMembers()) != len(c.coordinators) || len(seen.GetWorkers()) < len(c.workers) {
				return false
			}
			leader = c.coordinators[slices.IndexFunc(c.coordinators, func(n *coordinator) bool { return n.advertised == seen.GetLeader() })]
		}
		return true
	})
	return leader
}

// writeTable makes a file of three noisy groups.
func writeTable(tb testing.TB, rows, columns int) string {
	var text bytes.Buffer
	source := rand.New(rand.NewPCG(1, 2))
	for cell := range rows * columns {
		fmt.Fprintf(&text, "%.3f", float64(cell/columns%3)+2*source.Float64())
		text.WriteByte(",\n"[(cell%columns+1)/columns])
	}
	path := filepath.Join(tb.TempDir(), "table.csv")
	check(tb, os.WriteFile(path, text.Bytes(), 0o600))
	return path
}

// output runs a command, and returns what it printed.
func output(command *exec.Cmd) ([]byte, error) {
	var stderr bytes.Buffer
	command.Stderr = &stderr
	text, err := command.Output()
	if err != nil {
		return nil, fmt.Errorf("%s: %w\n%s", command.Args[1:], err, &stderr)
	}
	return text, nil
}

func eventually(tb testing.TB, what string, holds func() bool) {
	tb.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			tb.Fatalf("gave up waiting until %s", what)
		}
	}
}

func check(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}
